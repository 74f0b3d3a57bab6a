"""Code that must survive a merge unchanged, however cleanly git merges an edit into it."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recuse.core.config import FILE, Protect
from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.globs import matches
from recuse.core.report import Observation, Unchecked
from recuse.core.sides import Side
from recuse.core.tree_entry import Entry
from recuse.merging.result import MergedFile, MergeResult
from recuse.syntax.diff import diff, follow
from recuse.syntax.keep_comments import MARKER, kept

Lines = tuple[bytes, ...]


class _Kept(NamedTuple):
    span: range
    lines: Lines


def marked(merge: MergeResult) -> Iterator[Finding]:
    """Check our `recuse: keep` regions, and those that their side added. One may move, comment and all."""
    for side in Side:
        files = [file for file in merge.files if file.result != file.entries[side]]
        wanted = [(file, _protected_by(merge, file, side)) for file in files if not merge.is_open(file)]
        if not any(regions for _, regions in wanted):
            continue
        arrived = Counter[Lines]()
        missing: list[tuple[MergedFile, _Kept]] = []
        for file, regions in wanted:
            there = Counter(region.lines for region in _regions(merge, file.result_path, file.result))
            for region in regions:
                there[region.lines] -= 1
                if there[region.lines] < 0:
                    missing.append((file, region))
            arrived += there
        for file, region in missing:
            arrived[region.lines] -= 1
            if arrived[region.lines] < 0:
                yield _changed(merge, file, side, region.span, "a `recuse: keep` comment")


def configured(merge: MergeResult) -> Iterator[Observation]:
    """Check the `[[protect]]` rules of the settings."""
    ours, where = merge.inputs.ours.tree, "on our side" if merge.has_sides else "before the change"
    for rule in merge.inputs.config.protect:
        paths = (path for path in ours if matches(path, rule.paths))
        if not any(rule.pattern is None or rule.regex.search(_text(merge, ours[path])) for path in paths):
            globs = ", ".join(rule.paths)
            what = f"{rule.pattern} in {globs}" if rule.pattern else globs
            yield Unchecked(f"[[protect]] {what}, which matches nothing {where}")
        for file in merge.files:
            path = file.paths.ours
            if path and not merge.is_open(file) and matches(path, rule.paths):
                yield from (_matches if rule.pattern else _whole)(merge, file, rule)


def _whole(merge: MergeResult, file: MergedFile, rule: Protect) -> Iterator[Finding]:
    if (file.result_path, file.result) != (file.paths.ours, file.entries.ours):
        yield _changed(merge, file, Side.OURS, None, _named(rule))


def _matches(merge: MergeResult, file: MergedFile, rule: Protect) -> Iterator[Observation]:
    """Each text that the pattern matches in our file must be in the result at least as often."""
    entry = file.entries.ours
    if file.result == entry:
        return
    if entry and entry.is_file and merge.inputs.documents.text(entry) is None:
        yield Unchecked("protected patterns, in a file that cannot be read as text", file.path)
    text = _text(merge, entry)
    before, after = (
        Counter(match[0] for match in rule.regex.finditer(each)) for each in (text, _text(merge, file.result))
    )
    hunks = diff(_lines(merge, entry), _lines(merge, file.result)) if before - after else []
    for wanted in before - after:
        starts = [
            text.count(b"\n", 0, each.start()) for each in rule.regex.finditer(text) if each[0] == wanted
        ]
        spans = [range(start, start + wanted.rstrip(b"\n").count(b"\n") + 1) for start in starts]
        edited = (span for span in spans if any(set(span) & set(hunk.old) for hunk in hunks))
        count = (
            f" Matches of {wanted.decode(errors='replace')!r}: {before[wanted]} before, {after[wanted]} now."
        )
        yield _changed(merge, file, Side.OURS, next(edited, spans[0]), _named(rule), count)


def _changed(
    merge: MergeResult, file: MergedFile, side: Side, span: range | None, guard: str, count: str = ""
) -> Finding:
    """`span` is the protected lines of the side's version, and None stands for the file as a whole."""
    old, new = _lines(merge, file.entries[side]), _lines(merge, file.result)
    hunks = diff(old, new)
    lines = range(len(old)) if span is None else span
    inside = [hunk for hunk in hunks if hunk.old.start < lines.stop and lines.start < hunk.old.stop]
    inside = inside or [hunk for hunk in hunks if lines.start <= hunk.old.start <= lines.stop]
    removed = [old[line] for hunk in inside for line in hunk.old if line in lines]
    added = [new[line] for hunk in inside for line in hunk.new]
    line = min(inside[0].new.start if inside else follow(hunks, lines).start, max(len(new) - 1, 0))
    if file.result is None:
        fate = "was deleted"
    elif span is None and file.result_path != file.paths[side]:
        fate = f"was moved from {file.paths[side]}"
    elif span is not None and merge.inputs.documents.text(file.result) is None:
        fate, removed = "cannot be found: the result is not text, or is absent from this clone", []
    else:
        fate = "was changed"
    document = merge.document(merge.result, file.path)
    code = old[lines.start : lines.stop]
    whose = side.whose.capitalize() if merge.has_sides else "This"
    return Finding(
        id=fingerprint(
            "protected", file.path, guard, count, *code, "", *added, "" if span else repr(file.result)
        ),
        rule="protected",
        title=f"{whose} protected {'file' if span is None else 'code'} {fate}.{count}",
        severity=Severity.CRITICAL,
        file=file.path,
        line=line + 1,
        entity=document.entity_name(line) if document else "",
        evidence=quote(removed, "- ") + quote(added, "+ "),
        proof=f"It is protected by {guard}.",
        commits=merge.inputs[side].blame(file.names, code)
        + merge.inputs[side.other].blame(file.names, added or removed),
        side=side,
    )


def _protected_by(merge: MergeResult, file: MergedFile, side: Side) -> list[_Kept]:
    """The regions that the side protects. For their side, only those that it added."""
    regions = _regions(merge, file.paths[side], file.entries[side])
    if side is Side.OURS or not regions:
        return regions
    earlier = _regions(merge, file.paths.base, file.entries.base)
    earlier += _regions(merge, file.paths.ours, file.entries.ours)
    heads = {_head(region.lines) for region in earlier}
    return [region for region in regions if _head(region.lines) not in heads]


def _head(lines: Lines) -> Lines:
    return tuple(line.strip() for line in lines[:2])


def _regions(merge: MergeResult, path: str | None, entry: Entry | None) -> list[_Kept]:
    documents = merge.inputs.documents
    text = documents.text(entry) or b""
    document = documents.document(path, entry) if path and b"recuse:" in text.lower() else None
    if document is None or not MARKER.search(text):
        return []
    lines = _lines(merge, entry)
    return [_Kept(span, tuple(lines[span.start : span.stop])) for span in kept(document)]


def _text(merge: MergeResult, entry: Entry | None) -> bytes:
    """The text without its byte order mark and with plain line endings, since neither is protected."""
    return (merge.inputs.documents.text(entry) or b"").replace(b"\r\n", b"\n").removeprefix(BOM_UTF8)


def _lines(merge: MergeResult, entry: Entry | None) -> Sequence[bytes]:
    text = _text(merge, entry)
    return text.removesuffix(b"\n").split(b"\n") if text else []


def _named(rule: Protect) -> str:
    return f"[[protect]] in {FILE}" + (f": {rule.why.rstrip('.')}" if rule.why else "")
