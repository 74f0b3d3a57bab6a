"""Every way to name a change gives the same two trees, and leaves the repository alone."""

import base64
import random
import subprocess

import pytest
from support.repositories import Fork

from recuse.core.errors import BadInput
from recuse.core.review_target import Target
from recuse.git.repository import Repository
from recuse.workflows.review.inputs import change_of

LONG = "".join(f"line {number}\n" if number % 10 else "\n" for number in range(1, 41))
NOISE = random.Random(1).randbytes(3000) + b"\0"
OLD = {
    "src/app.py": LONG,
    "b/with space.txt": "one\ntwo\n",
    'café "q"\t.txt': "un\n",
    "dos.txt": "a\r\nb\r\nc\r\n",
    "unended.txt": "a\nb",
    "gone.txt": "-- a/x\n",
    "old name.txt": LONG.upper(),
    "run.sh": "true\n",
    "image.bin": NOISE,
}
NEW = {
    "src/app.py": LONG.replace("line 9\n", "nine\n++ b/x\n").replace("line 31\n", ""),
    "b/with space.txt": "one\ntwo\nthree\n",
    'café "q"\t.txt': "deux\n",
    "dos.txt": "a\r\nB\r\nc\r\n",
    "unended.txt": "a\nc",
    "gone.txt": None,
    "old name.txt": None,
    "né/w name.txt": LONG.upper() + "END\n",
    "empty.txt": "",
    "fresh.py": "print()\n",
    "image.bin": NOISE + b"more",
}
SMALL = b"--- a/f.py\n+++ b/f.py\n@@ -7,3 +7,3 @@\n a\n-b\n+c\n d\n"
FRESH = (
    b"diff --git a/n b/n\nnew file mode 100644\nindex 0000000..ce01362\n"
    b"--- /dev/null\n+++ b/n\n@@ -0,0 +1 @@\n+hello\n"
)


def change(fork, **target):
    def traces():
        return [
            path.read_bytes() for path in fork.root.glob(".git/*") if path.name in ("index", "FETCH_HEAD")
        ]

    state = traces(), fork.git("for-each-ref")
    with Repository(fork.root) as repo:
        found = change_of(repo, Target(**target))
    assert (traces(), fork.git("for-each-ref")) == state
    return found


def trees(fork, found):
    return fork.git("rev-parse", f"{found.before}^{{tree}}", f"{found.after}^{{tree}}").split()


def output(fork, *command):
    return subprocess.run(command, cwd=fork.root, capture_output=True).stdout


def edit(fork):
    fork.write(NEW)
    (fork.root / "run.sh").chmod(0o755)


@pytest.fixture
def author(tmp_path):
    """A repository whose last commit is the change."""
    author = Fork.create(tmp_path / "author")
    author.commit(OLD)
    edit(author)
    author.commit({}, "Change it\n\n- a point\n+ another\n--- not a file")
    return author


@pytest.fixture
def wanted(author):
    return author.git("rev-parse", "HEAD~^{tree}", "HEAD^{tree}").split()


def test_work_index_range_and_commit_are_one_change(fork, wanted, monkeypatch):
    base = fork.commit(OLD)
    edit(fork)
    (fork.root / ".git/info/exclude").write_text(".env\n")
    fork.write({".env": "secret"})
    state, work = fork.state(), change(fork)
    assert (trees(fork, work), work.settings, fork.state()) == (wanted, base, state)
    assert len(set(trees(fork, change(fork, staged=True)))) == 1
    fork.git("add", "-A")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2021-01-01T00:00:00Z")
    assert change(fork, staged=True).after == work.after
    fork.git("commit", "-qm", "Change")
    for revisions in ("HEAD", "HEAD~..", "HEAD~...HEAD"):
        found = change(fork, revisions=revisions)
        assert (trees(fork, found), found.settings) == (wanted, base)


def test_three_dots_start_at_the_merge_base_with_our_settings(fork):
    fork.diverge({"a": "1"}, {"b": "1"}, {"c": "1"})
    found = change(fork, revisions="main...upstream")
    assert [found.before, found.settings] == fork.git("rev-parse", "main~", "main").split()


def test_before_the_first_commit(fork):
    fork.write({"a.py": "1\n"})
    found = change(fork)
    assert (fork.git("ls-tree", found.before), fork.blob(found.after, "a.py")) == ("", "1\n")
    assert trees(fork, change(fork, revisions=fork.commit({}))) == trees(fork, found)


