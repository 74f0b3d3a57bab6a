"""The four texts of one file, and their account."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from recuse.core.sides import Side, Versions
from recuse.ledger.account import Account
from recuse.ledger.chunks import Chunk, chunks
from recuse.ledger.compare import build_account
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergedFile
from recuse.syntax.document import Document, shared
from recuse.syntax.markers import ANY_LINE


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
                else Document(b"", inputs.documents.language(file.path, file.result))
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
        found = list(ANY_LINE.finditer(result.text)) if _may_hold_markers(result.text) else []
        extra = Counter(match[0].rstrip() for match in found)
        if extra:
            extra -= Counter(line.rstrip() for side in Side for line in ANY_LINE.findall(versions[side].text))
        if not extra:
            return cls(versions, result, [])
        blanked = ANY_LINE.sub(lambda match: b"" if match[0].rstrip() in extra else match[0], result.text)
        lines = [result.line_at(match.start()) for match in found if match[0].rstrip() in extra]
        return cls(versions, shared(blanked, result.language), lines)

    def account(self, inputs: MergeInputs, path: str, window: Chunk | None = None) -> Account:
        """Of the whole text, or of one window onto code that was moved."""
        parts = [window] if window else chunks(self.versions, self.result)
        return build_account(
            path, self.versions, self.result, parts, inputs.rewrites, is_moved=window is not None
        )


@lru_cache(4)  # a file is asked about once for each of its edits
def _may_hold_markers(text: bytes) -> bool:
    return any(sign * 7 in text for sign in (b"<", b"=", b">", b"|"))
