"""The options of the git command that started the merge driver, and git's own merge of a file under them.

Git passes a driver none of its options, so they are read from its command line and from where it stores them.
"""

import os
import re
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from recuse.core.sides import Versions
from recuse.git.command import Git
from recuse.git.repository import Repository

_GIT = re.compile(r"git(?:-([a-z-]+))?(?:\.exe)?", re.IGNORECASE)
_TAKE_A_VALUE = ("-c", "-C", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source")
_OF_CONTENT = re.compile(r"ours|theirs|patience|histogram|diff-algorithm=\w+|ignore-[a-z-]+")


class DriverOptions(NamedTuple):
    strategy: list[str]  # each `-X` that bears on a file's content
    style: str = ""  # `git checkout --conflict=STYLE`


def callers_options(repo: Repository) -> DriverOptions | None:
    """The options of the git command that started this process, or None if none did."""
    match _calling_command():
        case []:
            return None
        case ["merge", *words]:
            branch = repo.branch().removeprefix("refs/heads/")
            found = [*_given(shlex.split(repo.setting(f"branch.{branch}.mergeOptions"))), *_given(words)]
        case ["rebase", *_]:
            found = []
            with suppress(FileNotFoundError):
                found = re.findall(
                    r"--([^\s\"']+)", (repo.git_dir / "rebase-merge/strategy_opts").read_text()
                )
        case ["cherry-pick" | "revert", *words] if {"--continue", "--skip"}.intersection(words):
            stored = ("--file", str(repo.git_dir / "sequencer/opts"))
            found = repo.text("config", *stored, "--get-all", "options.strategy-option", ok=(0, 1)).split()
        case ["cherry-pick" | "revert" | "merge-tree", *words]:
            found = list(_given(words))
        case ["checkout" | "restore" | "switch", *words]:
            styles = re.findall(r"(?:^| )--conflict[= ](\w+)", " ".join(words))
            return DriverOptions([], styles[-1] if styles else "")
        case [command, *words] if command.startswith("merge-"):  # a strategy, run as a program
            found = [word[2:] for word in words if word.startswith("--")]
        case _:
            found = []
    return DriverOptions(list(filter(_OF_CONTENT.fullmatch, found)))


def _calling_command() -> list[str]:
    """The subcommand and arguments of the nearest git process above this one. Git runs an alias as a child."""
    if "GIT_EXEC_PATH" not in os.environ:  # git sets it for all that it starts
        return []
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process().parent()
        while process and not _GIT.fullmatch(process.name()):
            process = process.parent()
        if process and (git := _GIT.fullmatch(process.name())):
            words = process.cmdline()[1:]
            while not git[1] and words and words[0].startswith("-"):
                words = words[2 if words[0] in _TAKE_A_VALUE else 1 :]
            return [git[1], *words] if git[1] else words
    return []


def _given(arguments: Sequence[str]) -> Iterator[str]:
    """The value of each `-X`, in any of its spellings: `-X ours`, `-nXours`, `--strategy-option=ours`."""
    words = iter(arguments)
    for word in words:
        if option := re.fullmatch(r"-[enqsvx]*X(.*)|--strategy-[a-z]*=?(.*)", word):
            yield option[1] or option[2] or next(words, "")
        elif re.fullmatch(r"-[enqsvx]*[mF]|--(m|me|mes|mess|messa|messag|message|file)", word):
            next(words, "")


def merge_as_git(
    repo: Repository, texts: Versions[bytes], options: Sequence[str], marker_size: int, style: str
) -> tuple[bytes, bool]:
    """What git makes of a file when it has no driver, and whether that is clean.

    `git merge-file` lacks most strategy options, so the versions are merged in a repository of their own.
    """
    with tempfile.TemporaryDirectory(prefix="recuse-", ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        env = {name: value for name, value in repo.env.items() if not name.startswith("GIT_")}
        env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        own = Git(folder, env)
        own.run("init", "-q", "--template=")
        (folder / ".git/info").mkdir()
        attributes = f"* merge -text -ident !working-tree-encoding conflict-marker-size={marker_size}\n"
        (folder / ".git/info/attributes").write_text(attributes)
        commit = b"commit refs/heads/%s\ncommitter R <r> 0 +0000\ndata 0\nM 644 inline file\ndata %d\n%s\n"
        named = {b"base": texts.base, b"ours": texts.ours, b"theirs": texts.theirs}
        own.run("fast-import", stdin=b"".join(commit % (name, len(it), it) for name, it in named.items()))
        own.run("checkout", "-q", "ours")
        flags = [f"--{option}" for option in ("histogram", *options)]
        merge = ("merge-recursive", *flags, "base", "--", "ours", "theirs")
        own.run("-c", f"merge.conflictStyle={style}", *merge, ok=(0, 1))
        return (folder / "file").read_bytes(), not own.run("ls-files", "--unmerged")
