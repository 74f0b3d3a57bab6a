"""Say what could not be looked at."""

from collections.abc import Iterator

from recuse.core.report import Unchecked
from recuse.merging.result import MergedFile, MergeResult
from recuse.syntax import limits
from recuse.syntax.errors import MISREAD
from recuse.syntax.file_kinds import is_prose
from recuse.syntax.flat_entries import listings_of
from recuse.syntax.language import Language
from recuse.syntax.languages import language_of, source_of


def absent_blobs(merge: MergeResult) -> Iterator[Unchecked]:
    """The copied files that cannot be read. The ledger knows them by object id, but no other check can."""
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
    """The changed files whose language does not provide for every check. The ledger reads any text.

    Source that only one side changed counts too, since the other side's code may use its names.
    """
    for file in merge.files:
        language = merge.inputs.documents.language(file.path, file.result)
        reason = (
            _around_script(merge, file, language) or left_out_for(language) or _misread(merge, file, language)
        )
        if not reason or not file.result or not file.result.is_file or listings_of(file.path):
            continue
        if file.is_copied:
            is_code = language.program or (language is language_of(file.path) and bool(source_of(file.path)))
        else:
            is_code = not is_prose(file.path) and merge.inputs.documents.text(file.result) is not None
        if is_code:
            yield Unchecked(reason, file.path)


def _around_script(merge: MergeResult, file: MergedFile, language: Language) -> str:
    """What cannot be checked in a file with no parser, if the names in its script can."""
    if language.grammar or not language.script or not file.result:
        return ""
    text = merge.inputs.documents.text(file.result)
    return "syntax, and names outside the script" if text and language.script(text) else ""


def _misread(merge: MergeResult, file: MergedFile, language: Language) -> str:
    """What cannot be checked in a file that both sides changed, if its grammar fails on it."""
    if file.is_copied or merge.is_open(file) or not language.partial_grammar:
        return ""
    document = merge.document(merge.result, file.path)
    return f"names, since {MISREAD}" if document and document.is_misread else ""


def left_out_for(language: Language) -> str:
    """What cannot be checked in the language, in words; empty if its file provides for everything."""
    if language.reader and language.strict_parser:
        return "names, in languages with no rules for them"
    if not language.grammar:
        return "names and syntax, in languages with no parser"
    gaps = {"names": language.program and not language.scopes, "duplicates": not language.forms}
    lacking = " and ".join(check for check, is_gap in gaps.items() if is_gap)
    return f"{lacking}, in languages with no rules for them" if lacking else ""
