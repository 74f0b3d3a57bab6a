"""The four texts of one file, and their account."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from recuse.core.sides import Side, Versions
from recuse.ledger.account import Account
from recuse.ledger.books import account
from recuse.ledger.chunks import Chunk, chunks
from recuse.ledger.claims import Respell
from recuse.merging.inputs import MergeInputs
from recuse.merging.renames import Renames
from recuse.merging.result import MergedFile
from recuse.syntax.document import Document
from recuse.syntax.languages import language_of
from recuse.syntax.tokens import COMMENT, FIRST, JOINED, STRING

_MARKER = re.compile(rb"^(?:<{7,}|>{7,}|\|{7,})(?: .*)?\r?$|^={7}\r?$", re.MULTILINE)


@dataclass(frozen=True)
class Texts:
    """A version that lacks the file is an empty text."""

    versions: Versions[Document]
    result: Document  # without conflict markers
    markers: list[int]  # the lines that had them

    @classmethod
    def of(cls, inputs: MergeInputs, file: MergedFile) -> "Texts | None":
        """None where some version cannot be read as text."""
        documents = []
        for entry in (*file.entries, file.result):
            document = (
                inputs.documents.document(file.path, entry)
                if entry
                else Document(b"", language_of(file.path))
            )
            if document is None:
                return None
            documents.append(document)
        base, ours, theirs, result = documents
        return cls.without_markers(Versions(base, ours, theirs), result)

    @classmethod
    def again(cls, inputs: MergeInputs, file: MergedFile) -> "Texts":
        """Of a file that has an account, and so can be read."""
        texts = cls.of(inputs, file)
        assert texts
        return texts

    @classmethod
    def without_markers(cls, versions: Versions[Document], result: Document) -> "Texts":
        """A line that looks like a marker is one if the sides together have fewer such lines."""
        found = list(_MARKER.finditer(result.text)) if _may_hold_markers(result.text) else []
        extra = Counter(match[0].rstrip() for match in found)
        if extra:
            extra -= Counter(line.rstrip() for side in Side for line in _MARKER.findall(versions[side].text))
        if not extra:
            return cls(versions, result, [])
        blanked = _MARKER.sub(lambda match: b"" if match[0].rstrip() in extra else match[0], result.text)
        lines = [result.line_at(match.start()) for match in found if match[0].rstrip() in extra]
        return cls(versions, Document(blanked, result.language), lines)

    def account(self, inputs: MergeInputs, window: Chunk | None = None) -> Account:
        """Of the whole text, or of one window onto code that was moved."""
        parts = [window] if window else chunks(self.versions, self.result)
        return account(self.versions, self.result, parts, respellings(inputs), placed=window is None)


@lru_cache(4)  # a file is asked about once for each of its edits
def _may_hold_markers(text: bytes) -> bool:
    return any(sign * 7 in text for sign in (b"<", b"=", b">", b"|"))


def respellings(inputs: MergeInputs) -> dict[Side, Respell]:
    return {side: _respelling(inputs.renames[side]) for side in Side}


def _respelling(renames: Renames) -> Respell:
    def respell(text: bytes) -> bytes:
        mark = text[:1] if text.startswith((COMMENT, STRING, JOINED, FIRST)) else b""
        return mark + renames.apply(text[len(mark) :])

    return respell
