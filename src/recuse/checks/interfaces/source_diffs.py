"""How the result's source files differ from one parent's, without parsing any."""

import re
from collections import Counter
from collections.abc import Iterable
from os import fsencode
from posixpath import basename, dirname, splitext

from recuse.checks.interfaces.project import Project
from recuse.core import parallel
from recuse.core.lazy import lazy
from recuse.core.object_cache import ObjectCache
from recuse.core.sides import Side
from recuse.merging.result import MergedFile, MergeResult
from recuse.syntax.symbols.modules import Extent
from recuse.syntax.symbols.names import names_in
from recuse.syntax.symbols.quick_declarations import (
    RESHAPED,
    Headers,
    class_heads,
    difference,
    only_extends,
    reshaped,
)
from recuse.syntax.symbols.scope_rules import ScopeRules

_BATCH = 50  # files
_COMMENT_MARKS = (b"//", b"# ", b"/*", b"* ")
_LONG_CALL = re.compile(rb"\([^()\n]*+(?=\n((?:[^(){}]++|\([^()]*+\))*+)\))")
_CALLED = re.compile(rb"(?<![\w\x80-\xff])(?=([\w\x80-\xff$]{1,200}+)(?: ?\(|[<\[]|::<))")
_MEMBER = re.compile(rb"(?:\.|->|::)[\w$]++|(?<![\w$])[\w$]++(?=\.| = )")
_NAMED_FOR_FOLDER = {"__init__", "index", "mod", "lib.rs"}


class SourceDiff:
    """One file in a parent and in the result. A text is empty where a version lacks the file."""

    def __init__(self, result: Project, file: MergedFile, parent: Side, rules: ScopeRules) -> None:
        self.file = file
        self.rules = rules
        self.shares = rules.shares
        self.path = file.path
        self.old_path = file.paths[parent]
        self.moved = self.old_path not in (None, file.result_path)  # or deleted
        self._known = result.sources.known
        self._key = *(it and it.oid for it in (file.entries[parent], file.result)), self.old_path, self.path
        self.old_text, self.text = (
            result.sources.code(file.path, it) or b"" for it in (file.entries[parent], file.result)
        )

    @lazy
    def fresh(self) -> set[bytes]:
        """The lines of code that the parent lacks, and those that open brackets around one."""
        lines = set(self.text.split(b"\n")).difference(self.old_text.split(b"\n"))
        for match in _LONG_CALL.finditer(self.text) if self.old_text else ():
            if not lines.isdisjoint(match[1].split(b"\n")):
                lines.add(self.text[self.text.rfind(b"\n", 0, match.start()) + 1 : match.end()])
        return {line for line in lines if not line.lstrip().startswith(_COMMENT_MARKS)}

    @lazy
    def multiplied(self) -> set[bytes]:
        """The lines that the result has more often than the parent, such as the first of one more literal."""
        return set(Counter(self.text.split(b"\n")) - Counter(self.old_text.split(b"\n")))

    @lazy
    def fresh_text(self) -> bytes:
        return b"\n".join(self.fresh)

    @lazy
    def fresh_words(self) -> set[bytes]:
        return names_in(self.fresh, self.rules)

    @lazy
    def fresh_calls(self) -> set[bytes]:
        """The words that arguments follow, of values or of types."""
        return set(_CALLED.findall(self.fresh_text))

    @lazy
    def fresh_members(self) -> set[bytes]:
        """The words beside a dot or an arrow, or that are assigned to."""
        return names_in(_MEMBER.findall(self.fresh_text), self.rules)

    @lazy
    def fresh_methods(self) -> set[bytes]:
        """The methods that new lines declare outside their type."""
        return set(re.findall(self.rules.method_names, self.fresh_text))

    @property
    def removed_words(self) -> set[bytes]:
        return names_in(set(self.old_text.split(b"\n")).difference(self.text.split(b"\n")), self.rules)

    @lazy
    def _difference(self) -> tuple[Headers, Headers]:
        return self._known.get(("headers", self._key), tuple[Headers, Headers], self._compare_headers)

    def _compare_headers(self) -> tuple[Headers, Headers]:
        if self.shares is Extent.FOLDER:
            elsewhere = dirname(self.old_path or self.path) != dirname(self.path)
        else:
            elsewhere = self.rules.namespaces(self.old_text) != self.rules.namespaces(self.text)
        if not elsewhere:
            return difference(self.old_text, self.text, self.rules)
        gone, _ = difference(self.old_text, b"", self.rules)
        _, added = difference(b"", self.text, self.rules)
        return gone, added

    @property
    def added(self) -> Headers:
        return self._difference[1]

    @lazy
    def broken(self) -> Headers:
        """The declarations that are gone, or changed in a way that a user may notice."""
        if not self.old_path or (not self.file.result and self.shares is Extent.FILE):  # then imports fail
            return set()
        return self._known.get(("broken", self._key), Headers, self._find_broken)

    @property
    def is_compared(self) -> bool:
        """Whether `broken` takes no more work."""
        return not self.old_path or ("broken", self._key) in self._known

    def _find_broken(self) -> Headers:
        gone = {name for name, _ in self._difference[0]}
        others = reshaped(self.old_text, self.text, self.rules) - gone if self.text else set()
        for name, bases in class_heads(self.text) if others and not self.rules.typed else ():
            others |= {name} if bases & others else set()  # it inherits their fields
        return self._redeclared | {(name, RESHAPED) for name in others}

    @property
    def _redeclared(self) -> Headers:
        gone, added = self._difference
        if not gone or self.rules.typed or self.rules.says(self.rules.contract, self.text):
            return gone
        extended = {
            (name, old) for name, old in gone for it, new in added if it == name and only_extends(old, new)
        }
        return gone - extended

    @lazy
    def class_names(self) -> list[bytes]:
        return re.findall(
            rb"(?:class|struct|interface|trait|protocol|enum|module|object) ([A-Z]\w*+)", self.old_text
        )

    @lazy
    def module_name(self) -> bytes:
        """The word by which an import names the parent's file."""
        path = self.old_path or self.path
        stem = splitext(basename(path))[0].partition(".")[0]
        folder = basename(dirname(path))
        is_index = folder and self.shares is Extent.FILE and _NAMED_FOR_FOLDER & {stem, basename(path)}
        return fsencode(folder if is_index or self.shares is Extent.FOLDER else stem)


KnownDiffs = dict[tuple[MergedFile, Side], SourceDiff]


def compare_all(diffs: Iterable[SourceDiff], cache: ObjectCache) -> None:
    """Have workers put `broken` in the cache, if there is much to compare."""
    batches = parallel.batches([it for it in diffs if not it.is_compared], _BATCH)
    if len(batches) > 3:
        list(
            parallel.each(
                "Comparing declarations", lambda it: [len(each.broken) for each in it], batches, True, cache
            )
        )


def source_diffs(
    merge: MergeResult, result: Project, parent: Side, known: KnownDiffs | None = None
) -> list[SourceDiff]:
    """How each source file that can be read in both differs between the parent and the result."""
    sources, known = result.sources, {} if known is None else known
    files = [
        (file, rules)
        for file in merge.files
        if (file.entries[parent], file.paths[parent]) != (file.result, file.result_path)
        and (rules := sources.rules(file.path))
        and not merge.is_open(file)
    ]
    sources.load(entry for file, _ in files for entry in (file.entries[parent], file.result))
    return [
        known.setdefault((file, parent), SourceDiff(result, file, parent, rules))
        for file, rules in files
        if all(sources.code(file.path, it) is not None for it in (file.entries[parent], file.result))
    ]
