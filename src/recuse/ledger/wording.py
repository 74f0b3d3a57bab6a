"""Turn the account of a text into findings."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.phrases import clipped
from recuse.core.report import Outcome
from recuse.core.sides import Side
from recuse.ledger.account import ChunkEdit, Repeat, Surplus
from recuse.ledger.chunks import Chunk
from recuse.ledger.line_kinds import kind_of, noun_for
from recuse.ledger.texts import Texts
from recuse.merging.align import Link, Substitution
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergedFile
from recuse.syntax.diff import diff, diff_stripped, matches
from recuse.syntax.document import Document
from recuse.syntax.order import is_import
from recuse.syntax.token_runs import TokenRun
from recuse.syntax.tokens import MARKS, STRING, has_word, words

_GAP = re.compile(rb"(?<=\w)\0\0(?=\w)|(?<=,)\0\0")
_SHOWN = 6  # lines of the result in a proof
_SURPLUSES = {
    "elided": (Severity.HIGH, "Code that both sides have is gone.", "Neither side removed it."),
    "foreign": (
        Severity.MEDIUM,
        "This code comes from neither side.",
        "Whoever made the merge wrote it, or put it here.",
    ),
    "doubled": (
        Severity.HIGH,
        "Both sides' versions of one statement were kept.",
        "Each side changed the same line of the merge base, and the result has it twice.",
    ),
}
"""By rule: severity, title and proof."""


def has_same_text(texts: Texts, chunk: Chunk, side: Side | None) -> bool:
    """Whether the result has one side's text in the chunk, or else the base's."""
    document, lines = (
        (texts.versions[side], chunk.lines[side]) if side else (texts.versions.base, chunk.lines.base)
    )
    return b"".join(_pick(texts.result, chunk.result)).split() == b"".join(_pick(document, lines)).split()


def reworded(loss: Finding, texts: Texts, item: ChunkEdit) -> Finding:
    """The finding for lines that are there in other words. Its id changes with those words."""
    links = list(dict.fromkeys(item.rewordings[line] for line in sorted(item.missing)))
    now = _pick(texts.result, (line for link in links for line in link.new))
    origin = f" from {loss.commits[0]}" if loss.commits else ""
    changes = list(dict.fromkeys(_in_words(change) for link in links for change in link.changes))
    return replace(
        loss,
        id=fingerprint(loss.id, *map(bytes.strip, now)),
        title=f"{item.side.whose.capitalize()} edit{origin} is reworded in the result.",
        line=links[0].new[0] + 1,
        evidence=quote(loss.lines, "- ") + quote(now, "+ "),
        contrast=quote(
            line for link in links for line in _token_diff(texts.versions[item.side], texts.result, link)
        ),
        proof=f"The result {', and '.join(changes[:_SHOWN])}{', and more' * (len(changes) > _SHOWN)}.",
        labels=(Outcome.REWORDED,),
    )


def _token_diff(own: Document, result: Document, link: Link) -> list[bytes]:
    """The result's lines, with `[-the side's tokens-]{+its own+}` where they differ."""
    old, new = TokenRun(own, link.old), TokenRun(result, link.new)
    pieces, at = [], new.tokens[0].start
    for hunk in diff(old.texts, new.texts):
        gone, added = old.tokens[hunk.old.start : hunk.old.stop], new.tokens[hunk.new.start : hunk.new.stop]
        start = added[0].start if added else new.tokens[hunk.new.start - 1].end if hunk.new.start else at
        pieces.append(result.text[at:start])
        pieces.append(b"[-%b-]" % own.text[gone[0].start : gone[-1].end] if gone else b"")
        pieces.append(b"{+%b+}" % result.text[start : added[-1].end] if added else b"")
        at = added[-1].end if added else start
    return b"".join([*pieces, result.text[at : new.tokens[-1].end]]).split(b"\n")


def _in_words(change: Substitution) -> str:
    old, new = (f"`{clipped(_joined(texts), 80)}`" for texts in change[:2])
    if old == new:
        return f"has {new} in another kind of place"
    if change.old and change.new:
        return f"has {new} for {old}"
    return f"lacks {old}" if change.old else f"adds {new}" if change.new else "is spaced otherwise"


def _joined(texts: Iterable[bytes]) -> str:
    """Tokens as code, with a space only between words and after a comma."""
    spaced = (text[1:] if text.startswith(STRING) else b"\0%b\0" % text.lstrip(MARKS) for text in texts)
    return _GAP.sub(b" ", b"".join(spaced)).replace(b"\0", b"").decode(errors="replace")


def loss_id(file: MergedFile, texts: Texts, item: ChunkEdit) -> str:
    """The id of a finding on these lines. Stored decisions name it, so its recipe must never change."""
    own, base = texts.versions[item.side], texts.versions.base
    entity = own.entity_name(min(item.missing)) if item.missing else base.entity_name(min(item.back))
    back, missing = (map(bytes.strip, _pick(*it)) for it in ((base, item.back), (own, item.missing)))
    return fingerprint(
        "lost" if item.missing else "resurrected", file.path, item.side, entity, *back, "", *missing
    )


def lost(inputs: MergeInputs, file: MergedFile, texts: Texts, item: ChunkEdit) -> Finding:
    side, own, base = item.side, texts.versions[item.side], texts.versions.base
    missing, back, id = _pick(own, item.missing), _pick(base, item.back), loss_id(file, texts, item)
    commits = inputs[side].blame([file.paths[side], file.paths.base], missing or back)
    if missing:
        kind = kind_of(file.path, own, item.missing)
        origin = f" from {commits[0]}" if commits else ""
        rule, title = "lost", f"{side.whose.capitalize()} {kind}{origin} is not in the result."
        entity = own.entity_name(min(item.missing))
        line = _line(texts.result, item.chunk.result, own, item.chunk.lines[side], min(item.missing))
    else:
        origin = f" in {commits[0]}" if commits else ""
        rule, title = "resurrected", f"Code that {side.whose} side deleted{origin} is back."
        entity = base.entity_name(min(item.back))
        line = _line(texts.result, item.chunk.result, base, item.chunk.lines.base, min(item.back))
    return Finding(
        id=fingerprint(id, *left) if (left := _left_by_hand(texts, item)) else id,
        rule=rule,
        title=title,
        severity=Severity.HIGH,
        file=file.path,
        line=line,
        entity=entity,
        evidence=quote(back, "- ") + quote(missing, "+ "),
        proof=item.remark or _what_stands_there(texts, item),
        commits=commits,
        side=side,
        risk=len(missing) + len(back),
        lines=tuple(missing + back),
    )


def _left_by_hand(texts: Texts, item: ChunkEdit) -> list[bytes]:
    """What an answer on a loss rests on: the code in its place that no version has, and where its lines went."""
    lines = (line.strip() for line in _pick(texts.result, item.chunk.result))
    written = [
        text for text in lines if has_word(text) and not any(text in it.copies for it in texts.versions)
    ]
    places = (item.misplaced[line] for line in sorted(item.missing & item.misplaced.keys()))
    return written + [b"".join(texts.result.lines[max(there - 1, 0) : there + 1]).strip() for there in places]


def _what_stands_there(texts: Texts, item: ChunkEdit) -> str:
    other = item.side.other
    if has_same_text(texts, item.chunk, None):
        return "The result has the text of the merge base here."
    if has_same_text(texts, item.chunk, other):
        return f"The result has {other.whose} version here."
    if not b"".join(_pick(texts.result, item.chunk.result)).strip():
        return "The result has no text here."
    return "The result has other text here:\n" + quote(_in_its_place(texts, item), "  ").rstrip()


def _in_its_place(texts: Texts, item: ChunkEdit) -> list[bytes]:
    """The result's lines that the side lacks, or else all. Of many, the few around the likeliest stand-in."""
    own = texts.versions[item.side]
    lines = [line for line in _pick(texts.result, item.chunk.result) if line.strip()]
    known = set(map(bytes.strip, _pick(own, item.chunk.lines[item.side])))
    lines = [line for line in lines if line.strip() not in known] or lines
    if len(lines) <= _SHOWN:
        return lines
    wanted = words(_pick(own, item.missing) + _pick(texts.versions.base, item.back))
    likeliest = max(range(len(lines)), key=lambda at: len(wanted & words([lines[at]])))
    start = min(max(likeliest - _SHOWN // 2, 0), len(lines) - _SHOWN)
    more_above, more_below = start > 0, start + _SHOWN < len(lines)
    return [b"..."] * more_above + lines[start : start + _SHOWN] + [b"..."] * more_below


def surplus_findings(
    inputs: MergeInputs, file: MergedFile, texts: Texts, surplus: Surplus
) -> Iterator[Finding]:
    base, result = texts.versions.base, texts.result
    repeats = surplus.repeats + _second_imports(result, surplus)
    yield from (_repeated(file, result, repeat) for repeat in repeats)
    written = surplus.foreign.difference(*(repeat.first + repeat.second for repeat in repeats))
    dropped, foreign = _pick(base, surplus.dropped), _pick(result, written)
    lines, evidence = dropped + foreign, quote(dropped, "- ") + quote(foreign, "+ ")
    if dropped and not (foreign and surplus.is_replaced and _are_old(inputs, file, dropped)):
        entity = base.entity_name(min(surplus.dropped))
        line = _line(result, surplus.chunk.result, base, surplus.chunk.lines.base, min(surplus.dropped))
        yield _surplus("elided", file, line, entity, evidence, lines)
    elif foreign:
        first = min(written)
        yield _surplus("foreign", file, first + 1, result.entity_name(first), evidence, lines)
    if numbers := {line for pair in surplus.doubled for line in pair}:
        lines, first = _pick(result, numbers), min(numbers)
        yield _surplus("doubled", file, first + 1, result.entity_name(first), quote(lines), lines)


def _are_old(inputs: MergeInputs, file: MergedFile, lines: list[bytes]) -> bool:
    """Whether the lines are older than every merge base. If not, they are an edit that both sides have."""
    old = inputs.documents.line_counts(inputs.ancestor.get(file.paths.base or ""))
    return inputs.ancestor is inputs.base or all(line.strip() in old for line in lines)


def _second_imports(result: Document, surplus: Surplus) -> list[Repeat]:
    """An import is a repeat however far it stands from its first copy."""
    found = []
    for line in sorted(surplus.foreign.difference(*(repeat.lines for repeat in surplus.repeats))):
        if is_import(result, line):
            twins = (at for at, text in enumerate(result.lines) if text == result.lines[line])
            for twin in twins:
                if twin not in surplus.foreign and result.place_of(twin) == result.place_of(line):
                    found.append(Repeat([min(line, twin)], [max(line, twin)], is_code=False))
                    break
    return found


def _repeated(file: MergedFile, result: Document, repeat: Repeat) -> Finding:
    first, second = repeat.first[0], repeat.second[0]
    lines = _pick(result, repeat.first + repeat.second)
    rule = "doubled" if repeat.is_code else "foreign"
    noun = "code" if repeat.is_code else noun_for(result, repeat.second)
    return replace(
        _surplus(rule, file, second + 1, result.entity_name(second), quote(lines), lines),
        title=f"This {noun} is in the result twice.",
        proof=f"It repeats line {first + 1}, and neither side has this second copy.",
    )


def _surplus(
    rule: str, file: MergedFile, line: int, entity: str, evidence: str, lines: list[bytes]
) -> Finding:
    severity, title, proof = _SURPLUSES[rule]
    return Finding(
        id=fingerprint(rule, file.path, entity, *map(bytes.strip, lines)),
        rule=rule,
        title=title,
        severity=severity,
        file=file.path,
        line=line,
        entity=entity,
        evidence=evidence,
        proof=proof,
        risk=len(lines),
        lines=tuple(lines),
    )


def markers(file: MergedFile, marked: Document, lines: list[int]) -> Finding:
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


def _line(result: Document, lines: range, source: Document, chunk: range, line: int) -> int:
    """Counted from 1: where, among these lines of the result, a line of the source's chunk is or would be."""
    hunks = diff_stripped(_pick(source, chunk), _pick(result, lines))
    kept = [(chunk[a], lines[b]) for a, b in matches(hunks, len(chunk)) if chunk[a] <= line]
    start = next((b + (a < line) for a, b in reversed(kept) if not source.lines[a].isspace()), lines.start)
    first = next((at for at in range(start, lines.stop) if not result.lines[at].isspace()), start)
    return max(min(first + 1, len(result.lines)), 1)
