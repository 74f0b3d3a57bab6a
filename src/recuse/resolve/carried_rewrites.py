"""The places in one file to which a side's rewrites carry over, and how sure that is."""

from collections.abc import Collection, Iterable, Iterator
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

from recuse.core.findings import fingerprint
from recuse.core.lazy import lazy
from recuse.core.rewrite import DOTS, TOKEN, Rewrite, Splice, spliced, take
from recuse.core.shell import command
from recuse.core.sides import Side, Versions
from recuse.merging.align import NAME
from recuse.merging.conventions import first_name, is_namesake, uses_in, would_mislead
from recuse.merging.inputs import MergeInputs
from recuse.merging.local_renames import LocalRename, carried, is_global, local_renames, outline_of
from recuse.merging.token_changes import token_changes
from recuse.resolve.undefined_names import names_of
from recuse.syntax.document import Document
from recuse.syntax.tokens import WORD, words


class Proof(Enum):
    """Why a rewrite applies. Each value words that."""

    RENAME = "{Whose} side renamed {rewrite}, and {other} code follows."
    STANDING = "recuse.toml rewrites {rewrite}."
    CONVENTION = "{Whose} side changed {rewrite} in its own code, and {other} code follows."


class Carried(NamedTuple):
    """One side's rewrite, at one place of a document."""

    by: Side
    rewrite: Rewrite
    proof: Proof
    side: Side | None  # whose version has the place; None for the base
    document: Document
    splices: list[Splice]

    def onto(self, target: Document) -> "Carried | None":
        """The same place in a text that has these lines too."""
        changes = token_changes(self.document.text, target.text)
        shifts = [changes.shift(it.start) for it in self.splices]
        moved = [
            Splice(it.start + shift, it.end + shift, it.text)
            for it, shift in zip(self.splices, shifts, strict=True)
            if shift is not None
        ]
        return self._replace(document=target, splices=moved) if len(moved) == len(shifts) else None

    @property
    def line(self) -> int:
        return self.document.line_at(self.splices[0].start)


def onto(target: Document, places: Iterable[Carried]) -> list[Carried]:
    """Those of the places that the target has. Of two that would change the same bytes, the first."""
    taken: set[int] = set()
    return [place for it in places if (place := it.onto(target)) and take(taken, place.splices)]


def with_rewrites(document: Document, places: Iterable[Carried]) -> bytes:
    return spliced(document.text, [splice for it in places for splice in it.splices])


def rule_of(places: Iterable[Carried]) -> str:
    return "rename" if all(it.proof is Proof.RENAME for it in places) else "rewrite"


def reason_for(places: Iterable[Carried]) -> str:
    distinct = sorted({it[:3] for it in places}, key=lambda it: it[:2])
    sentences = [
        proof.value.format(Whose=by.whose.capitalize(), other=by.other.whose, rewrite=rewrite)
        for by, rewrite, proof in distinct
    ]
    is_general = (
        len(TOKEN.findall(distinct[0][1].old)) > 1
    )  # a mere name is most often one function's variable
    if len(distinct) == 1 and distinct[0][::2] == (Side.OURS, Proof.CONVENTION) and is_general:
        forms = (it.decode(errors="replace") for it in distinct[0][1])
        sentences.append(f"To have that done unasked from now on: {command('recuse init --rewrite', *forms)}")
    return " ".join(sentences)


def cause_of(places: Iterable[Carried]) -> str:
    """One cause for all places that need the same conventions."""
    asked = sorted({it[:2] for it in places if it.proof is not Proof.RENAME})
    return fingerprint("convention", *(part for by, rewrite in asked for part in (by, *rewrite)))


