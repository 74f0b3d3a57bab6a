"""The names on some lines of a tree that mean nothing there, and the calls that no longer fit."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from recuse.checks.interfaces.calls import Call
from recuse.checks.interfaces.project import Project, SourceCache, Unreadable
from recuse.checks.interfaces.resolver import Resolver
from recuse.core.lazy import lazy
from recuse.core.sides import Side, Versions
from recuse.git.trees import Tree
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergedFile
from recuse.resolve.faults import Fault
from recuse.syntax.document import Document
from recuse.syntax.symbols.modules import Module
from recuse.syntax.symbols.outline import Outline, Use
from recuse.syntax.tokens import words

_USES = 10  # of a name that are followed, to tell it from one that the language has

Sources = Sequence[tuple[Side, str]]
"""The files of the parents from which some code may come."""


def sources_of(file: MergedFile) -> Sources:
    return [(side, path) for side in Side if (path := file.paths[side])]


class Names:
    """Resolves names in both parents and in any tree. What a parent's use of a name lacks too is no fault."""

    def __init__(self, inputs: MergeInputs) -> None:
        self._inputs = inputs
        self._sources = SourceCache(inputs.repo.blobs, inputs.ours.changed | inputs.theirs.changed)
        self._parents = {side: Resolver(Project(self._sources, inputs[side].tree)) for side in Side}
        self._imported = lru_cache(None)(_imported_names)

    def resolver(self, tree: Tree) -> Resolver:
        return Resolver(Project(self._sources, tree))

    @lazy
    def taken_out(self) -> set[bytes]:
        """The words on lines that a side removed. A declaration of any other is still there, or is in a conflict."""
        return set().union(*(it.removed_words for side in Side for it in self._inputs[side].line_changes))

    def faults(
        self,
        resolver: Resolver,
        path: str,
        sources: Sources,
        lines: range,
        names: Collection[bytes],
    ) -> Iterator[Fault]:
        """The faulty uses of these names on these lines."""
        with suppress(Unreadable):
            outline, thorough = resolver.project.outline(path), Resolver(resolver.project, thorough=True)
            start, end = outline.document.starts[lines.start], outline.document.starts[lines.stop]
            for name in sorted(set(names).difference(outline.rules.ambient.split())):
                for use in outline.uses(name, start, end):
                    what = _fault(resolver, outline, use)
                    if what and self._is_new(what, use, sources) and _fault(thorough, outline, use):
                        line = outline.document.line_at(use.chain[0].start_byte)
                        yield Fault([range(line, line + 1)], what, name)

    def _is_new(self, what: str, use: Use, sources: Sources) -> bool:
        """Whether no parent has this fault, and it is known what the name would mean."""
        is_known = False
        for resolver, outline in self.outlines(sources):
            for it in outline.uses(use.name, 0, len(outline.text)):
                if it.spelling == use.spelling:
                    if _fault(resolver, outline, it) == what:
                        return False
                    found = resolver.meaning(outline, it)
                    is_known |= bool(found and found.targets and not isinstance(found.targets[0], Module))
                else:
                    is_known |= bool(use.qualifier)
        return is_known or use.name not in words(it.text for _, it in self.outlines(sources))

    def outlines(self, sources: Iterable[tuple[Side, str]]) -> Iterator[tuple[Resolver, Outline]]:
        """Each of the files that can be read, with its resolver."""
        for side, path in sources:
            if path in self._inputs[side].tree:
                with suppress(Unreadable):
                    yield self._parents[side], self._parents[side].project.outline(path)

    def precedents(self, side: Side, name: bytes) -> Iterator[tuple[Resolver, Outline]]:
        """The files that the side changed and that have the name."""
        return self.outlines((side, path) for path in self._with_name(side, name))

    def importers(self, side: Side, name: bytes) -> Iterator[tuple[Resolver, Outline]]:
        """Those of them that seem to import the name. No other is parsed."""
        project = self._parents[side].project
        return self.outlines(
            (side, it) for it in self._with_name(side, name) if name in self._imported(project, it)
        )

    def _with_name(self, side: Side, name: bytes) -> Iterator[str]:
        project = self._parents[side].project
        return (
            it for it in sorted(self._inputs[side].changed) if project.rules(it) and name in project.text(it)
        )

    def is_out_of_reach(self, path: str, document: Document, offset: int, name: bytes) -> bool:
        """Whether our side declares or imports the name where it uses it, and this place of the file would lack it."""
        if not (rules := document.language.scopes) or not (node := document.node_at(offset)):
            return False
        with suppress(Unreadable):
            outline = Outline(path, document, rules)
            found = self._parents[Side.OURS].lookup(outline, outline.chain(node), name)
            meanings = (
                resolver.meaning(it, use)
                for resolver, it in self.precedents(Side.OURS, name)
                for use in it.uses(name, 0, len(it.text))
                if not use.qualifier
            )
            return (
                found.sure and not found.targets and any(it and it.targets for it in islice(meanings, _USES))
            )
        return False

    def declared_in(self, texts: Versions[bytes], sources: Sources, among: set[bytes]) -> set[bytes]:
        """Those of the names that a side's text of a region declares or imports."""
        declared = set()
        with suppress(Unreadable):
            for side, path in sources:
                project = self._parents[side].project
                if (start := project.text(path).find(texts[side])) >= 0:
                    outline, end = project.outline(path), start + len(texts[side])
                    declared |= {
                        it.binding.name for it in outline.imports if it.start < end and start < it.end
                    }
                    for name in among & words([texts[side]]):
                        chains = map(outline.chain, outline.occurrences(name, start, end, unless_before=b"."))
                        declared |= {name} if any(map(outline.symbol_at, chains)) else set()
        return declared & among


def _imported_names(project: Project, path: str) -> set[bytes]:
    rules = project.rules(path)
    return {binding.name for _, binding in rules.imports(project.text(path))} if rules else set()


@lru_cache(1)
def names_of(inputs: MergeInputs) -> Names:
    """One for all files of a merge, since it keeps what it has read."""
    return Names(inputs)


def _fault(resolver: Resolver, outline: Outline, use: Use) -> str:
    """What is surely wrong with the use, or else ""."""
    name = use.name.decode(errors="replace")
    with suppress(Unreadable):
        if (found := resolver.meaning(outline, use)) and found.sure:
            if not found.targets:
                return f"`{name}` undefined"
            call = Call(resolver, outline, use, found) if use.call else None
            if call and call.sure and (mismatch := call.mismatch()) and mismatch.sure:
                return f"a call of `{name}` that {mismatch.what}"
    return ""
