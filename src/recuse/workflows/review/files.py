"""Sort the files of a change: what is set aside, what no model can be shown, and who reads the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from recuse.core import parallel
from recuse.core.findings import Finding
from recuse.core.report import Unchecked
from recuse.core.review_target import Change
from recuse.core.tree_entry import REGULAR
from recuse.court.review.code import ReviewedCode
from recuse.court.review.dimensions import CORRECTNESS, SECURITY, Dimension, dimensions_for, unknown_language
from recuse.court.review.prompt_pieces import Passage, hunks_between, of_change
from recuse.syntax.document import Document
from recuse.syntax.languages import TEXT
from recuse.workflows.review.checks.run_checks import MANY_FILES
from recuse.workflows.review.checks.security_triggers import triggers_of_change
from recuse.workflows.review.checks.skipped_files import set_aside

_NOTHING = Document(b"", TEXT)


@dataclass
class Assignment:
    passages: dict[Dimension, list[Passage]] = field(default_factory=dict)
    checklists: dict[str, list[Dimension]] = field(default_factory=dict)  # that go with correctness, by file
    triggers: dict[str, list[str]] = field(default_factory=dict)  # why the security reviewer reads a file
    aside: dict[str, str] = field(default_factory=dict)
    withheld: list[Finding] = field(default_factory=list)
    without_checklist: list[Unchecked] = field(default_factory=list)


class _FileAssignment(NamedTuple):
    """What there is to say of one file."""

    triggers: list[str]
    dimensions: Sequence[Dimension] = ()
    passages: Sequence[Passage] = ()
    unknown_language: str = ""


def assign(code: ReviewedCode, change: Change, has_reviewers: bool) -> Assignment:
    """Which reviewer reads which passages. With no reviewers, only what the report shows is worked out."""
    paths = sorted(code.after.differing(code.before).difference(code.origins.values()))
    work = Assignment(aside=set_aside(code.after, paths, code.config, code.before))
    code.require_readable(paths := [path for path in paths if path not in work.aside])
    prepare = partial(_assign_file, code, change, has_reviewers)
    assignments = parallel.each("Sorting the files", prepare, paths, len(paths) >= MANY_FILES)
    for path, assignment in zip(paths, assignments, strict=True):
        if isinstance(assignment, Finding):
            work.withheld.append(assignment)
            continue
        if assignment.triggers:
            work.triggers[path] = assignment.triggers
        if language := assignment.unknown_language:
            work.without_checklist.append(Unchecked(f"against a checklist, as {language} has none", path))
        for dimension in assignment.dimensions:
            if dimension in (CORRECTNESS, SECURITY) or dimension.is_own:
                work.passages.setdefault(dimension, []).extend(assignment.passages)
            else:
                work.checklists.setdefault(path, []).append(dimension)
    return work


def _assign_file(
    code: ReviewedCode, change: Change, has_reviewers: bool, path: str
) -> _FileAssignment | Finding:
    """The reviewers and passages of one file, or a finding if it is withheld."""
    if finding := code.withheld(path):
        return finding
    old, new = (code.document(path, is_old) or _NOTHING for is_old in (True, False))
    hunks, text = hunks_between(old, new), new.text or old.text
    triggers = triggers_of_change(path, old.text, new.text, hunks)
    if not has_reviewers:
        return _FileAssignment(triggers)
    known = [range(*span) for span in change.known[path]] if path in change.known else None
    passages = of_change(path, old, new, ", ".join(_facts(code, path, old, new, known is not None)), known)
    dimensions = [CORRECTNESS, *(dimensions_for(path, text, code.config) if hunks else ())]
    if triggers:
        dimensions.append(SECURITY)
    return _FileAssignment(triggers, dimensions, passages, unknown_language(path, text) if hunks else "")


def _facts(code: ReviewedCode, path: str, old: Document, new: Document, is_partial: bool) -> Iterator[str]:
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
