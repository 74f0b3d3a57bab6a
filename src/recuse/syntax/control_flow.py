"""Under which conditions a line runs, and whether it can run at all."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node

from recuse.core.lazy import lazy
from recuse.syntax.document import Document
from recuse.syntax.indentation import width_of
from recuse.syntax.language import Language, grammar
from recuse.syntax.tokens import has_word

_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(if|el|endif).*", re.MULTILINE)
_BARE_HEADER = re.compile(rb"\s*(?:\} *)?(?:(?:else +)?(?:if|while|for) *\(.*\)|else)\s*")
_JUMP = re.compile(
    rb"^[ \t]*(?:(?:return|raise|throw|break|continue|goto|exit|next(?=\r?$)|exec(?= +(?!\d+[<>])[\w$\"./]))(?![\w.:-])"
    rb"(?! *(?:[-+*/|]?=|,))"
    rb"|(?:panic!?|unreachable!|abort|die|log\.Fatal\w*|(?:os|sys|System|\w*:*process)[.:]+[Ee]xit)\()",
    re.MULTILINE,
)
_CONDITION_AFTER = re.compile(rb"""(?:"[^"]*"|'[^']*'|[^"'#])*? (?:if|unless) (?!.* else\b)(?!.*[{(]\s*$)""")
_CONDITION_BEFORE = re.compile(rb"(?:&&|\|\||\?:|\b(?:and|or))[ \t\\]*\r?$")
_SECTION = re.compile(rb"\[|FROM |Host |#+ ")
_NEVER = re.compile(
    rb"^[ \t]*(?:\} *else +)?(?:if|elif|while)[ (]+(?:false|False|0)(?:[ )]*(?:[:{;]|then|\r?$)| +(?:&&|and) )",
    re.MULTILINE,
)
_NEVER_COMPILED = re.compile(rb"[ \t]*#[ \t]*if +\(?(?:0|false)\)?\s*(?:/[/*].*)?\s*")
_ENTRY_POINT = re.compile(
    rb"(?:case|default|when|else|elif|elsif|rescue|ensure|end|fi|done|esac|function|async function|fn)\b"
    rb"|#|;;|(?:::)?\w+:"
)
_EXIT = re.compile(rb"^[ \t]*(?:exit(?: \d+)?|return\(\))[ \t]*\r?$", re.MULTILINE)
_CATCH_ALL = re.compile(
    rb"^[ \t]*(?:_ *[-=]>|case _ *(?::|=>)|\*\)"
    rb"|except(?: (?:Base)?Exception(?: as \w+)?)? *:|rescue(?: +=> *\w+)? *\r?$)",
    re.MULTILINE,
)
_HANDLERS = (b"except", b"rescue")
_NOT_CAUGHT = re.compile(rb"except:|(?:except|rescue)\b.*(?:\b(?:Base)?Exception\b|Exit|Interrupt|Cancel)")
_BRANCH = re.compile(rb"\s*(?:\} *)?(?:(?P<last>else *[:{]?\s*$)|(?P<first>if)\b|elif\b|elsif\b|else if\b)")
_ACCESS = re.compile(rb"^[ \t]+(?:private|protected|public)[ \t]*\r?$", re.MULTILINE)
_CONTINUATION = re.compile(rb"[)\]}.?:+|&]")


def is_nested(language: Language) -> bool:
    """Whether it can be told in which block a line is. Where indentation is layout, that takes a grammar."""
    return language.has_blocks or language.indented


