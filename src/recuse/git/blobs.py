"""Read and write file contents by object id."""

from __future__ import annotations

import hashlib
import io
import subprocess
import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING

from recuse.core.errors import RecuseError

if TYPE_CHECKING:
    from recuse.git.repository import Repository

NO_FETCH = {"GIT_NO_LAZY_FETCH": "1"}
"""In a partial clone, reading must not start one download for each file."""


class Blobs:
    """One `git cat-file` serves every read. New contents stay in memory until `flush`."""

    def __init__(self, repo: Repository, hash_name: str) -> None:
        self._repo = repo
        self._hash_name = hash_name
        self._reader: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._pending: dict[str, bytes] = {}
        self._sizes: dict[str, int] = {}  # each saves a question

    def read(self, oid: str) -> bytes | None:
        """None when the repository lacks the blob."""
        return self._pending[oid] if oid in self._pending else self._ask("contents", oid)[1]

    def read_all(self, oids: Iterable[str]) -> dict[str, bytes | None]:
        """`read` for many blobs, without waiting for git after each one."""
        contents = {oid: self._pending.get(oid) for oid in oids}
        asked = "".join(f"{oid}\n" for oid, content in contents.items() if content is None).encode()
        done = self._repo.call("cat-file", "--batch", "--buffer", stdin=asked, env=NO_FETCH)
        if done.returncode:
            return {oid: self.read(oid) for oid in contents}
        stream = io.BytesIO(done.stdout)
        while header := stream.readline().split():
            if len(header) == 3:
                contents[header[0].decode()] = stream.read(int(header[2]))
                stream.read(1)
        return contents

    def size(self, oid: str) -> int | None:
        if oid in self._pending:
            return len(self._pending[oid])
        return self._sizes[oid] if oid in self._sizes else self._ask("info", oid)[0]

    def absent(self, oids: Iterable[str]) -> set[str]:
        stored = set(oids) - self._pending.keys()
        return stored - self.sizes(stored).keys()

    def sizes(self, oids: Iterable[str]) -> dict[str, int]:
        """Of stored blobs, with one process for all. Those that are absent are left out."""
        wanted = set(oids)
        asked = "".join(f"{oid}\n" for oid in wanted).encode()
        done = self._repo.call("cat-file", "--batch-check", "--buffer", stdin=asked, env=NO_FETCH)
        if done.returncode:
            return {oid: size for oid in wanted if (size := self.size(oid)) is not None}
        records = map(str.split, done.stdout.decode().splitlines())
        found = {record[0]: int(record[2]) for record in records if len(record) == 3}
        self._sizes |= found
        return found

    def add(self, content: bytes) -> str:
        oid = hashlib.new(self._hash_name, b"blob %d\0%b" % (len(content), content)).hexdigest()
        self._pending[oid] = content
        return oid

    def flush(self, oids: Iterable[str]) -> None:
        """Store those of the blobs that `add` made. Rejected candidates never reach the disk."""
        contents = [self._pending[oid] for oid in oids if oid in self._pending]
        if contents:
            stream = b"".join(b"blob\ndata %d\n%b\n" % (len(content), content) for content in contents)
            self._repo.run("fast-import", "--quiet", stdin=stream)

    def close(self) -> None:
        if self._reader:
            self._reader.communicate()
            self._reader = None

    def _ask(self, command: str, oid: str) -> tuple[int | None, bytes | None]:
        with self._lock:
            reader = self._reader = self._reader or subprocess.Popen(
                ["git", "cat-file", "--batch-command"],
                cwd=self._repo.cwd,
                env=self._repo.env | NO_FETCH,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            assert reader.stdin
            assert reader.stdout
            reader.stdin.write(f"{command} {oid}\n".encode())
            reader.stdin.flush()
            header = reader.stdout.readline().split()
            if not header:  # some versions of git stop at a blob that they may not fetch
                self.close()
            if len(header) < 3:
                return None, None
            size = self._sizes[oid] = int(header[2])
            if command == "info":
                return size, None
            content = reader.stdout.read(size)
            if not reader.stdout.read(1):
                self.close()
                raise RecuseError(f"Object {oid} is damaged.", "Run `git fsck`.")
            return size, content
