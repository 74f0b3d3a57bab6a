"""Run git in a folder, and decode what it prints."""

import os
import subprocess
from collections.abc import Container, Mapping
from pathlib import Path

from recuse.core.errors import BadInput, RecuseError
from recuse.core.lazy import lazy


class GitError(RecuseError):
    """A git command failed."""


class Git:
    def __init__(self, cwd: Path, env: Mapping[str, str]) -> None:
        self.cwd = cwd
        self.env = dict(env)

    def call(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        """Run git, whatever its exit status."""
        if any("\0" in arg for arg in args):
            raise BadInput("A name or a message holds a NUL character, which git cannot take.")
        return subprocess.run(
            ["git", *args], cwd=self.cwd, env={**self.env, **(env or {})}, input=stdin, capture_output=True
        )

    def run(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, ok: Container[int] = (0,)
    ) -> bytes:
        """What git prints. Raises `GitError` unless its exit status is in `ok`."""
        done = self.call(*args, stdin=stdin, env=env)
        if done.returncode not in ok:
            said = (done.stderr or done.stdout).decode(errors="replace").strip()
            command = next(arg for arg in args if arg != "-c" and "=" not in arg)
            raise GitError(f"git {command} failed: {said}")
        return done.stdout

    def text(self, *args: str, env: Mapping[str, str] | None = None, ok: Container[int] = (0,)) -> str:
        return os.fsdecode(self.run(*args, env=env, ok=ok)).removesuffix("\n")

    def lines(self, *args: str, ok: Container[int] = (0,)) -> list[str]:
        return os.fsdecode(self.run(*args, ok=ok)).split("\n")[:-1]

    def fields(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.run(*args, stdin=stdin, env=env)).split("\0")[:-1]

    def setting(self, key: str) -> str:
        return self.text("config", "--get", key, ok=(0, 1))

    @lazy
    def promisors(self) -> list[str]:
        """The remotes that a partial clone asks for the objects that it lacks."""
        flags = self.lines("config", "--type=bool", "--get-regexp", r"^remote\..*\.promisor$", ok=(0, 1))
        names = [flag.removeprefix("remote.").rpartition(".")[0] for flag in flags if flag.endswith(" true")]
        return names or self.setting("extensions.partialClone").split()

    @property
    def is_partial(self) -> bool:
        return bool(self.promisors)