def test_a_shallow_tip_is_not_a_first_commit(author, tmp_path):
    author.git("clone", "-q", "--depth=1", f"file://{author.root}", str(tmp_path / "shallow"))
    with pytest.raises(BadInput, match="shallow"):
        change(Fork(tmp_path / "shallow"), revisions="HEAD")


@pytest.mark.parametrize("target", [{"revisions": "--output=x"}, {"staged": True, "diff": b""}])
def test_bad_targets(fork, target):
    with pytest.raises(BadInput):
        change(fork, **target)


def mailed(patch):
    head, body = patch.split(b"\n\n", 1)
    return head + b"\nContent-Transfer-Encoding: base64\n\n" + base64.encodebytes(body)


def test_every_form_of_a_diff_is_one_change(fork, author, wanted):
    fork.commit(OLD)
    settings = ["diff.noprefix=true", "core.quotePath=false", "color.ui=always", "diff.context=0"]
    settings += ["diff.renames=false", "diff.suppressBlankEmpty=true"]
    diffs = [output(author, "git", "-c", setting, "diff", "--binary", "HEAD~") for setting in settings]
    diffs += [output(author, "git", "-c", "diff.mnemonicPrefix=true", "diff", "--binary", "HEAD~")]
    mail = output(author, "git", "format-patch", "-1", "--stdout")
    plain = output(author, "git", "diff", "--binary", "HEAD~")
    diffs += [mail, mailed(mail), output(author, "git", "format-patch", "-1", "--stdout", "--attach")]
    diffs += [b"\xef\xbb\xbf" + plain, plain.decode().encode("utf-16"), plain[:-1]]
    diffs += [mail.replace(b"\n", b"\r\n"), plain.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")]
    for diff in diffs:
        found = change(fork, diff=diff)
        assert (trees(fork, found), found.known) == (wanted, {}), diff


@pytest.mark.parametrize("state", ["unapplied", "applied", "committed"])
def test_a_plain_diff_finds_the_real_files(fork, state):
    old = {"src/app.py": LONG, "a b.txt": "one\ntwo\n", "gone": "x\n"}
    new = {"src/app.py": NEW["src/app.py"], "a b.txt": "one\ntwo\nthree\n", "fresh": "y\n"}
    inputs = Fork(fork.root.parent)
    inputs.write({f"{side}/{p}": text for side, of in (("v1", old), ("v2", new)) for p, text in of.items()})
    base = fork.commit(old)
    {"unapplied": len, "applied": fork.write, "committed": fork.commit}[state](new | {"gone": None})
    found = change(fork, diff=output(inputs, "diff", "-ruN", "v1", "v2"))
    assert trees(fork, found)[0] == fork.git("rev-parse", f"{base}^{{tree}}")
    assert {path: fork.blob(found.after, path) for path in old | new} == new | {"gone": None}
    assert (found.known, found.settings) == ({}, base)


@pytest.mark.parametrize("names", ["f.py.orig f.py", "f.py f.py.new", "./f.py ./f.py", "../old/f.py f.py"])
def test_a_hunk_that_has_moved_is_at_its_real_line(fork, names):
    fork.commit({"f.py": "top\na\nb\nd\nend\n"})
    old, new = names.encode().split()
    found = change(fork, diff=SMALL.replace(b"a/f.py", old).replace(b"b/f.py", new))
    assert fork.blob(found.after, "f.py") == "top\na\nc\nd\nend\n"


@pytest.mark.parametrize(
    "files", [{}, {"f.py": "another file\n"}, {".gitignore": "f.py", "f.py": "a\nb\nd\nkey"}]
)
def test_an_unknown_file_keeps_its_line_numbers(fork, files):
    fork.commit(files)
    found = change(fork, diff=SMALL)
    versions = [fork.blob(commit, "f.py") for commit in (found.before, found.after)]
    assert (versions, found.known) == (["\n" * 6 + "a\nb\nd\n", "\n" * 6 + "a\nc\nd\n"], {"f.py": [(6, 9)]})


@pytest.mark.parametrize("diff", [FRESH[:-1], b"Content-Transfer-Encoding: base64\n\n" + FRESH])
def test_a_trimmed_or_mislabelled_diff_is_read_as_it_is(fork, diff):
    assert fork.blob(change(fork, diff=diff).after, "n") == "hello\n"


def test_a_diff_cannot_make_up_settings(fork):
    head = fork.commit({"recuse.toml": "# ours\n"})
    diff = b"--- a/recuse.toml\n+++ b/recuse.toml\n@@ -1,2 +1 @@\n # ours\n-theirs = 1\n"
    assert change(fork, diff=diff).settings == head


def test_text_sent_as_binary_is_decoded(fork, author):
    author.commit({".gitattributes": "*.py binary", "hidden.py": "evil()\n"})
    found = change(fork, diff=output(author, "git", "diff", "--binary", "HEAD~"))
    assert fork.blob(found.after, "hidden.py") == "evil()\n"


def test_links_submodules_and_copies(fork, author):
    author.git("clone", "-q", ".", str(fork.root / "copy"))
    (author.root / "run.sh").unlink()
    (author.root / "run.sh").symlink_to("fresh.py")
    author.write({"twin.py": NEW["src/app.py"] + "more\n"})
    author.git("add", "-A")
    author.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    copy = Fork(fork.root / "copy")
    found = change(copy, diff=output(author, "git", "diff", "--cached", "-C", "-C"))
    assert trees(copy, found) == [author.git("rev-parse", "HEAD^{tree}"), author.git("write-tree")]


@pytest.mark.parametrize("diff", [b"", b"\n \r\n", b"\xef\xbb\xbf"])
def test_an_empty_diff_is_an_empty_change(fork, diff):
    found = change(fork, diff=diff)
    assert found.before == found.after


@pytest.mark.parametrize(
    ("diff", "said"),
    [
        (b"hello\n", "line 1: it holds no patch"),
        (SMALL[:-3], "line 6: it ends inside the hunk of line 3"),
        (SMALL + b"+unread\n", "line 8: .* more lines"),
        (SMALL.replace(b"-b", b"b"), "line 5"),
        (SMALL.replace(b"-7,3", b"-x"), "line 3: a hunk header"),
        (SMALL.replace(b"-7,", b"-7000000000,"), "line 3: line numbers this high"),
        (SMALL + b"prose\n@@ -20 +20 @@\n-x\n+y\n", "line 9: this hunk belongs to no file"),
        (SMALL + SMALL, "line 10: .* does not follow"),
        (b"diff --git a/x b/x\nindex 1234567..89abcde 100644\n", "line 2: the changes to 'x' are missing"),
        (b"diff --git a/x.lock b/x.lock\n" + SMALL, "line 2: the header names both"),
        (b"diff --git a/x b/x\nGIT binary patch\nliteral 9\nQcmZ\n", "line 1: this binary patch is damaged"),
        (FRESH[:-3], "line 6: the last line of this hunk is cut short"),
        (FRESH.replace(b"100644", b"644"), "line 2: '644' is not the mode"),
        (b"diff --cc x\n", "line 1: a combined diff"),
        (SMALL + SMALL.replace(b"f.py", b"f.py/g"), "line 1: git cannot hold"),
        *[
            (SMALL.replace(b"f.py", path), "line 1: .* not a path inside")
            for path in (b"../x", b"s/../../x", b".git/config", b"s/.GIT/hooks/x", b"..\\x")
        ],
        (SMALL.replace(b"a/f", b"/f").replace(b"b/f", b"/f"), "not a path inside"),
        (b"diff --git /f /f\nold mode 100644\nnew mode 100755\n", "not a path inside"),
        (b"diff --git a/x b/y\nrename from x\nrename to ../y\n", "not a path inside"),
    ],
)
def test_a_bad_diff_is_refused_with_its_line(fork, diff, said):
    with pytest.raises(BadInput, match=said):
        change(fork, diff=diff)


def test_a_series_is_its_net_change(fork, author):
    fork.commit(OLD | NEW)
    author.commit({"src/app.py": NEW["src/app.py"].replace("nine", "9"), "short-lived": "x\n"})
    author.commit({"src/app.py": None, "main.py": author.read("src/app.py") + "end\n", "short-lived": None})
    found = change(fork, diff=output(author, "git", "format-patch", "-2", "--stdout", "--cover-letter"))
    assert fork.git("diff", "--name-status", "--no-renames", found.before, found.after).split() == [
        *("A", "main.py", "D", "src/app.py")
    ]
    assert fork.blob(found.after, "main.py") == author.read("main.py")


def test_the_command_gives_one_review_of_a_diff_and_of_the_work(fork):
    fork.commit({"lib.py": "def f():\n    pass\n", "é app.py": "from lib import f\n\nf()\n"})
    fork.write({"lib.py": "def g():\n    pass\n"})
    diff, command = output(fork, "git", "diff"), ("review", "--model", "none", "--format", "json")
    blocking = fork.recuse(*command).report["blocking"]
    fork.git("checkout", ".")
    assert fork.recuse(*command, "--diff", "-", stdin=diff).report["blocking"] == blocking != []
    assert fork.recuse(*command, "--diff", "-", stdin=diff[:-20]).status == 2
