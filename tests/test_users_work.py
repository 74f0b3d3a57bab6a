"""Nothing that a person has made is destroyed, whenever they made it and wherever it is."""

import os
import shlex

import pytest
from support.repositories import Fork

from recuse.workflows.merge.session import PLACEHOLDER

DECIDE = ("decide", "theirs", "--rule", "conflict", "--scripted")


def saved(fork, name):
    """Every version of a file under Recuse's refs, from the work tree or the index."""
    refs = fork.git("for-each-ref", "--format=%(refname)", "refs/recuse/saved", "refs/recuse/edits").split()
    return [fork.blob(ref + part, name) for ref in refs for part in ("", "^2")]


@pytest.fixture
def conflicted(fork):
    return fork.diverge({"a": "1\n", "b": "1\n", "notes": "n\n"}, {"a": "2\n"}, {"a": "3\n", "b": "2\n"})


@pytest.mark.parametrize(
    ("step", "meanwhile", "cause"),
    [
        ("merge", "echo fix > notes; git commit -qam Fix", "HEAD moved"),
        ("merge", "git switch -qc other", "Another branch"),
        ("merge", "git switch -q --detach", "Another branch"),
        ("merge", "echo fix > notes; git add notes", "The index changed"),
        ("merge", "git merge -q --no-commit upstream", "A git merge began"),
        ("merge", "echo fix > b", "overwrite uncommitted changes"),
        ("resume", "git merge --abort", "The merge was ended"),
        ("resume", "git commit -q --no-edit", "HEAD moved"),
        ("resume", "echo fix > notes; git add notes", "The index changed"),
    ],
)
def test_what_the_user_does_while_a_gate_runs_stands(fork, tmp_path, step, meanwhile, cause):
    script, seen = tmp_path / "meanwhile", tmp_path / "seen"
    script.touch()
    gate = f'[[gate]]\nname = "tests"\nrun = "sh {script}"\n'
    fork.diverge({"recuse.toml": gate, "b": "1\n", "notes": "n\n"}, {"a": "1\n"}, {"b": "2\n"})
    if step == "resume":
        fork.recuse("merge", "upstream", "--trust-commands")
        fork.write({"added": "so that the gate runs again\n"})
        fork.git("add", "added")
    look = ("status", "--porcelain=2", "--branch")
    script.write_text(
        f"[ -e {seen} ] && exit; cd {fork.root}; git config user.name T; git config user.email t@example.com\n"
        f"{meanwhile}; git {' '.join(look)} > {seen}"
    )
    outcome = fork.recuse(step, *["upstream"] * (step == "merge"), "--commit", "--trust-commands")
    assert (outcome.status, cause in outcome.err) == (2, True), outcome.err
    assert fork.git(*look) == seen.read_text().rstrip("\n")


@pytest.mark.parametrize("slow", ["gate", "model"])
@pytest.mark.parametrize("meanwhile", ["git switch -qc other", "echo fix > notes; git add notes"])
def test_what_the_user_does_during_a_decision_or_a_models_call_stands(fork, tmp_path, slow, meanwhile):
    script, seen = tmp_path / "meanwhile", tmp_path / "seen"
    gate = f'[[gate]]\nname = "tests"\nrun = "sh {script}"\n' * (slow == "gate")
    fork.diverge({"recuse.toml": gate, "a": "1\n", "notes": "n\n"}, {"a": "2\n"}, {"a": "3\n"})
    if slow == "gate":
        script.touch()
        fork.recuse("merge", "upstream", "--trust-commands")
        meanwhile = "git merge --abort; " + meanwhile if "switch" in meanwhile else meanwhile
    look = "status --porcelain=2 --branch"
    script.write_text(f"[ -e {seen} ] && exit; cd {fork.root}; {meanwhile}; git {look} > {seen}")
    step = DECIDE if slow == "gate" else ("merge", "upstream", "--model", f"command:sh {script}")
    outcome = fork.recuse(*step, "--trust-commands")
    assert (outcome.status, "while Recuse was at work" in outcome.err) == (2, True), outcome.err
    assert fork.git(*look.split()) == seen.read_text().rstrip("\n")


def test_an_edit_while_the_gate_runs_is_checked_before_the_commit(fork, tmp_path):
    script = tmp_path / "meanwhile"
    script.touch()
    gate = f'[[gate]]\nname = "tests"\nrun = "sh {script}"\n'
    fork.diverge({"recuse.toml": gate, "b": "1\n"}, {"a": "1\n"}, {"b": "2\n"})
    fork.recuse("merge", "upstream", "--trust-commands")
    fork.write({"b": "2\nearly\n"})
    script.write_text(f"grep -q late {fork.root}/b || echo late >> {fork.root}/b")
    outcome = fork.recuse(*(resume := ("resume", "--commit", "--trust-commands")))
    assert (outcome.status, "Edited while they ran: b" in outcome.out) == (3, True)
    assert fork.unmerged() == [PLACEHOLDER]
    assert (fork.recuse(*resume).status, fork.blob("HEAD", "b")) == (0, "2\nearly\nlate\n")


