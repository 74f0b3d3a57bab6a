"""What `git merge` refuses or honours, so does Recuse."""

import shutil
import subprocess

import pytest
from support.repositories import Fork

OPTIONS = "branch.main.mergeOptions"


def diverged(fork):
    return fork.diverge({"a": "1\n"}, {"b": "1\n"}, {"a": "2\n"})


def hook(fork, name, script):
    fork.write({f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
    (fork.root / ".git/hooks" / name).chmod(0o755)


@pytest.fixture
def signer(fork, tmp_path):
    """A fork that can sign, and the file of keys that it trusts."""
    if not shutil.which("ssh-keygen"):
        pytest.skip("needs ssh-keygen")
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    trusted = tmp_path / "trusted"
    trusted.write_text("tester@example.com " + (tmp_path / "key.pub").read_text())
    fork.git("config", "gpg.format", "ssh")
    fork.git("config", "user.signingKey", str(tmp_path / "key"))
    fork.git("config", "gpg.ssh.allowedSignersFile", str(trusted))
    return diverged(fork), trusted


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({"merge.verifySignatures": "yes"}, 2),
        ({OPTIONS: "--verify-signatures"}, 2),
        ({"merge.verifySignatures": "true", OPTIONS: "--no-verify-signatures"}, 0),
        ({"merge.ff": "only"}, 2),
        ({OPTIONS: "--ff-only"}, 2),
        ({"merge.ff": "only", OPTIONS: "--no-ff"}, 0),
        ({"pull.twohead": "ours"}, 2),
        ({"pull.twohead": "ours", OPTIONS: "-s ort -X patience --no-edit"}, 0),
        ({OPTIONS: "-sours"}, 2),
        ({OPTIONS: "-Xsubtree=lib"}, 2),
        ({OPTIONS: "--squash"}, 2),
        ({OPTIONS: "'open"}, 2),
        ({"branch.other.mergeOptions": "--squash"}, 0),
    ],
)
def test_settings_that_forbid_the_merge(fork, settings, status):
    before = diverged(fork).state()
    for setting in settings.items():
        fork.git("config", *setting)
    assert fork.recuse("merge", "upstream", "--dry-run").status == status
    assert (fork.recuse("merge", "upstream").status, fork.state() == before) == (status, bool(status))


@pytest.mark.parametrize(
    ("is_known", "level", "status"), [(True, "", 0), (False, "", 2), (True, "ultimate", 2)]
)
def test_a_signature_must_be_trusted_as_git_demands(signer, is_known, level, status):
    fork, trusted = signer
    signed = fork.git("commit-tree", "-S", "-p", "upstream", "-m", "Signed", "upstream^{tree}")
    fork.git("config", "merge.verifySignatures", "true")
    if level:
        fork.git("config", "gpg.minTrustLevel", level)
    if not is_known:
        trusted.write_text("")
    assert fork.recuse("merge", signed, "--dry-run").status == status
    assert bool(fork.git("merge", signed, check=False)) == (status == 0)


@pytest.mark.parametrize(
    "signing", [("commit.gpgSign", "true"), ("branch.main.mergeOptions", "-S --signoff --log")]
)
def test_the_commit_is_signed_and_records_a_signed_tag(signer, signing):
    fork, _ = signer
    fork.git("tag", "-s", "-m", "The first release", "v1", "upstream")
    fork.git("config", *signing)
    assert fork.recuse("merge", "v1").status == fork.recuse("resume", "--commit").status == 0
    commit = fork.git("cat-file", "commit", "HEAD")
    assert all(
        part in commit for part in ("\nmergetag ", "\ngpgsig ", "Merge tag 'v1'", "\nThe first release")
    )
    assert ("Signed-off-by" in commit) == ("Upstream work" in commit) == (signing[0] == OPTIONS)
    assert fork.audit().status == fork.recuse("undo").status == 0


def test_the_hooks_of_a_merge_run(fork):
    head = diverged(fork).git("rev-parse", "HEAD")
    hook(fork, "pre-merge-commit", "echo Not today >&2; exit 1")
    hook(fork, "post-merge", 'echo "$1" > .git/merged; exit 1')
    outcome = fork.recuse("merge", "upstream", "--commit")
    assert (outcome.status, "Not today" in outcome.err, fork.git("rev-parse", "HEAD")) == (3, True, head)
    hook(fork, "pre-merge-commit", "")
    assert (fork.recuse("resume", "--commit").status, fork.read(".git/merged")) == (0, "0\n")
    assert fork.git("rev-parse", "ORIG_HEAD") == head


def test_a_commit_on_top_of_the_merge_is_not_taken_back(fork):
    hook(diverged(fork), "post-commit", "[ -e log ] || { touch log; git add log; git commit -qm Log; }")
    assert fork.recuse("merge", "upstream", "--commit").status == 0
    assert fork.git("log", "-1", "--format=%s") == "Log"


@pytest.mark.parametrize("setting", ["true", "false"])
def test_directory_renames_follow_the_setting(fork, setting):
    fork.diverge({"old/a": "a\n"}, {"old/b": "b\n"}, {"old/a": None, "new/a": "a\n"})
    fork.git("config", "merge.directoryRenames", setting)
    assert fork.blob(fork.plan().report["tree"], "new/b" if setting == "true" else "old/b") == "b\n"


def test_renormalize_is_honoured(fork):
    fork.diverge(
        {"a": "1\r\n2\r\n3\r\n"}, {"a": "0\n2\n3\n", ".gitattributes": "a text\n"}, {"a": "1\r\n2\r\n4\r\n"}
    )
    fork.git("config", "merge.renormalize", "true")
    assert fork.blob(fork.plan().report["tree"], "a") == "0\n2\n4\n"


@pytest.mark.parametrize("refs", ["files", "reftable"])
@pytest.mark.parametrize(("operation", "commit"), [("cherry-pick", "upstream"), ("revert", "HEAD~")])
def test_an_operation_in_progress_is_seen(tmp_path, refs, operation, commit):
    if refs == "reftable" and b"ref-format" not in b"".join(_output("git", "init", "-h")):
        pytest.skip("needs git 2.45")
    fork = Fork.create(tmp_path / "fork", *["--ref-format=reftable"] * (refs == "reftable"))
    fork.diverge({"a": "1\n"}, {"a": "2\n"}, {"a": "3\n"}).git(operation, commit, check=False)
    fork.git("checkout", "HEAD", "--", "a")
    outcome = fork.recuse("merge", "upstream")
    assert (outcome.status, f"A git {operation} is under way" in outcome.err) == (2, True)
    fork.git(operation, "--abort")
    assert (fork.recuse("merge", "upstream").status, fork.recuse("resume").status) == (1, 1)


def _output(*command):
    done = subprocess.run(command, capture_output=True)
    return done.stdout, done.stderr
