"""Read and write file contents by object id."""

import hashlib
import io
import os
import subprocess
import threading
from collections.abc import Collection, Iterable
from typing import NamedTuple

from recuse.core.errors import RecuseError
from recuse.core.object_cache import ObjectCache
from recuse.git.command import Git

NO_FETCH = {"GIT_NO_LAZY_FETCH": "1"}
"""For a command that would start one download for each file in a partial clone."""

_FETCH = (  # as git asks for one absent object
    *("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--filter=blob:none", "--stdin"),
    *("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-maintenance"),
)
_UNFETCHED = "This is a partial clone, and objects that are needed could not be fetched"
_RECONNECT = "Make its remote reachable and try again, or use a full clone."

_CACHE_BYTES = 64 * 2**20  # bytes of content held in memory


class _Object(NamedTuple):
    oid: str | None = None
    size: int | None = None
    content: bytes | None = None


def _one_a_line(oids: Iterable[str]) -> bytes:
    return "".join(f"{oid}\n" for oid in oids).encode()


class Blobs:
    """One `git cat-file` serves every read. New contents stay in memory until `flush`."""

    def __init__(self, git: Git, hash_name: str) -> None:
        self.cache = ObjectCache()
        self._git = git
        self._hash_name = hash_name
        self._reader: subprocess.Popen[bytes] | None = None
        self._owner = os.getpid()
        self._lock = threading.Lock()
        self.pending: dict[str, bytes] = {}
        self._sizes: dict[str, int] = {}  # known sizes, each of which saves asking git
        self._cached: dict[str, bytes] = {}
        self._room = _CACHE_BYTES

    def read(self, oid: str) -> bytes | None:
        """The blob's content. None when the repository lacks it and has no remote to ask."""
        content = self.pending.get(oid, self._cached.get(oid))
        return self._ask("contents", oid).content if content is None else content

    def fetch(self, oids: Iterable[str]) -> None:
        """In a partial clone, download those of the blobs that are absent, all at once."""
        if self._git.is_partial and (wanted := set(oids) - self._sizes.keys() - self.pending.keys()):
            options = ("--objects", "--no-object-names", "--ignore-missing", "--missing=allow-any", "--stdin")
            present = self._git.run("rev-list", *options, stdin=_one_a_line(wanted)).decode().split()
            self._download(wanted.difference(present))

    def fetch_trees(self, base: str, *tips: str) -> None:
        """In a clone without trees, download those of the base and of each commit since, all at once."""
        if self._git.is_partial:
            command = ("rev-list", "--objects", "--filter=blob:none", "--missing=print")
            selections = ("--no-walk", base), (*tips, f"^{base}")
            lines = (line for commits in selections for line in self._git.lines(*command, *commits, "--"))
            self._download({line[1:] for line in lines if line.startswith("?")})

    def _download(self, oids: Collection[str]) -> None:
        said = ""
        for remote in self._git.promisors if oids else ():
            done = self._git.call(*_FETCH, "--", remote, stdin=_one_a_line(oids))
            if not done.returncode:
                return
            said = done.stderr.decode(errors="replace").strip()
        if oids:
            raise RecuseError(f"{_UNFETCHED}: {said}", _RECONNECT)

    def preload(self, oids: Iterable[str]) -> None:
        """Get ready to read many blobs, without waiting for git after each one. Small ones are held first."""
        sizes = self.sizes(set(oids) - self._cached.keys() - self.pending.keys())
        chosen = []
        for oid in sorted(sizes, key=sizes.__getitem__):
            if sizes[oid] <= self._room:
                self._room -= sizes[oid]
                chosen.append(oid)
        if chosen:
            asked = _one_a_line(chosen)
            stream = io.BytesIO(self._git.run("cat-file", "--batch=x", "--buffer", stdin=asked, env=NO_FETCH))
            for oid in chosen:
                self._cached[oid] = stream.read(sizes[oid] + 3)[
                    2:-1
                ]  # between the header `x` and a line feed

    def read_all(self, oids: Collection[str]) -> dict[str, bytes | None]:
        self.preload(oids)
        return {oid: self.read(oid) for oid in oids}

    def release(self) -> None:
        """Forget what `preload` holds."""
        self._cached, self._room = {}, _CACHE_BYTES

    def size(self, oid: str) -> int | None:
        if oid in self.pending:
            return len(self.pending[oid])
        return self._sizes[oid] if oid in self._sizes else self._ask("info", oid).size

    def read_at(self, commit: str, path: str) -> bytes | None:
        oid = self.find(commit, path)
        return self.read(oid) if oid else None

    def find(self, commit: str, path: str) -> str | None:
        """The id of a commit's file, without reading its whole tree."""
        return None if "\n" in path or "\r" in path else self._ask("info", f"{commit}:{path}").oid

    def absent(self, oids: Iterable[str]) -> set[str]:
        stored = set(oids) - self.pending.keys()
        return stored - self.sizes(stored).keys()

    def sizes(self, oids: Iterable[str]) -> dict[str, int]:
        """The size of each stored blob, read with one process. Those that are absent are left out."""
        wanted = set(oids)
        if unknown := wanted - self._sizes.keys():
            self.fetch(unknown)
            asked = _one_a_line(unknown)
            done = self._git.call("cat-file", "--batch-check", "--buffer", stdin=asked, env=NO_FETCH)
            if done.returncode:
                return {oid: size for oid in wanted if (size := self.size(oid)) is not None}
            records = map(str.split, done.stdout.decode().splitlines())
            self._sizes |= {record[0]: int(record[2]) for record in records if len(record) == 3}
        return {oid: self._sizes[oid] for oid in wanted if oid in self._sizes}

    def add(self, content: bytes) -> str:
        oid = hashlib.new(self._hash_name, b"blob %d\0%b" % (len(content), content)).hexdigest()
        self.pending[oid] = content
        return oid

    def flush(self, oids: Iterable[str]) -> None:
        """Store those of the blobs that `add` made. Rejected candidates never reach the disk."""
        contents = [self.pending[oid] for oid in oids if oid in self.pending]
        if contents:
            stream = b"".join(b"blob\ndata %d\n%b\n" % (len(content), content) for content in contents)
            self._git.run("-c", "core.compression=1", "fast-import", "--quiet", "--depth=0", stdin=stream)

    def forget(self) -> None:
        """Drop the contents that `add` made, once no tree in use needs them."""
        self.pending = {}

    def close(self) -> None:
        if self._reader:
            self._reader.kill()  # it would never see its input end while a forked worker holds the pipe
            self._reader.communicate()
            self._reader = None

    def _ask(self, command: str, name: str) -> _Object:
        with self._lock:
            if self._owner != os.getpid():  # a forked copy must not share the pipes
                self._inherited, self._reader, self._owner = self._reader, None, os.getpid()
            reader = self._reader = self._reader or subprocess.Popen(
                ["git", "cat-file", "--batch-command"],
                cwd=self._git.cwd,
                env=self._git.env,  # git fetches a blob that no batch foresaw
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            assert reader.stdin
            assert reader.stdout
            reader.stdin.write(os.fsencode(f"{command} {name}\n"))
            reader.stdin.flush()
            header = reader.stdout.readline().split()
            if not header:
                self.close()
                if self._git.is_partial:
                    raise RecuseError(f"{_UNFETCHED}: {name}", _RECONNECT)
            if not header or not header[-1].isdigit():
                return _Object()
            oid, size = header[0].decode(), int(header[2])
            self._sizes[oid] = size
            if command == "info":
                return _Object(oid, size)
            content = reader.stdout.read(size)
            if not reader.stdout.read(1):
                self.close()
                raise RecuseError(f"Object {oid} is damaged.", "Run `git fsck`.")
            return _Object(oid, size, content)