def test_no_git_command_gets_between_the_check_and_the_write(conflicted):
    fork, head = conflicted, conflicted.git("rev-parse", "HEAD")
    fork.write({".git/info/attributes": "b filter=slow\n"})
    fork.git(
        "config", "filter.slow.smudge", "env -u GIT_INDEX_FILE git commit -q --allow-empty -m Fix >&2; cat"
    )
    assert (fork.recuse("merge", "upstream").status, fork.git("rev-parse", "HEAD")) == (1, head)


@pytest.mark.parametrize("ending", [("git", "merge", "--abort"), ("recuse", "undo")])
def test_an_edit_to_another_file_is_checked_and_outlasts_a_blocked_merge(conflicted, ending):
    fork = conflicted
    fork.recuse("merge", "upstream")
    fork.write({"notes": "mine\n"})
    for _ in range(2):
        assert fork.blob(fork.json("resume").report["tree"], "notes") == "mine\n"
    getattr(fork, ending[0])(*ending[1:])
    assert (fork.read("notes"), fork.git("status", "--porcelain")) == ("mine\n", " M notes")


def test_an_edit_to_another_file_is_staged_and_saved_with_the_approval(conflicted):
    fork = conflicted
    fork.recuse("merge", "upstream")
    fork.write({"notes": "a port\n"})
    fork.recuse("resume")
    assert "Your edits to notes are staged" in fork.recuse(*DECIDE).out
    fork.git("commit", "--no-edit")
    assert (fork.blob("HEAD", "notes"), "a port\n" in saved(fork, "notes")) == ("a port\n", True)


def test_a_file_made_during_the_merge_is_not_left_out_in_silence(conflicted):
    fork = conflicted
    fork.write({"old": "scrap\n"})
    os.utime(fork.root / "old", (0, 0))
    fork.recuse("merge", "upstream")
    fork.write({"port": "new\n"})
    assert "until you `git add` them: port\n" in fork.recuse(*DECIDE).out


USE = "from lib import split\nsplit(1)\n"


@pytest.fixture
def broken_use(fork):
    """A merge with one finding, in a file that it does not change."""
    lib = "def split(x):\n    return x\n"
    return fork.diverge({"lib.py": lib}, {"use.py": USE}, {"lib.py": lib.replace("split", "cut")})


@pytest.mark.parametrize("is_during", [False, True])
def test_a_finding_does_not_expose_an_edit_to_an_abort(broken_use, is_during):
    fork = broken_use
    if is_during:
        fork.recuse("merge", "upstream")
    fork.write({"use.py": USE + "# dear\n"})
    outcome = fork.json("resume") if is_during else fork.json("merge", "upstream")
    assert ([file for _, file in outcome.blocking], fork.unmerged()) == (["use.py"], [PLACEHOLDER])
    fork.git("merge", "--abort")
    assert (fork.read("use.py"), fork.git("status", "--porcelain")) == (USE + "# dear\n", " M use.py")


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_finding_leaves_a_marked_file_private(broken_use, flag):
    fork = broken_use
    fork.git("update-index", flag, "use.py")
    fork.write({"use.py": USE + "# private\n"})
    marks = fork.git("ls-files", "-v")
    assert (fork.recuse("merge", "upstream").status, fork.unmerged()) == (1, [PLACEHOLDER])
    fork.recuse("decide", "accept", "--glob", "use.py", "--why", "Later", "--scripted")
    assert (fork.recuse("resume", "--commit").status, fork.blob("HEAD", "use.py")) == (0, USE)
    fork.recuse("undo")
    assert (fork.read("use.py"), fork.git("ls-files", "-v")) == (USE + "# private\n", marks)


@pytest.mark.parametrize("flag", ["--no-assume-unchanged", "--assume-unchanged", "--skip-worktree"])
def test_an_edit_is_in_the_way_of_a_conflict_that_leaves_our_version(fork, flag):
    fork.diverge({"a": "1\n"}, {"a": "2\n"}, {"a": None})
    fork.git("update-index", flag, "a")
    fork.write({"a": "dear\n"})
    before = fork.state()
    assert (fork.recuse("merge", "upstream").status, fork.state()) == (2, before)


def test_an_edit_that_resume_stages_is_saved(conflicted):
    fork = conflicted
    fork.recuse("merge", "upstream")
    fork.write({"b": "2\nmine\n"})
    fork.recuse("resume")
    fork.git("merge", "--abort")
    assert "2\nmine\n" in saved(fork, "b")