class FileCarrier:
    """For one file. The places are in the version of the side that did not make the rewrite, and in the base's."""

    def __init__(self, inputs: MergeInputs, path: str, paths: Versions[str | None]) -> None:
        self._inputs, self._path, self._paths = inputs, path, paths
        self._unshared: dict[tuple[Side, Document], set[int]] = {}

    @lazy
    def versions(self) -> Versions[Document | None]:
        entries = self._inputs.entries(self._paths)
        return entries.map(lambda entry: self._inputs.documents.document(self._path, entry))

    def unshared(self, by: Side, document: Document) -> set[int]:
        """The lines of a version that the side does not have."""
        if (by, document) not in self._unshared:
            own, lacking = self.versions[by], set(map(bytes.strip, document.lines))
            lacking.difference_update([b""], map(bytes.strip, own.lines if own else ()))
            self._unshared[by, document] = {n for n, it in enumerate(document.lines) if it.strip() in lacking}
        return self._unshared[by, document]

    def renames(self, by: Side, names: Collection[bytes]) -> Iterator[tuple[LocalRename, list[Carried]]]:
        """The side's renames of local variables with these names, each with its places."""
        base, own, other = self.versions.base, self.versions[by], self.versions[by.other]
        if not (base and own and other):
            return
        for rename in local_renames(base, own, names):
            if (splices := carried(rename, other)) is not None:
                places = [Carried(by, rename.rewrite, Proof.RENAME, by.other, other, [it]) for it in splices]
                places += (
                    Carried(by, rename.rewrite, Proof.RENAME, None, base, [it]) for it in rename.splices
                )
                yield rename, places

    def standing(self, document: Document, is_asked: bool = False) -> Iterator[Carried]:
        """The places in their version, or the base's, that `recuse.toml` rewrites.

        Those at which the new form has a name that the file cannot reach are only for a person who `is_asked`.
        """
        rewrites = self._inputs.rewrites[Side.OURS].standing(self._path)
        lines = self.unshared(Side.OURS, document) if rewrites else ()
        for rewrite in rewrites:
            for start, splices in uses_in(document, rewrite, lines):
                found = first_name(rewrite, document, start)
                if found and is_namesake(rewrite, *found, self.versions):
                    continue
                if found and would_mislead(rewrite, *found, self.versions.ours):
                    continue
                is_imported = found and found[0].imports_of(rewrite.old, found[0].root, exported=False)
                if is_asked or is_imported or not self._lacks_a_name(rewrite, document, start):
                    yield self._place(Side.OURS, rewrite, Proof.STANDING, document, splices)

    def _lacks_a_name(self, rewrite: Rewrite, document: Document, start: int) -> bool:
        tokens = [b"", *TOKEN.findall(rewrite.new)]
        brought = {it for before, it in pairwise(tokens) if NAME.match(it) and before not in DOTS}
        brought -= words([rewrite.old]) | self._our_words
        return any(names_of(self._inputs).is_out_of_reach(self._path, document, start, it) for it in brought)

    @lazy
    def _our_words(self) -> set[bytes]:
        return words([self.versions.ours.text] if self.versions.ours else [])

    def conventions(
        self, by: Side, document: Document, among: Collection[bytes], broken: Collection[bytes] = ()
    ) -> Iterator[Carried]:
        """The places of the side's conventions, on those lines of the document that have one of these texts."""
        lines = {n for n in self.unshared(by, document) if document.lines[n] in among}
        uses = self._inputs.conventions[by].uses(self._paths.base, document, lines, broken) if lines else []
        return (self._place(by, rewrite, Proof.CONVENTION, document, splices) for rewrite, splices in uses)

    def renamed_definitions(self, by: Side, document: Document, texts: Versions[bytes]) -> Iterator[Carried]:
        """The places in a region that use a definition which the side renamed, just as the side's own code there did.

        A member must have the same qualifier, since another may belong to another type. If the definition changed
        too, the places are only suggested.
        """
        for rewrite in _renames_with_qualifiers(self._inputs, by, texts):
            is_same = self._inputs.renames[by].changes_only_the_name(WORD.findall(rewrite.old)[-1])
            proof = Proof.RENAME if is_same else Proof.CONVENTION
            if outline_of(document) and not any(
                uses_in(document, Rewrite(rewrite.new, b""), document.filled)
            ):
                for start, splices in uses_in(document, rewrite, self.unshared(by, document)):
                    found = (
                        None
                        if set(TOKEN.findall(rewrite.old)) & {*DOTS}
                        else first_name(rewrite, document, start)
                    )
                    if not found or (
                        is_global(*found) and not would_mislead(rewrite, *found, self.versions[by])
                    ):
                        yield self._place(by, rewrite, proof, document, splices)

    def _place(
        self, by: Side, rewrite: Rewrite, proof: Proof, document: Document, splices: list[Splice]
    ) -> Carried:
        return Carried(
            by, rewrite, proof, by.other if document is self.versions[by.other] else None, document, splices
        )


def _renames_with_qualifiers(inputs: MergeInputs, by: Side, texts: Versions[bytes]) -> list[Rewrite]:
    gone, found = words([texts.base]) - words([texts[by]]), set()
    for block in token_changes(texts.base, texts[by]).blocks.values() if gone else ():
        for a, b in block.replaced:
            if block.old[a] in gone and inputs.renames[by].apply(block.old[a]) == block.new[b]:
                before = block.old[max(a - 2, 0) : a]
                qualifier = b"".join(before) if before and before[-1] in DOTS else b""
                found.add(Rewrite(qualifier + block.old[a], qualifier + block.new[b]))
    return sorted(found)
