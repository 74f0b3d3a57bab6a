"""Run git in a folder, and decode what it prints."""

import os
import re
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
        self._started: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}

    def start(self, *args: str) -> None:
        """Start a command that only reads objects. The next `call` with these arguments gets its result."""
        if args not in self._started:
            self._started[args] = subprocess.Popen(
                ["git", *args],
                cwd=self.cwd,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )

    def stop(self) -> None:
        """End the commands that were started and never asked for."""
        while self._started:
            with self._started.popitem()[1] as process:
                process.kill()

    def call(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        """Run git, whatever its exit status."""
        if any("\0" in arg for arg in args):
            raise BadInput("A name or a message holds a NUL character, which git cannot take.")
        if process := self._started.pop(args, None):
            output = process.communicate()
            return subprocess.CompletedProcess(args, process.returncode, *output)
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

    @lazy
    def _settings(self) -> dict[str, str]:
        """The last value of each key. Git prints keys in lower case, but for the subsection."""
        records = (each.partition("\n") for each in self.fields("config", "--list", "-z"))
        return {key: value for key, _, value in records}

    def setting(self, key: str) -> str:
        return self._settings.get(_canonical(key), "")

    def flag(self, key: str, default: bool = False) -> bool:
        """A setting that is true or false, in any of git's spellings."""
        if _canonical(key) not in self._settings:
            return default
        return self.text("config", "--type=bool", "--get", key) == "true"

    def configure(self, *args: str, ok: Container[int] = (0,)) -> None:
        """Change the repository's own settings, with the arguments of `git config`."""
        self.run("config", "--local", *args, ok=ok)
        vars(self).pop("_settings", None)

    @lazy
    def promisors(self) -> list[str]:
        """The remotes that a partial clone asks for the objects that it lacks."""
        keys = (re.fullmatch(r"remote\.(.*)\.promisor", key) for key in self._settings)
        names = [key[1] for key in keys if key and self.flag(key[0])]
        return names or self.setting("extensions.partialClone").split()

    @property
    def is_partial(self) -> bool:
        return bool(self.promisors)


def _canonical(key: str) -> str:
    """The key as git lists it: `branch.Main.mergeOptions` is `branch.Main.mergeoptions`."""
    return re.sub(r"^[^.]+|[^.]+$", lambda part: part[0].lower(), key)
