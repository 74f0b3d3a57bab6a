"""Which of the edits that a merge lost are in effect again."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from io import BytesIO
from itertools import accumulate

from recuse.core.findings import Finding
from recuse.core.object_cache import Table
from recuse.core.tree_entry import REGULAR, Entry
from recuse.git.blobs import NO_FETCH
from recuse.git.repository import Repository
from recuse.git.trees import Tree, renames
from recuse.merging.documents import DocumentCache
from recuse.merging.moves import is_distinctive
from recuse.syntax.tokens import words
from recuse.workflows.patches.fork_history import FileVersion
from recuse.workflows.patches.line_edits import DELETED
from recuse.workflows.patches.ownership import Fate, Ownership

_PATTERNS = 20  # git tries each on every line, so with more it is quicker to have it print all lines


class Mending:
    """An edit counts as back only in the entity from which it was lost. Where that is unsure, it is still lost."""

    def __init__(
        self, repo: Repository, tip: str, ownership: Ownership, documents: DocumentCache, cache: Table
    ) -> None:
        self._repo, self._ownership, self._documents, self._cache = repo, ownership, documents, cache
        self._tree = Tree.load(repo, tip)
        self._renamed_since = lru_cache(None)(self._read_renames)
        self._lines_of = lru_cache(4096)(self._read_lines)
        self._by_entity = lru_cache(64)(self._read_entities)
        self._present: set[bytes] = set()

    def prepare(self, edits: Iterable[bytes]) -> None:
        """Look for all the lines that should be gone, anywhere in today's files, with one search."""
        lines = {edit[1:] for edit in edits if edit.startswith(b"-") and is_distinctive(edit[1:])}
        if lines:
            self._repo.blobs.fetch(entry.oid for entry in self._tree.values() if entry.is_file)
            command = ("grep", "-hIF", "--no-color", "--no-line-number", "--no-column", "-f", "-")
            asked, env = b"".join(line + b"\n" for line in lines), {**NO_FETCH, "LC_ALL": "C"}
            if len(lines) > _PATTERNS:
                command = (*command[:-2], "-e", "")
            found = self._repo.call(*command, self._tree.write(), "--", stdin=asked, env=env).stdout
            self._present = lines.intersection(map(bytes.strip, BytesIO(found)))

    def fate(self, lost_in: FileVersion, edit: bytes, finding: Finding) -> Fate:
        """REPLACED if a later commit of the fork made the edit again, UPSTREAMED if upstream did, and else LOST."""
        path = finding.file
        then = lost_in.pair.own if path == lost_in.path else self._entry(lost_in.commit, path)
        for version in self._ownership.made_again(edit, lost_in):
            is_same_file = path in (version.path, version.origin) or not self._entry(version.commit, path)
            if is_same_file and self._has_gained(edit, finding, then, version.pair.own):
                return Fate.REPLACED
        now = self._tree.get(path)
        if edit.startswith(b"-") and (
            not now or edit[1:] in self._present or self._has_like(edit, finding, now)
        ):
            return Fate.LOST  # the code may only have moved, or been reworded
        if edit == DELETED and not now and path in self._renamed_since(lost_in.commit):
            return Fate.LOST
        return Fate.UPSTREAMED if self._has_gained(edit, finding, then, now) else Fate.LOST

    def _has_gained(self, edit: bytes, finding: Finding, then: Entry | None, now: Entry | None) -> bool:
        if edit.startswith(b"!"):
            marks = (b"!" + now.oid.encode(), b"!mode " + now.mode.encode()) if now else (DELETED,)
            return edit in marks
        gain = self._lines(finding, now)[edit[1:]] - self._lines(finding, then)[edit[1:]]
        return gain > 0 if edit.startswith(b"+") else gain < 0

    def _has_like(self, edit: bytes, finding: Finding, entry: Entry) -> bool:
        own = words([edit[1:]])
        return any(
            2 * len(own & (other := words([line]))) >= len(own | other)
            for line in self._lines(finding, entry)
        )

    def _lines(self, finding: Finding, entry: Entry | None) -> Counter[bytes]:
        """The lines of the finding's entity in one version of its file."""
        return self._lines_of(finding.file, finding.entity, entry)

    def _read_lines(self, path: str, entity: str, entry: Entry | None) -> Counter[bytes]:
        key = "entity", path, entity, entry
        if (lines := self._cache.find(key, dict[bytes, int])) is None:
            found = self._by_entity(path, entry)[entity] if entity else self._documents.line_counts(entry)
            self._cache.put(key, lines := dict(found))
        return Counter(lines)

    def _read_entities(self, path: str, entry: Entry | None) -> dict[str, Counter[bytes]]:
        """The lines of each entity, those of its members included."""
        found: dict[str, Counter[bytes]] = defaultdict(Counter)
        if document := self._documents.document(path, entry):
            for number, line in enumerate(document.lines):
                for name in accumulate(document.entity_name(number).split("."), "{}.{}".format):
                    found[name][line.strip()] += 1
        return found

    def _read_renames(self, commit: str) -> dict[str, str]:
        return renames(self._tree.relative(commit), self._tree)

    def _entry(self, commit: str, path: str) -> Entry | None:
        return Entry(REGULAR, oid) if (oid := self._repo.blobs.find(commit, path)) else None
