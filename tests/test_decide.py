import os
import pty
import subprocess

import pytest
from support.repositories import RECUSE, Fork

PAD = "".join(f"pad {n}\n" for n in range(6))


def text(first, second):
    return f"retries = {first}\n{PAD}mode = {second}\n"


@pytest.fixture
def fork(fork):
    versions = [("3", "old"), ("9", "fork"), ("5", "new")]
    fork.diverge(*({"a.conf": text(*each), "docs/b": f"by {each[1]}\n"} for each in versions))
    assert fork.recuse("merge", "upstream").status == 1
    return fork


def ids(fork):
    """Of the blocking findings, by file and line."""
    blocking = fork.json("status").report["blocking"]
    return [finding["id"] for finding in sorted(blocking, key=lambda each: (each["file"], each["line"]))]


def at_terminal(fork, typed, *args):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed.encode())
    try:
        return subprocess.run(
            [*RECUSE, "decide", *args],
            cwd=fork.root,
            stdin=terminal,
            capture_output=True,
            text=True,
            timeout=60,
        )
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_each_region_is_decided_by_itself_and_recorded(fork):
    first, second, _ = ids(fork)
    fork.recuse("decide", first[:4], "ours", "--why", "Flaky network", "--scripted")
    assert fork.unmerged() == ["a.conf", "docs/b"]
    report = fork.json("decide", second, "theirs", "--scripted").report
    assert (fork.read("a.conf"), fork.unmerged()) == (text("9", "new"), ["docs/b"])
    decision = report["decisions"][0]
    assert (decision["who"], decision["why"]) == ("Tester <tester@example.com>", "Flaky network")
    assert (decision["source"], decision["scripted"], decision["discarded"]) == (
        "HUMAN",
        True,
        "retries = 5\n",
    )
    assert [finding["status"] for finding in report["advisory"]] == ["waived", "waived"]
    assert "(scripted)" in fork.recuse("status").out


def test_a_script_must_say_so(fork):
    before = fork.state()
    outcome = fork.recuse("decide", ids(fork)[0], "ours")
    assert (outcome.status, fork.state()) == (2, before)
    assert "--scripted" in outcome.err


def test_one_at_a_time_at_a_terminal(fork):
    done = at_terminal(fork, "\nt\n\nb\no\nOurs is tuned\nn\nq\n")
    assert done.returncode == 1
    assert "retries = 9" in done.stderr
    (decision,) = fork.json("status").report["decisions"]
    assert (decision["choice"], decision["why"], decision["scripted"]) == ("ours", "Ours is tuned", False)
    assert fork.read("a.conf").startswith("retries = 9\n")


def test_answers_outlast_a_kill_during_the_questions(fork):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"o\nOurs is tuned\n")
    with subprocess.Popen(
        [*RECUSE, "decide"], cwd=fork.root, stdin=terminal, stderr=subprocess.PIPE
    ) as process:
        next(line for line in process.stderr if b"(2 of 3)" in line)
        process.kill()
    os.close(keyboard)
    os.close(terminal)
    assert fork.json("status").report["decisions"] == []

    assert "Going on after 1 answer" in at_terminal(fork, "t\n\nq\n").stderr
    first, second = fork.json("status").report["decisions"]
    assert (first["choice"], first["why"], second["choice"]) == ("ours", "Ours is tuned", "theirs")
    fork.recuse("decide", "--take-back", first["finding"], "--scripted")
    assert "Going on" not in at_terminal(fork, "q\n").stderr


def test_a_hand_edit_waives_nothing_unconfirmed(fork, monkeypatch):
    monkeypatch.setenv("GIT_EDITOR", "sed -i '1!d;s/.*/by nobody/'")
    assert at_terminal(fork, "n\n", ids(fork)[2], "edit").returncode == 1
    assert fork.read("docs/b") == "by nobody\n"
    assert fork.json("status").blocking.count(("lost", "docs/b")) == 2


def test_a_batch_by_glob(fork):
    report = fork.json("decide", "theirs", "--glob", "docs/*", "--scripted").report
    assert [(each["file"], each["source"]) for each in report["decisions"]] == [("docs/b", "BATCH_HUMAN")]
    assert fork.recuse("decide", "ours", "--rule", "conflcit", "--scripted").status == 2


def test_accepting_takes_a_reason_and_binds_to_the_content(fork):
    fork.recuse("decide", "ours", "--glob", "a.conf", "--scripted")
    fork.write({"docs/b": "by new\n"})
    (lost,) = fork.json("resume").report["blocking"]
    assert fork.recuse("decide", lost["id"], "accept", "--scripted").status == 2
    assert fork.recuse("decide", lost["id"], "accept", "--why", "Obsolete", "--scripted").status == 0
    fork.write({"docs/b": "by old\n"})
    assert fork.json("resume").blocking == [("lost", "docs/b")] * 2


