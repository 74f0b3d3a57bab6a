"""Kill a real command, or fill its disk, at a chosen step, and check what a user can do afterwards.

A step is a write to a file, a call of git that writes, or a moment inside git: a filter or a hook. It is named by
its kind and its count, as in `git read-tree#2`. Nothing in the product knows of this.
"""

import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from recuse.cli import main
from support.repositories import Fork
from support.scripted_models import ScriptedModel
from support.work_project import Crew, edit

KILL = "kill -9 0"  # the whole process group
NO_ROOM = ""  # from that step on, no file may grow

_WRITING = {
    "read-tree",
    "update-index",
    "checkout-index",
    "update-ref",
    "commit",
    "fast-import",
    "merge-tree",
}
_CHANGES = {"os.rename", "os.remove"}
_HOOKS = ("pre-commit", "commit-msg", "post-commit", "reference-transaction")

_STEP = """#!/bin/sh
[ -n "$STEPS" ] || exit 0
echo "$1" >> "$STEPS"
[ "$1#$(grep -cxF "$1" "$STEPS")" != "$STRIKE_AT" ] || eval "$STRIKE"
exit 0
"""

BASE = "retries = 3\n" + "pad\n" * 5 + "name = old\n"
USERS = {"notes": "uncommitted\n", "scratch/todo": "untracked\n", "local.env": "ignored\n"}
BY_HAND = {"b": BASE.replace("3", "9 or 5").replace("old", "new")}
DECIDE = ("decide", "ours", "--rule", "conflict", "--scripted")
WORK = ("work", "fix", "The name is old", "--size", "standard")


@dataclass
class Scenario:
    command: tuple[str, ...]
    prepare: Callable[[Fork, Path], tuple[str, ...] | None] = lambda fork, folder: (
        None
    )  # gives more arguments
    goes_on: tuple[str, ...] = ("resume",)  # if the command itself is refused the second time
    by_hand: dict[str, str] = field(default_factory=dict)  # what `undo` must save
    has_conflicts: bool = True
    is_final: bool = False  # once it has happened, `undo` does not take it back


def _merged(fork, folder):
    fork.recuse("merge", "upstream")
    fork.write(BY_HAND)


def _resumed(fork, folder):
    _merged(fork, folder)
    fork.recuse("resume")


def _committed(fork, folder):
    fork.recuse("merge", "upstream", "--commit")
    fork.write(BY_HAND)


def _begun_by_git(fork, folder):
    fork.git("merge", "upstream", check=False)
    fork.write(BY_HAND)


def _shared(fork, folder):
    _resumed(fork, folder)
    fork.recuse("share", "mine")
    fork.recuse("undo")


def _with_cache(fork, folder):
    (fork.root / ".git/recuse/cache").mkdir(parents=True)  # where there is one, any fact is stored


def _request(fork, folder):
    red, green = edit("tests/test_a.sh", new="grep -q mended a\n"), edit("a", "old", "mended")
    plan = {"summary": "Mend it.", "tasks": [{"title": "Mend it", "files": ["a"]}]}
    crew = Crew(fork, lambda script: ScriptedModel(folder, "crew", script))
    crew.script(plan=plan, red=[[red]], green=[[green, edit("zoo/new", new="n\n")]])
    return "--model", crew.model.spec, "--test", "cat tests/test_*.sh 2>/dev/null | sh"


def _at_first_gate(fork, folder):
    return _approval(fork.json(*WORK, *_request(fork, folder)))


def _at_second_gate(fork, folder):
    return _approval(fork.json("decide", *_at_first_gate(fork, folder)))


def _approval(outcome):
    assert outcome.status == 1, outcome.out
    return outcome.report["blocking"][0]["id"], "approve", "--scripted"


