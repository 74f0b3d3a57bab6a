"""The text files of a repository, by entry."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from recuse.core.tree_entry import Entry
from recuse.git.repository import Repository
from recuse.syntax import limits
from recuse.syntax.diff import differing_parts
from recuse.syntax.document import Document, is_opaque, shared, split_lines
from recuse.syntax.language import Language, query
from recuse.syntax.languages import TEXT, is_ambiguous, language_of

_FEW_SEARCHES = 100  # in one file, which take about as long as counting its lines
_MANY_FILES = 24
_MANY_BYTES = 150_000
_CACHED_DOCUMENTS = 48  # a syntax tree takes some thirty times the room of its text


class DocumentCache:
    """Reads and parses files. The most recent ones stay parsed.

    `versions` gives the entries that decide the language of a file whose name leaves it open.
    """

    def __init__(self, repo: Repository, versions: Callable[[str], list[Entry]] = lambda path: []) -> None:
        self._blobs = repo.blobs
        self._versions = lru_cache(None)(lambda path: tuple(versions(path)))
        self._language = lru_cache(None)(self._read_language)
        self._document = lru_cache(_CACHED_DOCUMENTS)(self._load)
        self.line_counts = lru_cache(_CACHED_DOCUMENTS)(self._count_lines)
        self._is_text: dict[str, bool] = {}  # by object id
        self._searches: Counter[Entry | None] = Counter()

    def size(self, entry: Entry | None) -> int:
        """The size in bytes; 0 for anything but a file whose blob is there."""
        return (self._blobs.size(entry.oid) or 0) if entry and entry.is_file else 0

    def are_heavy(self, entries: Sequence[Entry | None]) -> bool:
        """Whether workers would save more on these files than they cost."""
        return len(entries) >= _MANY_FILES or (
            len(entries) > 1 and sum(map(self.size, entries)) >= _MANY_BYTES
        )

    def language(self, path: str, *entries: Entry | None) -> Language:
        """The one language in which every version of the file is read. The entries count if it has no others."""
        return (
            self._language(path, self._versions(path) or entries) if is_ambiguous(path) else language_of(path)
        )

    def _read_language(self, path: str, entries: tuple[Entry | None, ...]) -> Language:
        return language_of(path, *filter(None, map(self.text, entries)))

    def prepare(self, paths: Iterable[str]) -> None:
        """Compile the queries for these files, so that each worker need not."""
        for language in set(map(self.language, paths)):
            if language.grammar:
                query(language, language.query)

    def text(self, entry: Entry | None) -> bytes | None:
        """The content. None for no entry, a link, a submodule, an absent blob, or one past a limit or not text."""
        if not entry or not entry.is_file or self.size(entry) > limits.SIZE:
            return None
        content = self._blobs.read(entry.oid)
        if content is not None and entry.oid not in self._is_text:
            self._is_text[entry.oid] = not (is_opaque(content) or limits.excess(content, TEXT))
        return content if self._is_text.get(entry.oid) else None

    def excess(self, path: str, *entries: Entry | None) -> str:
        """The limit that any of these versions of a file is past, in words."""
        for oid in (entry.oid for entry in entries if entry and entry.is_file):
            if reason := limits.too_large(self._blobs.size(oid) or 0):
                return reason
            content = self._blobs.read(oid) or b""
            if not is_opaque(content) and (reason := limits.excess(content, self.language(path, *entries))):
                return reason
        return ""

    def stripped_lines(self, entry: Entry | None) -> list[bytes]:
        return [line.strip() for line in split_lines(self.text(entry) or b"")]

    def document(self, path: str, entry: Entry | None) -> Document | None:
        return self._document(entry, self.language(path, entry))

    def copies(self, entry: Entry | None, line: bytes) -> int:
        """How often the file has the line. For a few lines, a search is quicker than `line_counts`."""
        self._searches[entry] += 1
        text = self.text(entry) if self._searches[entry] <= _FEW_SEARCHES else None
        if text is None:
            return self.line_counts(entry)[line]
        count = end = 0
        while (at := text.find(line, end)) >= 0:
            start, end = text.rfind(b"\n", 0, at) + 1, text.find(b"\n", at) + 1 or len(text)
            count += text[start:end].strip() == line
        return count

    def differing_lines(self, old: Entry | None, new: Entry | None) -> Iterable[Counter[bytes]]:
        """The `line_counts` of both, less some of what they share."""
        before, after = self.text(old), self.text(new)
        if before is None or after is None:
            return map(self.line_counts, (old, new))
        pairs = list(differing_parts(before, after))
        return (_counts(b"".join(pair[n] for pair in pairs)) for n in (0, 1))

    def _count_lines(self, entry: Entry | None) -> Counter[bytes]:
        """Each line without its indentation, counted. A file that is not text is one line: its object id."""
        text = self.text(entry)
        if text is None:
            return Counter([entry.oid.encode()] if entry else [])
        return _counts(text)

    def _load(self, entry: Entry | None, language: Language) -> Document | None:
        text = self.text(entry)
        return None if text is None or (document := shared(text, language)).past_limit else document


def _counts(text: bytes) -> Counter[bytes]:
    return Counter(map(bytes.strip, text.split(b"\n")))
