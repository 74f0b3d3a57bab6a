"""Turn the account of a text into findings."""

from collections.abc import Iterable, Iterator

from recuse.checks.ledger.account import Item, Surplus
from recuse.checks.ledger.kinds import kind_of
from recuse.checks.ledger.texts import Texts
from recuse.checks.scene import File, Sides
from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.syntax.document import Document


def lost(sides: Sides, file: File, texts: Texts, item: Item) -> Finding:
    side, own, base = item.side, texts.versions[item.side], texts.versions.base
    missing, back = _pick(own, item.missing), _pick(base, item.back)
    commits = sides[side].blame([file.paths[side], file.paths.base], missing or back)
    if missing:
        kind = kind_of(file.path, own, item.missing)
        origin = f" from {commits[0]}" if commits else ""
        rule, title = "lost", f"{side.whose.capitalize()} {kind}{origin} is not in the result."
        entity = own.entity_name(min(item.missing))
    else:
        origin = f" in {commits[0]}" if commits else ""
        rule, title = "resurrected", f"Code that {side.whose} side deleted{origin} is back."
        entity = base.entity_name(min(item.back))
    return Finding(
        id=fingerprint(
            rule, file.path, side, entity, *map(bytes.strip, back), "", *map(bytes.strip, missing)
        ),
        rule=rule,
        title=title,
        severity=Severity.HIGH,
        file=file.path,
        line=_line(texts.result, item.chunk.result),
        entity=entity,
        evidence=quote(back, "- ") + quote(missing, "+ "),
        proof=item.remark or _what_stands_there(texts, item),
        commits=commits,
        side=side,
        risk=len(missing) + len(back),
        lines=tuple(missing + back),
    )


def _what_stands_there(texts: Texts, item: Item) -> str:
    def squeezed(document: Document, lines: range) -> list[bytes]:
        return b"".join(_pick(document, lines)).split()

    has, other = squeezed(texts.result, item.chunk.result), item.side.other
    if has == squeezed(texts.versions.base, item.chunk.lines.base):
        return "The result has the text of the merge base here."
    if has == squeezed(texts.versions[other], item.chunk.lines[other]):
        return f"The result has {other.whose} version here."
    return "The result has other text here."


def surplus_findings(file: File, texts: Texts, surplus: Surplus) -> Iterator[Finding]:
    result = texts.result
    dropped, foreign = _pick(texts.versions.base, surplus.dropped), _pick(result, surplus.foreign)

    def finding(
        rule: str, severity: Severity, title: str, line: int, entity: str, evidence: str, lines: list[bytes]
    ) -> Finding:
        return Finding(
            id=fingerprint(rule, file.path, entity, *map(bytes.strip, lines)),
            rule=rule,
            title=title,
            severity=severity,
            file=file.path,
            line=line,
            entity=entity,
            evidence=evidence,
            proof=_PROOFS[rule],
            risk=len(lines),
            lines=tuple(lines),
        )

    evidence = quote(dropped, "- ") + quote(foreign, "+ ")
    if dropped and not (foreign and surplus.is_replaced):
        entity = texts.versions.base.entity_name(min(surplus.dropped))
        line = _line(result, surplus.chunk.result)
        yield finding(
            "elided",
            Severity.HIGH,
            "Code that both sides have is gone.",
            line,
            entity,
            evidence,
            dropped + foreign,
        )
    elif foreign:
        first = min(surplus.foreign)
        title = "This code comes from neither side."
        yield finding(
            "foreign",
            Severity.MEDIUM,
            title,
            first + 1,
            result.entity_name(first),
            evidence,
            dropped + foreign,
        )
    if surplus.doubled:
        numbers = {line for pair in surplus.doubled for line in pair}
        lines, first = _pick(result, numbers), min(numbers)
        title = "Both sides' versions of one statement were kept."
        yield finding(
            "doubled", Severity.HIGH, title, first + 1, result.entity_name(first), quote(lines), lines
        )


_PROOFS = {
    "elided": "Neither side removed it.",
    "foreign": "Whoever made the merge wrote it, or put it here.",
    "doubled": "Each side changed the same line of the merge base, and the result has it twice.",
}


def markers(file: File, marked: Document, lines: list[int]) -> Finding:
    return Finding(
        id=fingerprint("markers", file.path, *_pick(marked, range(lines[0], lines[-1] + 1))),
        rule="markers",
        title="Conflict markers are in the result.",
        severity=Severity.CRITICAL,
        file=file.path,
        line=lines[0] + 1,
        evidence=quote(marked.lines[lines[0] : lines[-1] + 1]),
        proof="Neither side has these lines.",
    )


def _pick(document: Document, lines: Iterable[int]) -> list[bytes]:
    return [document.lines[line] for line in sorted(lines)]


def _line(result: Document, lines: range) -> int:
    """Counted from 1: the first of the lines that is not blank, or where they would be."""
    first = next((line for line in lines if not result.lines[line].isspace()), lines.start)
    return max(min(first + 1, len(result.lines)), 1)