SCENARIOS = {
    "merge": Scenario(("merge", "upstream")),
    "merge --commit": Scenario(
        ("merge", "upstream", "--commit"), goes_on=("resume", "--commit"), has_conflicts=False
    ),
    "decide": Scenario(DECIDE, _resumed, by_hand=BY_HAND),
    "resume": Scenario(("resume",), _merged, by_hand=BY_HAND),
    "undo": Scenario(("undo",), _merged, by_hand=BY_HAND),
    "undo a commit": Scenario(("undo",), _committed, by_hand=BY_HAND, has_conflicts=False),
    "merge with a cache": Scenario(("merge", "upstream"), _with_cache),
    "resume git's merge": Scenario(("resume",), _begun_by_git, by_hand=BY_HAND),
    "share": Scenario(("share", "mine"), _resumed, by_hand=BY_HAND),
    "take": Scenario(("take", "mine", "--scripted"), _shared),
    "sync": Scenario(("sync", "upstream"), has_conflicts=False, is_final=True),
    "sync --take-up": Scenario(("sync", "upstream", "--take-up")),
    "patches": Scenario(("patches", "upstream"), _with_cache),
    "work": Scenario(WORK, _request),
    "work, first gate": Scenario(("decide",), _at_first_gate),
    "work, second gate": Scenario(("decide",), _at_second_gate, is_final=True),
}


