"""List the rewrites that a side made, and find where other code still has their old form.

A quick diff of tokens proposes them. One is applied to a line only if the ledger would call that line adapted.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain

from recuse.core.lazy import lazy
from recuse.core.rewrite import DOTS, TOKEN, Rewrite, Splice, spliced, take
from recuse.core.sides import Versions
from recuse.core.tree_entry import Entry
from recuse.merging.align import NAME, Substitution, substitutions
from recuse.merging.local_renames import binding, is_also_a_key, is_global, is_label, outline_of
from recuse.merging.rewrite_candidates import rewrites_in
from recuse.merging.rewrites import FileRewrites, TreeRewrites, general, is_of_value, parts
from recuse.merging.side_changes import SideChanges
from recuse.merging.token_changes import split_tokens, token_changes
from recuse.syntax.document import Document
from recuse.syntax.languages import language_of
from recuse.syntax.limits import is_minified
from recuse.syntax.symbols.outline import Chain, Outline, name_of
from recuse.syntax.symbols.signatures import arguments_of
from recuse.syntax.tokens import words

_FILES = 6  # that are read to learn what became of one name
_WIDESPREAD = 3  # files that lost a word

Use = tuple[Rewrite, list[Splice]]
"""One place that has a rewrite's old form, with what gives it the new one."""


def uses_in(
    document: Document, rewrite: Rewrite, lines: Collection[int]
) -> Iterator[tuple[int, list[Splice]]]:
    """The uses that these lines have in code. Only an old form with a quote in it is sought in strings."""
    is_quoted = b'"' in rewrite.old or b"'" in rewrite.old
    for start, splices in _found(rewrite, document.text):
        if all(document.line_at(it.start) in lines for it in splices) and not any(
            span.kind == "comment" or not is_quoted for span in document.spans_in(start, start + 1)
        ):
            yield start, splices


@lru_cache(256)
def _found(rewrite: Rewrite, text: bytes) -> list[tuple[int, list[Splice]]]:
    """Each use of an old form asks about the others, in both versions of its file."""
    return list(rewrite.find(text))


def rewritten(document: Document, rewrites: Iterable[Rewrite]) -> Document:
    """The text with the rewrites made all over, line for line. It is the same document if none applies."""
    lines, taken = range(len(document.lines)), set[int]()
    uses = (splices for it in rewrites for _, splices in uses_in(document, it, lines))
    splices = [each for use in uses if take(taken, use) for each in use]
    return Document(spliced(document.text, splices), document.language) if splices else document


class Conventions:
    """Those of one side."""

    def __init__(self, side: SideChanges, rewrites: TreeRewrites) -> None:
        self._side, self._in_tree = side, rewrites
        self.learnt = cache(self._learnt)

    def uses(
        self, origin: str | None, document: Document, lines: Collection[int], broken: Collection[bytes] = ()
    ) -> list[Use]:
        """Where these lines have an old form. The document is a version of the base's file `origin`, or is new.

        Rewrites are learnt from that file, and from those that lost one of the `broken` names or a word at large.
        """
        if not document.language.scopes:
            return []
        lines = {line for line in lines if not is_minified(document.lines[line])}
        present = words(document.lines[line] for line in lines)
        sought = {*broken, *(present & self.widely_lost)}
        sources = {origin or "", *(path for word in sought for path in self._sources(word))}
        counts = Counter[Rewrite]()
        for path in sorted(sources):
            counts.update({it: count for it, count in self.learnt(path).items() if _names(it) <= present})
        found = [(it, *use) for it in ranked(counts) for use in uses_in(document, it, lines)]
        if not found:
            return []
        versions = self._versions(origin or "")
        in_file = FileRewrites(*versions) if versions else None
        return [
            (rewrite, splices)
            for rewrite, start, splices in found
            if _fits(rewrite, document, start, versions) and self._holds(document, splices, in_file)
        ]

    @lazy
    def widely_lost(self) -> set[bytes]:
        """The words that the side took out of several files, and wrote in few."""
        added = Counter(chain.from_iterable(it.added_words for it in self._side.edits))
        return {
            word
            for word, lost in self._in_tree.removed_in.counts.items()
            if lost >= _WIDESPREAD and lost >= _WIDESPREAD * added[word]
        }

    def _sources(self, word: bytes) -> list[str]:
        return [it.old_path or "" for it in self._in_tree.removed_in[word][:_FILES]]

    def _entries(self, origin: str) -> tuple[Entry | None, Entry | None]:
        return self._side.base.get(origin), self._side.tree.get(self._side.path_of(origin) or "")

    def _versions(self, origin: str) -> tuple[Document, Document] | None:
        old, new = (self._side.documents.document(origin, entry) for entry in self._entries(origin))
        return (old, new) if old and new else None

    def _learnt(self, origin: str) -> Counter[Rewrite]:
        """What may be rewrites in one file of the base, and how often each was made."""
        entries = self._entries(origin)
        old, new = map(self._side.documents.text, entries)
        if not (old and new and language_of(origin).scopes):
            return Counter()

        def propose() -> list[Rewrite]:
            blocks = token_changes(old, new).blocks.values()
            return [it for block in blocks for hunk in block.hunks for it in rewrites_in(block, hunk)]

        return Counter(self._side.cache["rewrites"].get(entries, list[Rewrite], propose))

    def _holds(self, document: Document, splices: list[Splice], in_file: FileRewrites | None) -> bool:
        """Whether the ledger would explain each change by this side's rewrites."""
        first, last = document.line_at(splices[0].start), document.line_at(splices[-1].start)
        old = b"".join(document.lines[first : last + 1])
        new, place = spliced(old, splices, document.starts[first]), document.place_of(first)

        def holds(change: Substitution) -> bool:
            return any(
                self._in_tree.holds(form) or (in_file and in_file.holds(form, place, self._in_tree))
                for form in {general(change), change}
            ) or (bool(each := parts(change)) and all(map(holds, each)))

        changes = substitutions(split_tokens(old), split_tokens(new))
        return all(not is_of_value(change) and holds(change) for change in changes)


