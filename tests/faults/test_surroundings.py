"""The same results whatever the locale, the hash seed and the user's git settings."""

import json
import os
import shutil
import subprocess

import pytest
from support.repositories import RECUSE, Fork

NAME = "dépôt/数据.py"
LIB = "def size():\n    return 'é' * 10\n"
NET = "def connect(host):\n    return host\n"
FILLER = "".join(f"line {number}\n" for number in range(20))

AWKWARD = {
    "core.autocrlf": "true",
    "core.safecrlf": "warn",
    "core.quotePath": "true",
    "core.abbrev": "4",
    "core.commentChar": ";",
    "core.pager": "false",
    "core.splitIndex": "true",
    "core.untrackedCache": "true",
    "core.bigFileThreshold": "100k",
    "index.version": "4",
    "color.ui": "always",
    "column.ui": "always",
    "commit.cleanup": "scissors",
    "commit.verbose": "true",
    "diff.external": "false",
    "diff.algorithm": "patience",
    "diff.noprefix": "true",
    "diff.mnemonicPrefix": "true",
    "diff.relative": "true",
    "diff.context": "0",
    "diff.renameLimit": "1",
    "diff.renames": "false",
    "diff.ignoreSubmodules": "all",
    "format.pretty": "oneline",
    "grep.patternType": "perl",
    "i18n.logOutputEncoding": "UTF-16",
    "log.showSignature": "true",
    "log.decorate": "full",
    "log.follow": "true",
    "log.showRoot": "false",
    "log.date": "relative",
    "merge.ff": "only",
    "branch.main.mergeOptions": "--no-ff",  # without which the line above forbids a merge commit
    "merge.autoStash": "true",
    "merge.verbosity": "0",
    "rerere.enabled": "true",
    "rerere.autoUpdate": "true",
    "status.showUntrackedFiles": "no",
    "submodule.recurse": "true",
}


def diverged(root, *options):
    return Fork.create(root, *options).diverge(
        {NAME: LIB, "old": FILLER, "requirements.txt": "a==1\nb==1\n", "dépôt/réseau.py": NET},
        {
            NAME: LIB.replace("10", "50"),
            "old": FILLER.replace("line 3", "ours"),
            "requirements.txt": "a==2\nb==1\n",
            "dépôt/é.py": "from .réseau import connect\n\nconnect('ü')\n",
        },
        {
            NAME: LIB.replace("10", "20"),
            "dépôt/réseau.py": NET.replace("connect", "dial"),
            "old": None,
            "né": FILLER.replace("line 15", "theirs"),
            "requirements.txt": "a==1\nb==2\n",
        },
    )


def results(fork, run):
    """What a whole sync gives, and a review and an audit of it."""
    reports = [run("merge", "upstream")]
    run("decide", "ours", "--glob", NAME, "--why", "größer", "--scripted")
    run("decide", "accept", "--glob", "dépôt/é.py", "--why", "später", "--scripted")
    reports += [run("resume", "--commit"), run("audit"), run("review", "HEAD~..HEAD", "--model", "none")]
    kept = ("id", "rule", "file", "line", "evidence", "status")
    findings = [[[each[key] for key in kept] for each in it["blocking"] + it["advisory"]] for it in reports]
    decided = [(each["file"], each["why"]) for each in reports[2]["decisions"]]
    assert [it["failed"] for it in reports] == [[]] * 4
    assert fork.git("rev-parse", "HEAD^2") == fork.git("rev-parse", "upstream")
    return findings, decided, [it["ledger"] for it in reports], fork.git("rev-parse", "HEAD^{tree}")


def in_process(fork):
    return results(fork, lambda *args: fork.json(*args).report)


@pytest.fixture
def plain(tmp_path):
    found = in_process(diverged(tmp_path / "plain"))
    assert {finding[2] for finding in found[0][0]} >= {NAME, "dépôt/é.py"}
    return found


@pytest.mark.slow
def test_another_locale_and_hash_seed(plain, tmp_path):
    fork = diverged(tmp_path / "fork")
    ascii = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "ascii", "PYTHONHASHSEED": "7"}

    def output(*args):
        done = subprocess.run([*RECUSE, *args], cwd=fork.root, env=os.environ | ascii, capture_output=True)
        assert done.returncode < 2, done.stderr
        return done.stdout.decode()

    assert NAME in output("merge", "upstream", "--dry-run")
    assert results(fork, lambda *args: json.loads(output(*args, "--format", "json"))) == plain


def test_awkward_settings_and_talkative_hooks(plain, tmp_path):
    fork = diverged(tmp_path / "fork")
    for key, value in AWKWARD.items():
        fork.git("config", key, value)
    for hook in ("pre-commit", "post-checkout", "post-index-change", "reference-transaction"):
        fork.write({f".git/hooks/{hook}": "#!/bin/sh\necho Hello\necho Hello >&2\n"})
        (fork.root / ".git/hooks" / hook).chmod(0o755)
    shutil.rmtree(fork.root / "dépôt")
    fork.git("checkout", "--", ".")
    assert "\r\n" in fork.read(NAME)
    assert in_process(fork) == plain


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
def test_other_formats_of_repository(plain, tmp_path, option):
    if subprocess.run(["git", "init", "-q", option, tmp_path / "probe"], capture_output=True).returncode:
        pytest.skip(f"This git has no {option}.")
    assert in_process(diverged(tmp_path / "fork", option))[:3] == plain[:3]
