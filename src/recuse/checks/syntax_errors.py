"""Syntax errors that neither parent had."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.sides import Versions
from recuse.merging.result import MergedFile, MergeResult
from recuse.syntax.diff import diff_stripped, touching
from recuse.syntax.document import Document
from recuse.syntax.errors import strict_error, tree_errors, unclosed
from recuse.syntax.language import ParseError


class NewSyntaxError(NamedTuple):
    line: int  # of the result, from 0
    message: str
    certain: bool


def new_syntax_error(versions: Versions[Document | None], result: Document) -> NewSyntaxError | None:
    """The first error that only the result has. The parents are parsed only if it has any."""
    parents = [parent for parent in (versions.ours, versions.theirs) if parent]
    if not parents:
        return None
    if result.language.strict_parser:
        if not (error := strict_error(result)):
            return None
        if not any(map(strict_error, parents)):
            return NewSyntaxError(min(error.line, max(len(result.lines) - 1, 0)), error.message, certain=True)
    if not result.has_errors and not result.language.bracketed:
        return None
    is_sound = result.language.bracketed and not result.is_misread  # but for a token that was supplied
    error = None if is_sound else _new_tree_error(parents, result)
    is_paired = result.language.bracketed or not result.language.partial_grammar
    if is_paired and (bracket := _new_imbalance(versions, parents, result)):
        line = error.line if error else max(len(result.lines) - 1, 0)
        return NewSyntaxError(line, bracket, certain=result.has_errors)
    return NewSyntaxError(*error, certain=_is_trusted(parents, result)) if error else None


def _is_trusted(parents: list[Document], result: Document) -> bool:
    """Whether the parser is known to understand this code. A line of neither parent may be beyond it."""
    if any(parent.has_errors for parent in parents):
        return False
    known = {line for parent in parents for line in parent.lines}
    return not (result.language.macros or result.language.partial_grammar) or known.issuperset(result.lines)


def _new_tree_error(parents: list[Document], result: Document) -> ParseError | None:
    """The first error of the tree that no parent has.

    Recovery from an old error can cause others anywhere after it, so their number must also grow.
    """
    errors = list(tree_errors(result))
    if not errors:
        return None
    old = [_text_of(parent, error.line) for parent in parents for error in tree_errors(parent)]
    known = set(old)
    new = [error for error in errors if _text_of(result, error.line) not in known]
    return new[0] if new and len(errors) > len(old) / len(parents) else None


def _new_imbalance(versions: Versions[Document | None], parents: list[Document], result: Document) -> str:
    """Words for a bracket that is newly unpaired. Branches of `#if` may leave some so in a parent too."""
    for bracket, count in unclosed(result).items():
        if not count:
            continue
        expected = [unclosed(parent)[bracket] for parent in parents]
        if versions.base and len(parents) == 2:
            expected.append(sum(expected) - unclosed(versions.base)[bracket])
        if count not in expected:
            return f"a `{bracket}` is {'never closed' if count > expected[-1] else 'closed twice'}"
    return ""


def _text_of(document: Document, line: int) -> bytes:
    return b"".join(document.lines[line : line + 1]).strip()


def check(
    merge: MergeResult, file: MergedFile, trusts: Callable[[Document, int], bool] = lambda *_: True
) -> Iterator[Finding]:
    """`trusts` says whether the parser is to be believed about a line."""
    result = merge.document(merge.result, file.path)
    if result and result.excess:
        yield Finding(
            id=fingerprint("unchecked", file.path, result.text),
            rule="unchecked",
            title=f"This file cannot be checked: {result.excess}.",
            severity=Severity.HIGH,
            file=file.path,
        )
    elif result and (error := new_syntax_error(merge.versions(file), result)):
        is_certain = error.certain and trusts(result, error.line)
        around = result.lines[max(error.line - 2, 0) : error.line + 3]
        yield Finding(
            id=fingerprint("syntax", file.path, _text_of(result, error.line)),
            rule="syntax",
            title=f"The result {'has' if is_certain else 'may have'} a syntax error: {error.message}.",
            severity=Severity.HIGH if is_certain else Severity.MEDIUM,
            file=file.path,
            line=error.line + 1,
            entity=result.entity_name(error.line),
            evidence=quote(around),
            proof=f"{merge.earlier} this error.",
            commits=merge.blame(file, around + _removed_near(merge.versions(file).base, result, error.line)),
        )


def _removed_near(base: Document | None, result: Document, line: int) -> list[bytes]:
    """The base's lines that the result lacks around one of its own."""
    old, near = base.lines if base else [], range(line - 2, line + 3)
    hunks = diff_stripped(old, result.lines)
    return [old[at] for hunk in hunks if touching(hunk.new, near) for at in hunk.old]
