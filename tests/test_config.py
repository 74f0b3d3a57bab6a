import pytest

from recuse.core.config import Config, Gate, Generated, parse
from recuse.core.errors import BadInput
from recuse.core.globs import matches

SAMPLE = """\
[fork]
owns = ["README.md", "brand/"]
removed = [".github/workflows/*"]

[[generated]]
paths = ["uv.lock"]
run = '''
uv lock
uv export'''

[[gate]]
name = "tests"
run = "pytest"
"""


def test_settings_are_read_with_their_defaults():
    config = parse(SAMPLE.encode(), "f")
    assert config.fork.owns == ("README.md", "brand/")
    assert config.generated == (Generated(("uv.lock",), "uv lock\nuv export"),)
    assert config.gate == (Gate("tests", "pytest", (), 600),)
    assert parse(b"", "f") == Config()


def test_a_file_saved_on_windows_reads_the_same():
    assert parse(SAMPLE.replace("\n", "\r\n").encode("utf-8-sig"), "f") == parse(SAMPLE.encode(), "f")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[forks]", ["`forks`", "Did you mean `fork`?"]),
        ("[[gate]]\nname='a'\ncommand='b'", ["`gate[0].command`", "name, run, reports, timeout, finished"]),
        ("[gate]\nname='a'\nrun='b'", ["`gate`", "[[gate]]"]),
        ("[[fork]]\nowns=[]", ["`fork`", "[fork]"]),
        ("[fork]\nowns='a'", ["`fork.owns`", "Write a list"]),
        ("[[gate]]\nname='a'", ["`gate[0]`", "Missing key `run`"]),
        ("[[gate]]\nname='a'\nrun=['b']", ["`gate[0].run`", "one text"]),
        ("[[gate]]\nname='a'\nrun=' '", ["`run` is empty"]),
        ("[[gate]]\nname='a'\nrun='b'\ntimeout='5m'", ["`gate[0].timeout`", "seconds"]),
        ("[[gate]]\nname='a'\nrun='b'\ntimeout=0", ["`gate[0].timeout`", "seconds"]),
        ("[[gate]]\nname='a'\nrun='b'\n" * 2, ["Two gates", "'a'"]),
        ("[[protect]]\npaths=[]", ["`protect[0].paths`", "at least one"]),
        ("[[protect]]\npaths=['a']\npattern='f('", ["`protect[0]`", "no regular expression"]),
        ("[[protect]]\npaths=['a']\npattern='x*'", ["matches empty text"]),
        ("[fork]\nowns=['./src']", ["'./src'", "`owns`", "from the root"]),
        ("[fork]\nowns=['src\\app']", ["Separate folders with /"]),
        ("[fork]\nremoved=['*.{ts,js}']", ["`removed`", "Braces"]),
        ("[fork]\nowns=['a[z-a]']", ["as in .gitignore"]),
        ("[scratch]\ncopy=['']", ["`copy`", "empty"]),
        ("[fork]\nowns=[a]", ["not valid TOML", "line 2", "owns=[a]"]),
    ],
)
def test_a_mistake_is_named_with_its_cure(text, words):
    with pytest.raises(BadInput) as caught:
        parse(text.encode(), "f")
    assert [word for word in words if word not in str(caught.value)] == []


@pytest.mark.parametrize(
    ("globs", "picked"),
    [
        (["*.md"], ["a.md", "docs/a.md", "docs/old/b.md"]),
        (["/a.md"], ["a.md"]),
        (["docs"], ["docs/a.md", "docs/old/b.md"]),
        (["docs/*"], ["docs/a.md", "docs/old/b.md"]),
        (["docs/**", "!docs/old/*"], ["docs/a.md"]),
        (["app/[id].ts"], ["app/[id].ts"]),
        ([], []),
    ],
)
def test_globs_are_those_of_gitignore(globs, picked):
    paths = ["a.md", "docs/a.md", "docs/old/b.md", "app/[id].ts"]
    assert [path for path in paths if matches(path, globs)] == picked


def test_our_commit_configures_a_merge_and_theirs_cannot(fork):
    fork.diverge({"a": "a\n"}, {"b": "b\n"}, {"recuse.toml": "nonsense = 1\n"})
    assert fork.plan().status == 0
    assert fork.merge_by_hand().audit().status == 0
    fork.commit({"c": "c\n"}, on="upstream")
    fork.git("checkout", "-q", "main")
    outcome = fork.recuse("merge", "upstream")
    assert (outcome.status, "`nonsense` is no setting" in outcome.err) == (2, True)


def test_settings_that_are_not_committed_get_a_note(fork):
    def is_noted(outcome):
        return any("not in force" in note for note in outcome.report["notes"])

    fork.diverge({"a": "a\n"}, {"b": "b\n"}, {"c": "c\n"}).merge_by_hand()
    assert not is_noted(fork.audit())
    fork.write({"recuse.toml": SAMPLE})
    assert is_noted(fork.audit())
    assert not is_noted(fork.audit("--config", "recuse.toml"))
    assert fork.recuse("audit", "--config", "missing.toml").status == 2
