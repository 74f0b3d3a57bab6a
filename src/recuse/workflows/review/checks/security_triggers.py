"""Whether changed lines call for a security review. Names and paths decide, and never comments or prose."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache

from recuse.core.credentials import CREDENTIAL
from recuse.syntax.comments_and_strings import comments_and_strings
from recuse.syntax.diff import Hunk
from recuse.syntax.document import Document
from recuse.syntax.file_kinds import is_prose
from recuse.syntax.languages import TEXT, language_of
from recuse.workflows.review.checks.security_patterns import IN_PATHS, SUBJECTS

_NAME = re.compile(
    r"(?P<name>\.?[$@]?[A-Za-z_]\w*+(?:(?:\??\.|::|->|(?<=\bv)-)\$?[A-Za-z_]\w*+)*+)"
    r"(?:(?P<call>!?(?:<[^<>()]*+>)? ?\(| +[\"'])|(?P<index>\[)|[\"']* ?[=:]>? ?(?P<value>(?i:true|false))\b)?"
)
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SQL = re.compile(
    rb"\b(?:SELECT\b.+\bFROM|INSERT INTO|UPDATE\b.+\bSET|DELETE FROM|DROP TABLE|ORDER BY"
    rb"|WHERE(?= \S+ ?(?:=|IN|LIKE)))\b"
    rb"|\b(?:select (?:\*|[\w.]+(?:, ?[\w.]+)+) from|select \S+ from \S+ where|insert into \S+ ?(?:\(|values)"
    rb"|update \S+ set|delete from \S+ where)\b"
)
_INTERPOLATED = re.compile(rb"\{[^{}\n]*+\}|\$\([^()\n]*+\)|\$\w+|\\\([^()\n]*+\)")
_BETWEEN_TAGS = re.compile(rb"(?<=[^=-]>)[^<>{}=();&|$]++(?=<)")
_WITH_TAGS = re.compile(r"\.(?:html?|xml|resx|svg|vue|svelte|jsx?|tsx|php|erb)$")
_NO_NEWLINE = bytes(10 if byte == 10 else 32 for byte in range(256))
_SHELLS_OUT = re.compile(rb"`|%x[({\[]")  # in Ruby and PHP
_OPEN_ENDS = (b"(", b",", b"[", b"+", b"=", b"({", b'"""', b"`")  # of a line that goes on
_LONGEST = 60  # characters of a name in a phrase


def security_triggers(path: str, content: bytes, lines: Iterable[int]) -> list[str]:
    """One phrase for each subject that these lines of the file touch."""
    plain = Document(content, TEXT)
    changed = sorted({line for line in lines if 0 <= line < len(plain.lines)})
    found: dict[str, str] = {}
    if any(CREDENTIAL.search(plain.lines[line]) for line in changed):
        found["secrets"] = "a credential"
    if changed and not is_prose(path):
        code = Document(_code(path, content), TEXT)
        text = b"".join(code.lines[line] for line in _with_openers(code, changed))
        for subject, cause in (*_in_code(path, text), *_in_path(path)):
            found.setdefault(subject, cause)
    return [f"{subject}: {found[subject]}" for subject in SUBJECTS if subject in found]


def triggers_of_change(path: str, old: bytes, new: bytes, hunks: Sequence[Hunk]) -> list[str]:
    """The security triggers of the added lines and of the removed ones."""
    added = security_triggers(path, new, (line for hunk in hunks for line in hunk.new))
    removed = security_triggers(path, old, (line for hunk in hunks for line in hunk.old))
    return list(dict.fromkeys([*added, *removed]))


def _in_code(path: str, text: bytes) -> Iterator[tuple[str, str]]:
    names: dict[str, str] = {}
    for match in _NAME.finditer(text.decode(errors="replace")):
        value = f"={match['value']}" if match["value"] else ""
        ending = "(" if match["call"] else "[" if match["index"] else value.lower()
        shown = match["name"].lstrip(".")[-_LONGEST:] + (value if "=" in match[0] else "")
        names.setdefault(_in_words(match["name"]) + ending, shown)
    spelled, written = "\n".join(names), list(names.values())
    for subject in SUBJECTS:
        if hit := _pattern(SUBJECTS[subject]).search(spelled):
            name = written[spelled.count("\n", 0, hit.start())]
            yield subject, "`{}`".format("a credential" if CREDENTIAL.search(name.encode()) else name)
    if _SQL.search(text):
        yield "queries", "SQL text"
    if language_of(path).backticks and _SHELLS_OUT.search(text):
        yield "processes", "a command in backticks"


def _in_path(path: str) -> Iterator[tuple[str, str]]:
    for subject, words in IN_PATHS.items():
        if hit := _pattern(words).search(_in_words(path)):
            yield subject, f"`{hit[0]}` in the path"


@lru_cache(10_000)
def _in_words(name: str) -> str:
    """A name in one spelling for all languages: `Db::userID` is `db.user_id`."""
    return _HUMP.sub("_", re.sub(r"\?\.|::|->?", ".", name)).lower()


@cache
def _pattern(words: str) -> re.Pattern[str]:
    choices = (re.sub(r"[(\[]$|\.", r"\\\g<0>", word) for word in words.split())
    ended = (choice if choice.endswith(("\\(", "\\[", "\\.")) else f"{choice}(?![a-z])" for choice in choices)
    return re.compile(f"(?<![a-z0-9])(?:{'|'.join(ended)})", re.MULTILINE)


def _code(path: str, content: bytes) -> bytes:
    """The same lines, with prose blanked."""
    code = bytearray(content)
    for start, end, kind in comments_and_strings(path, content):
        text = content[start:end]
        if kind == "comment":
            code[start:end] = text.translate(_NO_NEWLINE)
        elif len(text.split(None, 1)) > 1 and not _is_code(content, start, text):
            code[start:end] = text.translate(_NO_NEWLINE)
            if text.startswith((b'"', b"'")):
                code[start] = ord('"')
            for match in _INTERPOLATED.finditer(text):
                code[start + match.start() : start + match.end()] = match[0]
    if _WITH_TAGS.search(path):
        return _BETWEEN_TAGS.sub(lambda match: match[0].translate(_NO_NEWLINE), bytes(code))
    return bytes(code)


def _is_code(content: bytes, start: int, string: bytes) -> bool:
    """Whether a string of several words is a query or a pipeline's command, and so no prose."""
    is_command = content[max(start - 10, 0) : start].rstrip().endswith((b"run:", b"script:", b"command:"))
    return is_command or bool(_SQL.search(b" ".join(string[:2000].split())))


def _with_openers(code: Document, lines: list[int]) -> list[int]:
    """The lines, with those above that open the calls whose arguments they are."""
    wanted = set(lines)
    for line in lines:
        while (line := code.indentation.parents[line]) >= 0 and code.lines[line].rstrip().endswith(
            _OPEN_ENDS
        ):
            wanted.add(line)
    return sorted(wanted)
