"""The text files of a repository, by entry."""

from collections import Counter
from functools import lru_cache

from recuse.core.entries import Entry
from recuse.git.repository import Repository
from recuse.syntax.document import Document, is_opaque, is_too_deep, split_lines
from recuse.syntax.languages import Language, language_of

SIZE_LIMIT = 16 * 2**20
"""The largest file, in bytes, that is read as text."""

_CACHED_DOCUMENTS = 48  # a syntax tree takes some thirty times the room of its text


class Library:
    """The most recent documents stay parsed."""

    def __init__(self, repo: Repository) -> None:
        self._blobs = repo.blobs
        self._document = lru_cache(_CACHED_DOCUMENTS)(self._load)
        self.line_counts = lru_cache(_CACHED_DOCUMENTS)(self._count_lines)

    def size(self, entry: Entry | None) -> int:
        """In bytes; 0 for anything but a file whose blob is there."""
        return (self._blobs.size(entry.oid) or 0) if entry and entry.is_file else 0

    def text(self, entry: Entry | None) -> bytes | None:
        """None for no entry, and for a link, a submodule, an absent blob, or one too large or not text."""
        if not entry or not entry.is_file or self.size(entry) > SIZE_LIMIT:
            return None
        content = self._blobs.read(entry.oid)
        return None if content is None or is_opaque(content) else content

    def stripped_lines(self, entry: Entry | None) -> list[bytes]:
        return [line.strip() for line in split_lines(self.text(entry) or b"")]

    def document(self, path: str, entry: Entry | None) -> Document | None:
        return self._document(entry, language_of(path))

    def _count_lines(self, entry: Entry | None) -> Counter[bytes]:
        """Without indentation. A file that is not text is one line: its object id."""
        text = self.text(entry)
        if text is None:
            return Counter([entry.oid.encode()] if entry else [])
        return Counter(map(bytes.strip, text.split(b"\n")))

    def _load(self, entry: Entry | None, language: Language) -> Document | None:
        text = self.text(entry)
        return None if text is None or (language.grammar and is_too_deep(text)) else Document(text, language)
