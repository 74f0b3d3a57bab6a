"""Of a file's mentions of changed names, those that one change can have broken. Each costs a look-up."""

import re
from collections import defaultdict

from recuse.checks.interfaces.candidate_lines import CandidateUses, Mention
from recuse.checks.interfaces.file_versions import View, Views
from recuse.checks.interfaces.source_diffs import SourceDiff
from recuse.syntax.diff import diff, follow
from recuse.syntax.errors import tree_errors
from recuse.syntax.symbols.imports import EVERYTHING
from recuse.syntax.symbols.modules import Extent
from recuse.syntax.symbols.names import find_names
from recuse.syntax.symbols.outline import Outline

_NO_CALL = re.compile(rb"[.,)\[\]]")  # after a name, which is then no key or method either
_QUALIFIERS = (b".", b":", b"#", b"new")
_BEFORE = 200  # bytes in which to look for one


def affected_uses(candidates: CandidateUses, views: Views, edit: SourceDiff | None) -> list[Mention]:
    """The mentions that a change to another file can reach, or that lost a declaration in this one."""
    if not candidates.places:
        return []
    text, reached = views.result.text, candidates.names  # even where they are bare
    if _is_closed(views.result) and (not edit or _is_closed(views.user)):
        reached = reached.intersection(name for name, _ in edit.broken) if edit else set()
    places = (it for it in candidates.places if it.name in candidates.names)
    exposed = {it for it in places if it.name in reached or not _is_bare(text, it)}
    if not edit:
        return [it for it in candidates.places if it in exposed]
    document = views.result.outline.document
    others = {it.name for it in candidates.places if it not in exposed}
    undeclared = _undeclared(views.user.outline, text, others) if others else {}
    misread = {error.line for error in tree_errors(document)}
    return [
        it
        for it in candidates.places
        if (it in exposed or it.name in undeclared)
        and (line := document.line_at(it.start)) not in misread
        and (it in exposed or any(line in lines for lines in undeclared[it.name]))
    ]


def _is_closed(view: View) -> bool:
    """Whether the file declares, or imports by name, all that it uses. Imports are checked apart."""
    rules = view.resolver.project.sources.rules(view.path or "")
    if not rules or rules.shares is not Extent.FILE:
        return False
    return all(binding.name != EVERYTHING for _, binding in rules.imports(view.text))


def _is_bare(text: bytes, mention: Mention) -> bool:
    """Whether it is plainly neither called nor qualified."""
    before = text[max(mention.start - _BEFORE, 0) : mention.start].rstrip()
    return bool(_NO_CALL.match(text, mention.end)) and not before.endswith(_QUALIFIERS)


def _undeclared(old: Outline, text: bytes, among: set[bytes]) -> dict[bytes, set[range]]:
    """Those of the names that removed lines declared or imported, each with the new lines that may miss that.

    These are the lines of its scope, and the added ones, which may have been moved out of it.
    """
    hunks, starts = diff(old.text.split(b"\n"), text.split(b"\n")), old.document.starts
    reach: dict[bytes, set[range]] = defaultdict(set)
    everywhere = range(text.count(b"\n") + 1)
    for hunk in hunks:
        start, end = (starts[min(line, len(starts) - 1)] for line in (hunk.old.start, hunk.old.stop))
        for word in find_names(old.text, among, start, end):
            if everywhere in reach.get(word[0], ()):
                continue
            if old.import_at(word.start()):
                reach[word[0]].add(everywhere)
            for node in old.occurrences(word[0], *word.span()):
                if symbol := old.symbol_at(old.chain(node)):
                    scope = symbol.scope
                    if scope and scope != old.root and scope.type not in old.rules.classes:
                        lines = range(scope.start_point.row, scope.end_point.row + 1)
                        reach[word[0]].add(follow(hunks, lines))
                    else:
                        reach[word[0]].add(everywhere)
    added = {hunk.new for hunk in hunks}
    return {name: lines if everywhere in lines else lines | added for name, lines in reach.items()}