class Trial:
    """One scenario, prepared once. Each mishap strikes a copy of it in `place`."""

    def __init__(self, scenario: Scenario, folder: Path, place: Path | None = None):
        self.scenario, self.folder = scenario, folder
        self.fork = Fork.create((place or folder) / "fork", "--template=")
        self.locks_named = 0
        self._fill()
        self._lay_traps()
        self.fork.write(USERS)
        self.before = self._result()
        self.command = (*scenario.command, *(scenario.prepare(self.fork, folder) or ()))
        self.prepared = self._result()
        shutil.copytree(self.fork.root, folder / "prepared", symlinks=True)
        assert self._run("", KILL) in (0, 1)
        self.unbroken, self.left_open = self._result(), self._open()
        assert self.unbroken != self.before or not scenario.is_final
        seen = Counter()
        self.steps = []
        for kind in (folder / "steps").read_text().splitlines():
            seen[kind] += 1
            self.steps.append(f"{kind}#{seen[kind]}")

    def strike(self, step: str, mishap: str = KILL) -> int:
        """The command's exit status."""
        shutil.rmtree(self.fork.root)
        shutil.copytree(self.folder / "prepared", self.fork.root, symlinks=True)
        return self._run(step, mishap)

    def check_going_on(self):
        """Running it again, or else `resume`, gives what an unbroken run gives."""
        self._check_at_rest()
        if self._recuse(*self.command).status == 2:
            assert self._recuse(*self.scenario.goes_on).status < 3
            if self.scenario.is_final and self.was_in_git:
                self._recuse(*self.command)  # a commit that meets a lock fails, and that shuts the gate
        assert (self._result(), self._open()) == (self.unbroken, self.left_open)
        if self.scenario.command == ("undo",):
            self._check_saved()

    def check_giving_up(self):
        """`undo` gives what was there before the merge."""
        self._check_at_rest()
        undone = self._recuse("undo")
        assert undone.status in (0, 2)
        if "git merge --abort" in undone.err:  # Recuse had not yet taken git's merge over
            assert self._result() == self.prepared
            return
        assert self._result() in [self.before, *[self.unbroken] * self.scenario.is_final]
        self._check_saved()

    def _check_at_rest(self):
        assert {name: self.fork.read(name) for name in USERS} == USERS
        status = self.fork.recuse("status")
        assert status.out, status.err

    def _check_saved(self):
        refs = self.fork.git("for-each-ref", "--format=%(refname)", "refs/recuse/saved").split()
        for name, text in self.scenario.by_hand.items():
            assert text in [self.fork.blob(ref, name) for ref in refs]

    def _recuse(self, *args):
        """A lock that git held when it was killed is for the user to remove, and must be named."""
        outcome = self.fork.recuse(*args)
        while outcome.status > 1 and (lock := re.search(r"/\S+\.lock\b", outcome.err)):
            assert self.was_in_git, outcome.err
            Path(lock[0]).unlink()
            self.locks_named += 1
            outcome = self.fork.recuse(*args)
        assert "Traceback" not in outcome.err, outcome.err
        return outcome

    def _result(self):
        """Decisions are dated, so a new commit goes by its parents and its tree."""
        files, index, _, merging = self.fork.state()
        tips = self.fork.git("log", "--no-walk", "--format=%P %T %s", "HEAD", "--branches")
        return (
            files,
            index,
            merging,
            self.fork.git("log", "-1", "--format=%P %T %s"),
            sorted(tips.split("\n")),
        )

    def _open(self):
        status = self.fork.json("status")
        return status.status, status.blocking, status.report["stats"].get("phase")

    def _fill(self):
        theirs = BASE.replace("old", "new").replace("3", "5" if self.scenario.has_conflicts else "3")
        self.fork.diverge(
            {"a": BASE, "b": BASE, "gone": "g\n", "grows": "f\n", "notes": "n\n", ".gitignore": "*.env\n"},
            dict.fromkeys("ab", BASE.replace("3", "9")),
            {"a": theirs, "b": theirs, "gone": None, "grows": None, "grows/new": "n\n", "zoo/z": "z\n"},
        )

    def _lay_traps(self):
        step, git_dir = self.folder / "step", self.fork.root / ".git"
        scripts = {step: _STEP}
        scripts |= {git_dir / "hooks" / name: f'#!/bin/sh\n"{step}" "in git: {name}"\n' for name in _HOOKS}
        for file, text in scripts.items():
            file.parent.mkdir(exist_ok=True)
            file.write_text(text)
            file.chmod(0o755)
        self.fork.write({".git/info/attributes": "[ab] filter=trap\nnew filter=trap\n"})
        self.fork.git("config", "filter.trap.smudge", f'"{step}" "in git: checkout"; cat')
        locked = f'[ ! -e .git/index.lock ] || grep -q Recuse .git/index.lock || "{step}" "in git: index.lock"; cat'
        self.fork.git("config", "filter.trap.clean", locked)

    def _run(self, step: str, mishap: str) -> int:
        self.was_in_git = step.startswith("in git") or mishap != KILL
        (self.folder / "steps").write_text("")
        sys.stdout.flush()
        if child := os.fork():
            return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        try:
            os.setsid()
            os.chdir(self.fork.root)
            os.environ.update(STEPS=str(self.folder / "steps"), STRIKE_AT=step, STRIKE=mishap)
            tempfile.tempdir = str(self.folder)  # a kill leaves its temporary files
            sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115
            sys.addaudithook(_Watch(self.fork.root, step, mishap))
            main(list(self.command))
        except SystemExit as end:
            os._exit(end.code)
        finally:
            os._exit(99)


class _Watch:
    """Counts the steps of this process, and strikes just before the chosen one."""

    def __init__(self, root: Path, step: str, mishap: str):
        self.root, self.step, self.mishap = str(root), step, mishap
        self.seen = Counter()
        self.log = os.open(os.environ["STEPS"], os.O_WRONLY | os.O_APPEND)

    def __call__(self, event, args):
        if event == "subprocess.Popen":
            kind = next((f"git {word}" for word in args[1] if word in _WRITING), "")
        elif (event in _CHANGES and os.path.lexists(args[0])) or (
            event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
        ):
            kind = event if str(args[0]).startswith(self.root) else ""
        else:
            return
        if kind and self.log:
            os.write(self.log, f"{kind}\n".encode())
            self.seen[kind] += 1
            if f"{kind}#{self.seen[kind]}" == self.step:
                self.log = None
                if self.mishap == NO_ROOM:
                    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
                else:
                    subprocess.run(["sh", "-c", self.mishap], stderr=subprocess.DEVNULL)