def ranked(counts: Counter[Rewrite]) -> list[Rewrite]:
    """The likely rewrites, narrow before wide. The usual wide one, as of `server.`, stands for all its cases.

    One that was made once must be a case of a wide one, or keep all its names.
    """
    usual = {it.old: it for it, _ in reversed(counts.most_common()) if not it.mistake}
    wide = [it for it in counts if counts[it] > 1 and (it.old.endswith(DOTS) or it.old.startswith(DOTS))]

    def is_likely(rewrite: Rewrite) -> bool:
        wider = [
            it
            for it in wide
            if it != rewrite and it.old in rewrite.old and rewrite.old.replace(*it, 1) == rewrite.new
        ]
        if wider:
            return not any(usual.get(it.old) == it and counts[it] > counts[rewrite] for it in wider)
        return counts[rewrite] > 1 or _names(rewrite) <= words([rewrite.new])

    return sorted(
        filter(is_likely, usual.values()), key=lambda it: (-len(TOKEN.findall(it.old)), -counts[it], it)
    )


@cache
def _names(rewrite: Rewrite) -> set[bytes]:
    return set(filter(NAME.match, words([rewrite.old])))


def _fits(
    rewrite: Rewrite, document: Document, start: int, versions: tuple[Document, Document] | None
) -> bool:
    """Whether the side has given up the old form in this entity, and a local name means what it did there."""
    place = document.place_at(start)

    def has(version: Document) -> bool:
        lines = {n for it in version.named.get(place, ()) for n in version.lines_of(it)}
        return any(uses_in(version, rewrite, lines or range(len(version.lines))))

    if versions and has(versions[1]):
        return False
    if not (found := first_name(rewrite, document, start)):
        return True
    is_known = bool(versions and place and all(place in it.places for it in versions) and has(versions[0]))
    return (is_known or is_global(*found)) and not would_mislead(rewrite, *found, versions and versions[1])


def first_name(rewrite: Rewrite, document: Document, start: int) -> tuple[Outline, Chain] | None:
    """The name with which the old form begins at this offset. None if it is no name, or scopes are not known."""
    outline, first = outline_of(document), TOKEN.findall(rewrite.old)[0]
    node = outline and next(outline.occurrences(first, start, start + len(first) + 1), None)
    return (outline, outline.chain(node)) if outline and node else None


def would_mislead(rewrite: Rewrite, outline: Outline, chain: Chain, own: Document | None) -> bool:
    """Whether the new form would mean something else here than in `own`, the rewriting side's version.

    A declaration's parameters are no arguments, `*items` is not one argument, `{ size }` is a key too, and a new
    variable may have the new name.
    """
    new = b"".join(TOKEN.findall(rewrite.new)[:1])
    if (
        b"$" in rewrite.old
        and (call := outline.use_at(chain).call)
        and arguments_of(outline.rules, call[0]).spread
    ):
        return True
    if new == name_of(chain[0]):
        return bool(outline.symbol_at(chain))
    other = new and not is_label(outline, chain) and binding(outline, chain, new)
    is_captured = other and not (own and outline.document.lines[other.line].strip() in own.copies)
    return bool(is_captured) or (is_also_a_key(outline, chain) and not outline.import_at(chain[0].start_byte))


def is_namesake(
    rewrite: Rewrite, outline: Outline, chain: Chain, versions: Versions[Document | None]
) -> bool:
    """Whether a standing rewrite's first name is here that of something else than it is meant for.

    That is a member's declaration, or what the file declares for itself: newly at its top level, or as a local
    variable that our side left alone. A plain name is rewritten with its declaration, and `ctx.db` wherever `ctx` is.
    """
    name, old, new = name_of(chain[0]), TOKEN.findall(rewrite.old), TOKEN.findall(rewrite.new)
    if declared := outline.symbol_at(chain):
        return len(old) > 1 or bool(declared.scope and declared.scope.type in outline.rules.classes)
    if len(old) == 1 or (old[1] in DOTS and new[:1] == [name]) or is_label(outline, chain):
        return False
    if local := binding(outline, chain):
        line = outline.document.lines[local.line].strip()
        in_base, in_ours = (bool(it and line in it.copies) for it in (versions.base, versions.ours))
        return in_ours or not in_base
    is_new = not versions.base or name not in words([versions.base.text])
    imports = outline.imports_of(name, outline.root, exported=False)
    is_alias = any(it.binding.path and it.binding.path[-1] not in (name, b"default") for it in imports)
    return is_new and (
        is_alias or any(it.scope == outline.root for it in outline.symbols(name, outline.root))
    )
