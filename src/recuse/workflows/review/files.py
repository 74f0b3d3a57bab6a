"""Sort the files of a change: what is set aside, what no model can be shown, and who reads the rest."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from recuse.checks.aside import set_aside
from recuse.checks.triggers import triggers_of_change
from recuse.core.changes import Change
from recuse.core.entries import REGULAR
from recuse.core.findings import Finding
from recuse.core.report import Unchecked
from recuse.court.review.code import Code
from recuse.court.review.dimensions import CORRECTNESS, SECURITY, Dimension, dimensions_for, unknown_language
from recuse.court.review.passages import Passage, hunks_between, of_change
from recuse.syntax.document import Document
from recuse.syntax.languages import TEXT

_NOTHING = Document(b"", TEXT)


@dataclass
class Assignment:
    passages: dict[Dimension, list[Passage]] = field(default_factory=dict)
    triggers: dict[str, list[str]] = field(default_factory=dict)  # why the security reviewer reads a file
    aside: dict[str, str] = field(default_factory=dict)
    withheld: list[Finding] = field(default_factory=list)
    without_checklist: list[Unchecked] = field(default_factory=list)


def assign(code: Code, change: Change) -> Assignment:
    paths = sorted(code.after.differing(code.before).difference(code.origins.values()))
    work = Assignment(aside=set_aside(code.after.repo, code.after, paths, code.before, code.config))
    code.require_readable(path for path in paths if path not in work.aside)
    for path in paths:
        if path in work.aside:
            continue
        if finding := code.withheld(path):
            work.withheld.append(finding)
            continue
        old, new = (code.document(path, is_old) or _NOTHING for is_old in (True, False))
        known = [range(*span) for span in change.known[path]] if path in change.known else None
        passages = of_change(
            path, old, new, ", ".join(_facts(code, path, old, new, known is not None)), known
        )
        dimensions = [CORRECTNESS]
        if hunks := hunks_between(old, new):
            dimensions += dimensions_for(path, new.text or old.text, code.config)
            if language := unknown_language(path, new.text or old.text):
                work.without_checklist.append(Unchecked(f"against a checklist, as {language} has none", path))
        if triggers := triggers_of_change(path, old.text, new.text, hunks):
            work.triggers[path] = triggers
            dimensions.append(SECURITY)
        for dimension in dimensions:
            work.passages.setdefault(dimension, []).extend(passages)
    return work


def _facts(code: Code, path: str, old: Document, new: Document, is_partial: bool) -> Iterator[str]:
    """What the hunks do not show."""
    was, now = code.before.get(code.origins.get(path, path)), code.after.get(path)
    if path in code.origins:
        yield f"renamed from {code.origins[path]!r}"
    if not was or not now:
        yield "new file" if now else "deleted file"
    if now and now.mode != (was.mode if was else REGULAR):
        yield f"mode now {now.mode}"
    if old.text and new.text and (b"\r\n" in old.text) != (b"\r\n" in new.text):
        yield "line endings changed"
    if is_partial:
        yield "only these lines of it are known"
