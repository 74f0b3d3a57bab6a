"""Make targets and npm scripts, and the commands that run them."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from posixpath import basename, dirname, join, normpath

from recuse.checks.references.kind import Kind, Mention, Scope, keys_under
from recuse.syntax.document import Document
from recuse.syntax.languages import scope_rules_of

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_MAKE_FILES = r"(?:^|/)(?:GNUm|[Mm])akefile(?:\.(?!am$|in$)\w+)?$|\.(?:mk|mak|make)$"
_RULE = re.compile(rb"(?m)^(?!\t)((?:[^\n:=#\\]|\\\r?\n)++)::?+(?!=)(?![^\n;#]*=)")
_INCLUDE = re.compile(rb"(?m)^ *[-s]?include\s+(.+)")

_COMMAND = (
    rb"""(?:^|[;&|(`"'\[]|:\s|\b(?:RUN|CMD|run|sudo|exec|time|then|do|if|sh)\s)[\s@+$>-]*(?:\w+=\S*\s+)*"""
)
_WORDS = rb"(?:[ \t]+[^\s;&|#`]+)*?[ \t]+$"
_OPTIONS = rb"(?:\s+(?:(?:--prefix|--cwd|--dir|-C)\s+\S+|-\S+))*"
_MAKE = re.compile(_COMMAND + rb"(?:g?make|\$[({]MAKE[)}])" + _WORDS)
_NPM = re.compile(
    rb"\b(?:(?:npm|pnpm|yarn|bun)%b\s+run(?:-script)?%b\s+|(?P<short>(?:yarn|pnpm|npm)%b\s+)|(?:run-[sp]|npm-run-all)%b)$"
    % (_OPTIONS, _OPTIONS, _OPTIONS, _WORDS)
)
_NPM_COMMANDS = (  # of yarn and pnpm, which need no script
    *(b"add", b"audit", b"cache", b"check", b"dedupe", b"deploy", b"exec", b"init", b"install", b"link"),
    *(b"pack", b"publish", b"remove", b"run", b"setup", b"update", b"upgrade", b"version"),
)
_WORD_END = re.compile(rb"""[\s;&|)`"'\\]|$""")
_FOLDER = re.compile(rb"""(?:\bcd\s+|\s-C\s*|\s--(?:directory|prefix|cwd|dir)[=\s]+)["']?([^\s;&"']+)""")
_ELSEWHERE = re.compile(rb"\s(?:-[fwrF]|--(?:file|filter|workspaces?|recursive|if-present))\b")
_MOVES = re.compile(rb"""\b(?:cd|pushd)\s+["']?(?:[\w/~]|\.\.?/\w)|working[-_]directory|\bgit clone\b""")


def _runs_in(mention: Mention, *names: str) -> Scope | None:
    """The file of these names that a command on the line reads. It is not sure after an earlier `cd`."""
    command = mention.before + re.split(rb"[;&|]", mention.after)[0]
    if not _WORD_END.match(mention.after) or _ELSEWHERE.search(re.split(rb"[;&|]", command)[-1]):
        return None
    if folders := _FOLDER.findall(command):
        paths = (
            normpath(join(start, *map(os.fsdecode, folders), name))
            for start in (dirname(mention.path), "")
            for name in names
        )
        return Scope([path for path in paths if path in mention.tree][:1])
    line, found = mention.line, mention.above(*names)
    if re.search(_MAKE_FILES, mention.path) or basename(mention.path) in names:
        return Scope(found[:1])  # each command starts afresh
    is_text = scope_rules_of(mention.path) and line.kind_at(mention.column)  # perhaps a message
    near = b"".join(line.document.lines[: line.number + 4])
    return Scope(found[:1] + found[1:][-1:], not is_text and not _MOVES.search(near))


def _targets(document: Document) -> Iterator[tuple[bytes, int]]:
    for rule in _RULE.finditer(document.text):
        yield from ((name, rule.start()) for name in rule[1].split() if re.fullmatch(rb"\w[\w./-]*", name))


def _with_includes(mention: Mention, makefile: str) -> list[str]:
    """The makefile and all that it includes. A variable in such a path stands for anything."""
    files = [makefile]
    for path in files:
        for words in _INCLUDE.findall(mention.read(path)):
            for word in os.fsdecode(re.sub(rb"\$[({]\w+[)}]/?|\$\(wildcard|\)|\.\.?/", b"*", words)).split():
                pattern = word.rstrip("*")
                alike = (it for it in mention.tree if it.endswith(pattern.rpartition("*")[2]))
                fragments = (it for it in alike if fnmatchcase(it, f"*{pattern}"))
                files += [it for it in fragments if word.strip("*") and it not in files]
    return files


def _is_prerequisite(mention: Mention) -> bool:
    document, first = mention.line.document, mention.line.number
    while first and document.lines[first - 1].rstrip().endswith(b"\\"):
        first -= 1
    before = b"".join(document.lines[first : mention.line.number]) + mention.before
    rule = _RULE.match(before + mention.after)
    is_listed = rule and rule.end() <= len(before) and not re.search(rb";|\$\([^)]*$", before[rule.end() :])
    is_goal = re.match(rb"\.DEFAULT_GOAL\s*:?=\s*$", before)
    is_word = re.search(rb"[\s:|=]$", before) and _WORD_END.match(mention.after)
    return bool(is_word and (is_goal or (is_listed and not before.startswith(b".PHONY"))))


def _target(mention: Mention) -> Scope | None:
    scope: Scope | None = None
    if _MAKE.search(mention.before) and not mention.before.rstrip().endswith(b"-C"):
        scope = _runs_in(mention, *_MAKEFILES)
    elif re.search(_MAKE_FILES, mention.path) and _is_prerequisite(mention):
        users = [it for it in mention.above(*_MAKEFILES) if mention.path in _with_includes(mention, it)]
        scope = Scope(users[:1] or [mention.path])
    if not scope:
        return None
    files = [path for makefile in scope.files for path in _with_includes(mention, makefile)]
    name = os.fsdecode(mention.name)
    sources = (
        join(dirname(path), name + end) for path in scope.files for end in ("", ".c", ".cc", ".cpp", ".sh")
    )
    if any(path in mention.tree for path in sources):  # it needs no rule
        return Scope(files, False) if mention.tree is not mention.merge.result else None
    return Scope(
        files, scope.is_sure and not _may_compute(b"\n".join(map(mention.read, files)), mention.name)
    )


def _may_compute(text: bytes, name: bytes) -> bool:
    """Whether a pattern rule, or a rule for the words of a variable, may make the target."""
    targets = [word for rule in _RULE.findall(text) for word in rule.split()]
    if any(
        fnmatchcase(name, word.replace(b"%", b"*")) for word in targets if b"%" in word or word == b".DEFAULT"
    ):
        return True
    is_value = re.search(rb"(?m)^(?!\t|\.PHONY)(?:.*[=,]|[ ]).*(?<![\w-])%b(?![\w-])" % re.escape(name), text)
    is_suffixed = b"." in name  # make has rules of its own for those
    return is_suffixed or bool(is_value and any(b"$" in word for word in targets))


def _script(mention: Mention) -> Scope | None:
    if not (command := _NPM.search(mention.before)):
        return None
    is_npm = command[0].startswith(b"npm ")
    if command["short"] and (
        mention.name not in (b"test", b"start") if is_npm else mention.name in _NPM_COMMANDS
    ):
        return None
    scope = _runs_in(mention, "package.json")
    if scope and not is_npm and any(b'"%b":' % mention.name in mention.read(path) for path in scope.files):
        return scope._replace(is_sure=False)  # yarn and pnpm would run the dependency of that name
    return scope


KINDS = (
    Kind("Make target", _MAKE_FILES, _targets, _target),
    Kind("npm script", r"(?:^|/)package\.json$", keys_under("scripts"), _script),
)
