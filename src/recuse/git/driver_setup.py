"""Make this clone's git call Recuse: as its merge driver, and from hooks."""

import shlex
import sys
from pathlib import Path

from recuse.core.errors import BadInput
from recuse.git.merging import DRIVER
from recuse.git.repository import Repository

# -P keeps Python from importing a `recuse` that the code being merged might hold.
_RECUSE = shlex.join([Path(sys.executable).as_posix(), "-P", "-m", "recuse"])
_DRIVE = f"{_RECUSE.replace('%', '%%')} driver --marker-size %L -- %O %A %B %P"
# Should Recuse be gone, our version with no markers in it would look like a settled file.
_FALL_BACK = (
    r"! grep -q '^<\{%L\} ours' %A && git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
)
_MARK = "# Written by `recuse install git`."
_AUDIT = f"if git rev-parse -q --verify MERGE_HEAD >/dev/null; then {_RECUSE} audit --staged >&2 || exit; fi"
_AUDIT_REBASE = f'if [ "$1" = rebase ]; then {_RECUSE} audit --rebase </dev/null >&2; fi'


def hook_file(repo: Repository) -> Path:
    """The path of `commit-msg`: no other hook that can stop a commit runs for every merge with MERGE_HEAD set."""
    return repo.git_path("hooks/commit-msg")


def install(repo: Repository, with_hook: bool) -> list[str]:
    """Make Recuse the default merge driver, write the hooks, and return a note on each of those.

    A file that names another driver keeps it.
    """
    hook = hook_file(repo)
    if with_hook and hook.exists() and not _is_ours(hook):
        raise BadInput(
            f"{hook} exists, and is not Recuse's.", f"Add this line to it, and pass --no-hook:\n  {_AUDIT}"
        )
    if with_hook and not hook.is_relative_to(repo.common_dir):
        raise BadInput(
            f"core.hooksPath puts hooks in {hook.parent}, which others may share.",
            f"Add this line to a commit-msg hook there, and pass --no-hook:\n  {_AUDIT}",
        )
    if (default := repo.setting("merge.default")) not in ("", "text", DRIVER):
        raise BadInput(f"merge.default already names the driver {default!r}.", "Unset it first.")
    settings = {
        f"merge.{DRIVER}.name": "Recuse",
        f"merge.{DRIVER}.driver": f"{_DRIVE} || ({_FALL_BACK}) || exit 1",
        f"merge.{DRIVER}.recursive": "text",
        "merge.default": DRIVER,
    }
    for key, value in settings.items():
        repo.configure(key, value)
    if not with_hook:
        return []
    _write(hook, _AUDIT)
    notes = [f"{hook} audits each merge; `git commit --no-verify` skips it."]
    if (after := hook.with_name("post-rewrite")).exists() and not _is_ours(after):
        return [
            *notes,
            f"{after} is not Recuse's. To audit each rebase, add this line to it:\n  {_AUDIT_REBASE}",
        ]
    _write(after, _AUDIT_REBASE)
    return [*notes, f"{after} audits each rebase when it ends."]


def _write(hook: Path, line: str) -> None:
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\n{_MARK}\n{line}\n", "utf-8", "surrogateescape", newline="\n")
    hook.chmod(0o755)


def remove(repo: Repository) -> None:
    if repo.setting("merge.default") == DRIVER:
        repo.configure("--unset", "merge.default", ok=(0, 5))
    repo.configure("--remove-section", f"merge.{DRIVER}", ok=(0, 128))
    for hook in (first := hook_file(repo), first.with_name("post-rewrite")):
        if hook.exists() and _is_ours(hook):
            hook.unlink()


def _is_ours(hook: Path) -> bool:
    lines = hook.read_bytes().splitlines()
    return len(lines) == 3 and lines[1] == _MARK.encode()
