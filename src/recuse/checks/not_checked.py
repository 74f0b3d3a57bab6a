"""Say what could not be looked at."""

from collections.abc import Iterator
from posixpath import basename

from recuse.core.report import Unchecked
from recuse.merge.result import MergeResult
from recuse.syntax import limits
from recuse.syntax.languages import language_of
from recuse.syntax.listings import listing_of
from recuse.syntax.paths import is_prose


def absent_blobs(merge: MergeResult) -> Iterator[Unchecked]:
    """The ledger knows these files by object id, but no other check can read them."""
    copied = {
        file.path: file.result.oid
        for file in merge.files
        if file.is_copied and file.result and file.result.is_file
    }
    blobs = merge.inputs.repo.blobs
    absent = blobs.absent(copied.values())
    for path, oid in copied.items():
        if oid in absent:
            yield Unchecked("content is absent from this clone", path)
        elif (reason := limits.too_large(blobs.size(oid) or 0)) and language_of(path).grammar:
            yield Unchecked(f"names, since {reason}", path)


def unparsed(merge: MergeResult) -> Iterator[Unchecked]:
    """The ledger reads any text, but names, calls and keys are checked only where there is a parser."""
    for file in merge.files:
        name = basename(file.path)
        if file.is_copied or language_of(name).grammar or listing_of(file.path):
            continue
        if not is_prose(name) and merge.inputs.documents.text(file.result) is not None:
            yield Unchecked("names and syntax, in languages with no parser", file.path)