def test_a_choice_lapses_when_its_text_is_changed(fork):
    assert fork.recuse("decide", "ours", "--rule", "conflict", "--scripted").status == 0
    fork.write({"a.conf": text("1", "fork")})
    inputs = [finding["side"] for finding in fork.json("resume").report["blocking"]]
    assert sorted(inputs) == ["ours", "theirs"]


def test_a_conflict_that_was_edited_meanwhile_is_not_overwritten(fork):
    first = ids(fork)[0]
    fork.write({"a.conf": "my work\n"})
    assert fork.recuse("decide", first, "ours", "--scripted").status == 2
    assert fork.read("a.conf") == "my work\n"


def from_file(fork, content):
    (fork.root.parent / "answers.yml").write_bytes(content)
    return fork.recuse("decide", "--file", "../answers.yml", "--scripted")


def test_the_template_answers_nothing(fork):
    template = fork.recuse("decide", "--template").out
    assert all(each in template for each in ids(fork))
    outcome = from_file(fork, template.encode())
    assert outcome.status == 2
    assert "no choice filled in" in outcome.err


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda t: t.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda t: t.encode("utf-16"),
        lambda t: t.replace("choice: ours", "Choice: OURS").encode(),
    ],
    ids=["plain", "windows", "utf-16", "letter case"],
)
def test_a_filled_template(fork, save):
    template = fork.recuse("decide", "--template").out
    filled = template.replace("    choice:", "    choice: ours", 1).replace("    why:", "    why: no", 1)
    assert from_file(fork, save(filled)).status == 1
    (decision,) = fork.json("status").report["decisions"]
    assert (decision["choice"], decision["why"]) == ("ours", "no")


def test_an_edit_from_a_file(fork):
    from_file(fork, f"decisions:\n- id: {ids(fork)[0]}\n  choice: edit\n  text: retries = 7\n".encode())
    assert fork.read("a.conf").startswith("retries = 7\npad 0\n")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("{id: SECOND, choice: thiers}", "answers.yml:3: 'thiers' is no choice"),
        ("{id: SECOND, chioce: ours}", "unknown key 'chioce'"),
        ("{id: SECOND, choice: ours, choice: theirs}", "given twice"),
        ("{id: zzzz, choice: ours}", "No finding has the id 'zzzz'"),
        ("{id: FIRST, choice: theirs}", "two answers"),
        ("{id: SECOND, choice: accept, why: x}", "is no choice for conflict"),
        ("{id: SECOND, choice: edit}", "go together"),
        ("{choice: ours}", "no `id`"),
        ("{id: [", "not valid YAML"),
    ],
)
def test_one_typo_and_no_answer_is_taken(fork, entry, cause):
    first, second, _ = ids(fork)
    content = f"decisions:\n- {{id: FIRST, choice: ours}}\n- {entry}\n".replace("FIRST", first).replace(
        "SECOND", second
    )
    before = fork.state()
    outcome = from_file(fork, content.encode())
    assert (outcome.status, fork.state(), fork.json("status").report["decisions"]) == (2, before, [])
    assert cause in outcome.err


@pytest.fixture
def clone(fork, tmp_path):
    def make(*options):
        fork.recuse("decide", "ours", "--rule", "conflict", "--why", 'Two\nlines, "quoted"', "--scripted")
        fork.git(*options, "commit", "--no-edit")
        fork.git("clone", "-q", ".", str(tmp_path / "clone"))
        return Fork(tmp_path / "clone")

    return make


def test_in_another_clone_decisions_are_only_claimed(fork, clone):
    other = clone()
    assert len(fork.git("log", "-1", "--format=%(trailers:key=Recuse-Decided)").splitlines()) == 1
    assert fork.audit().status == 0
    outcome = other.audit()
    assert (outcome.status, {finding["status"] for finding in outcome.report["blocking"]}) == (1, {"claimed"})
    assert outcome.report["decisions"][0]["why"] == 'Two lines, "quoted"'
    assert other.audit("--trust-waivers").status == 0


def test_a_trusted_signature_vouches_for_decisions(clone, tmp_path):
    key = tmp_path / "key"
    try:
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    except FileNotFoundError:
        pytest.skip("needs ssh-keygen")
    other = clone("-c", "gpg.format=ssh", "-c", f"user.signingKey={key}", "-c", "commit.gpgSign=true")
    signers = tmp_path / "signers"
    signers.write_text("")
    other.git("config", "gpg.ssh.allowedSignersFile", str(signers))
    assert other.audit().status == 1
    signers.write_text(f"tester@example.com {key.with_suffix('.pub').read_text()}")
    assert other.audit().status == 0