def test_a_staged_resolution_counts_until_the_file_is_edited_and_is_then_saved(conflicted):
    fork = conflicted
    fork.recuse("merge", "upstream")
    marked = fork.read("a")
    for later, result in ((marked, "2\n3\n"), ("3\n2\n", "2\n3\n")):
        fork.write({"a": "2\n3\n"})
        fork.git("add", "a")
        fork.write({"a": later})
        assert (fork.blob(fork.json("resume").report["tree"], "a"), fork.read("a")) == (result, later)
    fork.git("add", "a")
    fork.recuse("resume")
    for text in ("staged\n", "edited\n"):
        fork.git("add", "a")
        fork.write({"a": text})
    assert "what was staged is saved" in fork.recuse("resume").out
    assert ("staged\n" in saved(fork, "a"), fork.read("a")) == (True, "edited\n")


@pytest.mark.parametrize(
    ("attribute", "flag", "text"),
    [
        ("filter=strip", None, "2\nOUTPUT dear\n"),
        ("ident", None, "2\n$Id: dear $\n"),
        ("text", None, "2\r\nmixed\n"),
        ("", "--assume-unchanged", "dear\n"),
        ("", "--skip-worktree", "dear\n"),
    ],
)
def test_bytes_that_git_would_not_stage_are_never_lost(conflicted, attribute, flag, text):
    fork = conflicted
    fork.write({".git/info/attributes": f"b {attribute}\n"})
    fork.git("config", "filter.strip.clean", "grep -v ^OUTPUT")
    fork.recuse("merge", "upstream")
    for command in (("undo",), ("merge", "upstream")):
        if flag:
            fork.git("update-index", flag, "b")
        fork.write({"b": text})
        outcome = fork.recuse(*command)
        if command == ("undo",):
            assert (text in saved(fork, "b"), fork.read("b")) == (True, "1\n")
            assert "later edits to:\n  b" in outcome.out
            text = text.replace("2", "1")
    assert (outcome.status, fork.read("b")) == (2, text)


def test_a_decision_saves_what_a_filter_strips(conflicted):
    fork = conflicted
    fork.write({".git/info/attributes": "a filter=strip\n"})
    fork.git("config", "filter.strip.clean", "grep -v ^OUTPUT")
    fork.recuse("merge", "upstream")
    fork.write({"a": (text := fork.read("a") + "OUTPUT dear\n")})
    assert (fork.recuse(*DECIDE).status, text in saved(fork, "a")) == (0, True)


@pytest.mark.parametrize("theirs", ["lib/core", "lib", "lib/core/deeper"])
@pytest.mark.parametrize("is_submodule", [False, True])
def test_a_merge_overwrites_nothing_in_a_nested_repository(fork, theirs, is_submodule):
    fork.diverge({"a": "1\n"}, {"a": "2\n"}, {theirs: "theirs\n"})
    inner = Fork.create(fork.root / "lib")
    inner.commit({"core": "1\n"})
    if is_submodule:  # on both sides, until theirs replaces it
        fork.commit({})
        tree = fork.git("rev-parse", "upstream^{tree}")
        fork.git("branch", "-f", "upstream", fork.git("commit-tree", "-p", "HEAD", "-m", "Vendor", tree))
    else:
        fork.write({".git/info/exclude": "lib\n"})
    inner.write({"core": "dear\n"})
    before = fork.state()
    assert (fork.recuse("merge", "upstream").status, fork.state()) == (2, before)


def test_undo_overwrites_nothing_in_a_new_submodule(fork):
    fork.diverge({"lib/core": "0\n"}, {"a": "1\n"}, {"lib/core": None})
    fork.git("checkout", "-q", "upstream")
    fork.git("update-index", "--add", "--cacheinfo", f"160000,{fork.git('rev-parse', 'HEAD')},lib")
    fork.git("commit", "-qm", "A submodule")
    fork.git("checkout", "-q", "main")
    fork.recuse("merge", "upstream")
    inner = Fork(fork.root / "lib")
    inner.git("init", "-q")
    inner.commit({"core": "dear\n"})
    before, outcome = fork.state(), fork.recuse("undo")
    assert (outcome.status, "nested clone:\n  lib" in outcome.err, fork.state()) == (2, True, before)
    inner.root.rename(fork.root / "aside")
    assert (fork.recuse("undo").status, fork.read("lib/core")) == (0, "0\n")


def test_a_merge_outlasts_their_branch_and_a_prune(conflicted):
    fork = conflicted
    fork.recuse("merge", "upstream")
    fork.git("branch", "-D", "upstream")
    fork.git("reflog", "expire", "--expire=now", "--all")
    fork.git("gc", "-q", "--prune=now")
    assert fork.json("resume", "--pin").blocking == [("conflict", "a")]


@pytest.mark.parametrize("name", ["fix/parse(args)", "it's;$HOME", "-x"])
def test_a_printed_command_can_be_pasted(conflicted, name):
    fork = conflicted
    fork.git("update-ref", f"refs/heads/{name}", "upstream")
    out = fork.recuse("merge", "--dry-run", "--", name).out
    line = out[out.index("recuse merge") :].partition("  #")[0]
    assert shlex.quote(name) in line
    assert (fork.recuse(*shlex.split(line)[1:]).status, fork.unmerged()) == (1, ["a"])