class ControlFlow:
    """Of one document."""

    def __init__(self, document: Document) -> None:
        self.document = document

    def guards(self, line: int) -> list[int]:
        """The lines that open each block around this one: `if`, `else`, loops, functions, `#ifdef` and so on."""
        blocks = (
            self._blocks[line]
            if self.document.language.has_blocks and not self.document.language.data
            else self._by_layout(line)
        )
        return [*blocks, *self._directives.get(line, ()), *self._bare_header(line), *self._access(line)]

    def depth(self, line: int) -> int:
        """How many blocks are around the line, those of functions and classes too."""
        document = self.document
        if not document.language.has_blocks:
            return document.indentation.depth(line)
        unbraced = *self._directives.get(line, ()), *self._bare_header(line)
        return document.nesting_at(document.first_offset(line)) + len(unbraced)

    def _by_layout(self, line: int) -> list[int]:
        """The lines that it is indented under, and its section's heading, which may be one of them."""
        return list(dict.fromkeys([*self.document.indentation.ancestors(line), *self._section(line)]))

    def _section(self, line: int) -> list[int]:
        """The `[header]`, build stage or heading above a line of a file that is not a program."""
        at = bisect_right(self._sections, line)
        return [self._sections[at - 1]] if at and self._sections[at - 1] != line else []

    @lazy
    def _sections(self) -> list[int]:
        language = self.document.language
        lines = () if language.program else enumerate(self.document.lines)
        return [n for n, text in lines if _SECTION.match(text) and text.startswith(b"#") == language.prose]

    @lazy
    def _blocks(self) -> list[tuple[int, ...]]:
        document = self.document
        guards: list[tuple[int, ...]] = [()] * len(document.lines)
        for node in sorted(
            set(document.marked.get("block", ())), key=lambda it: (it.start_byte, -it.end_byte)
        ):
            first, last = document.line_at(node.start_byte), document.line_at(node.end_byte - 1)
            is_closed = document.first_offset(last) == node.end_byte - 1  # as in `} else {`
            inner = range(first + (document.first_offset(first) < node.start_byte), last + 1 - is_closed)
            if inner and (header := self._header(node)) is not None:
                guards[inner.start : inner.stop] = [(*guards[inner.start], header)] * len(inner)
        return guards

    def _header(self, block: Node) -> int | None:
        """The line that opens a block. None for the body of a function or a class, which has a name to go by."""
        document, owner = self.document, block.parent
        if owner is None or owner in document.entity_nodes:
            return None
        keyword = block.prev_sibling
        start = keyword.start_byte if keyword and keyword.type == "else" else owner.start_byte
        return document.line_at(start) if owner.type != block.type and start < block.start_byte else None

    def _bare_header(self, line: int) -> list[int]:
        """The `if (x)` right above a statement that has no braces."""
        lines = self.document.lines
        header = line and self.document.language.has_blocks and _BARE_HEADER.fullmatch(lines[line - 1])
        is_bare = header and lines[line - 1].count(b"(") == lines[line - 1].count(b")")
        return [line - 1] if is_bare and not lines[line].lstrip().startswith(b"{") else []

    def _access(self, line: int) -> list[int]:
        """The `private` that stands by itself above a member of a class."""
        at, parents = bisect_right(self._access_lines, line - 1), self.document.indentation.parents
        above = self._access_lines[at - 1 : at]
        return [each for each in above if parents[each] == parents[line] >= 0]

    @lazy
    def _access_lines(self) -> list[int]:
        document = self.document
        found = _ACCESS.finditer(document.text) if document.language.program else ()
        return [document.line_at(match.start()) for match in found]

    @lazy
    def _directives(self) -> dict[int, tuple[int, ...]]:
        """For each line under an `#if`, the directives that lead to it."""
        document, found = self.document, {}
        stack: list[tuple[int, ...]] = [()]
        start = 0
        for match in _DIRECTIVE.finditer(document.text) if document.language.macros else ():
            line = document.line_at(match.start())
            found.update(dict.fromkeys(range(start, line) if stack[-1] else (), stack[-1]))
            start = line + 1
            if match[1] == b"if":
                stack.append((*stack[-1], line))
            elif len(stack) > 1:
                stack[-1:] = [(*stack[-2], line)] if match[1] == b"el" else []
        return found

    @lazy
    def dead(self) -> dict[int, int]:
        """The lines that can never run, each with the jump or the constant condition that is to blame."""
        document, lines = self.document, self.document.lines
        if not document.language.program:  # it may hold a script
            exits = () if document.language.prose else _EXIT.finditer(document.text)
            starts = (document.line_at(match.start()) for match in exits)
            return {line: jump for jump in starts for line in self._rest_of_block(jump)}
        found = {
            line: guard
            for line, guards in (self._directives.items() if _has_zero_directive(document.text) else ())
            for guard in guards
            if _NEVER_COMPILED.fullmatch(lines[guard])
        }
        for pattern, lines_after in (
            (_JUMP, self._after_jump),
            (_NEVER, self._under),
            (_CATCH_ALL, self._later_cases),
        ):
            for match in pattern.finditer(document.text):
                line = document.line_at(match.start())
                if (dead := list(lines_after(line))) and not document.spans_in(match.end() - 1, match.end()):
                    found.update(dict.fromkeys(filter(self._is_code, dead), line))
        return found

    def _is_code(self, line: int) -> bool:
        offset = self.document.first_offset(line)
        return has_word(self.document.lines[line]) and not self.document.spans_in(offset, offset + 1)

    def _after_jump(self, jump: int) -> Iterator[int]:
        """The rest of its block, and of the block around an `if` that ends in a jump whichever branch runs."""
        text = self.document.lines[jump]
        if self._is_conditional(jump):
            return
        if text.lstrip().startswith(b"raise") and not _has_raise(self.document.language):
            return
        yield from self._rest_of_block(jump)
        header = self.document.indentation.parents[jump]
        if header >= 0 and self._ends_every_branch(header):
            yield from self._rest_of_block(header)

    def _is_conditional(self, jump: int) -> bool:
        """Whether the jump's own statement has a condition: on the line above, or after it on its last line."""
        document, lines = self.document, self.document.lines
        above = jump and _CONDITION_BEFORE.search(lines[jump - 1])
        end = document.starts[jump - 1] + above.start() if above else 0
        if self._bare_header(jump) or (above and not document.spans_in(end, end + 1)):
            return True
        last = jump
        while last + 1 < len(lines) and _goes_on(lines[jump], lines[last + 1]):
            last += 1
        if last == jump or not (after := _CONDITION_AFTER.match(lines[last])):
            return _CONDITION_AFTER.match(lines[jump]) is not None
        before = b"".join([*lines[jump:last], after[0]])  # within brackets, the `if` is a comprehension's
        return sum(map(before.count, b"([{")) == sum(map(before.count, b")]}"))

    def _rest_of_block(self, statement: int) -> Iterator[int]:
        """The lines after a statement, to the end of its block or a label."""
        lines = self.document.lines
        width, has_ended = width_of(lines[statement]), False
        for line in range(statement + 1, len(lines)):
            if text := lines[line].lstrip():
                is_level = (own := width_of(lines[line])) == width
                is_remark = text.startswith((b"# ", b"//"))
                if not is_remark and (own < width or (is_level and _ENTRY_POINT.match(text))):
                    return
                has_ended |= is_level and not is_remark and not _CONTINUATION.match(text)
                if has_ended:
                    yield line

    def _ends_every_branch(self, header: int) -> bool:
        """Whether the line is an `else`, and each branch before it has a jump of its own."""
        lines, parents = self.document.lines, self.document.indentation.parents
        if not (branch := _BRANCH.match(lines[header])) or not branch["last"]:
            return False
        has_jump = False
        for line in range(header - 1, parents[header], -1):
            if lines[line].isspace():
                continue
            if parents[line] != parents[header]:
                is_jump = _JUMP.match(lines[line]) and not _CONDITION_AFTER.match(lines[line])
                has_jump |= bool(is_jump) and parents[parents[line]] == parents[header]
            elif not has_jump or not (branch := _BRANCH.match(lines[line])):
                return False
            elif branch["first"]:
                return True
            else:
                has_jump = False
        return False

    def _later_cases(self, catch_all: int) -> Iterator[int]:
        """The cases, or the handlers of exceptions, that follow one which takes all."""
        lines = self.document.lines
        width, is_past = width_of(lines[catch_all]), False
        is_handler = lines[catch_all].lstrip().startswith(_HANDLERS)
        for line in range(catch_all + 1, len(lines)):
            text, own = lines[line].strip(), width_of(lines[line])
            if text and own <= width and not _CONTINUATION.match(text) and not self.document.is_comment(line):
                is_case = text.startswith(_HANDLERS) == is_handler and text != b"esac"
                if own < width or not is_case or _NOT_CAUGHT.match(text):
                    return
                is_past = True
            elif text and own < width:
                return
            if is_past:
                yield line

    def _under(self, header: int) -> Iterator[int]:
        lines = self.document.lines
        width = width_of(lines[header])
        for line in range(header + 1, len(lines)):
            text = lines[line].strip()
            is_inside = width_of(lines[line]) > width or (
                not text.startswith(b"}")
                and self.document.language.has_blocks
                and header in self.guards(line)
            )
            if text and text != b"{" and not is_inside:
                return
            yield line


def _goes_on(first: bytes, line: bytes) -> bool:
    """Whether the line is still part of the statement that starts on the first."""
    deeper = width_of(line) - width_of(first)
    return not line.isspace() and (
        deeper > 0 or (deeper == 0 and line.lstrip().startswith((b")", b"]", b"}")))
    )


def _has_raise(language: Language) -> bool:
    """Whether `raise` throws. In C, it sends a signal and returns."""
    return (
        not language.grammar
        or language.raise_is_call
        or bool(grammar(language).id_for_node_kind("raise", False))
    )


def _has_zero_directive(text: bytes) -> bool:
    return re.search(rb"#[ \t]*if +\(?(?:0|false)", text) is not None


@lru_cache(8)  # a file is checked once for each of its conflicts, and for each edit that may have moved
def control_flow(document: Document) -> ControlFlow:
    return ControlFlow(document)
