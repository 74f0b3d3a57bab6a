"""The words of a line that may be paths, and whether the line needs what they name."""

import os
import re
from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple

from recuse.checks.references.new_lines import Line
from recuse.syntax.file_kinds import folders_above, is_sample
from recuse.syntax.languages import scope_rules_of, source_of

_PATH = re.compile(  # after a variable, as in `$ROOT/conf` or `root + "/conf"`, it is taken for relative
    rb"""(?:(?:\$\w+|[})]|%~dp0|(?<=[\w})+.])["']|(?<=[+.] )["']|(?:(?<=Resource)|(?<=AsStream))\(")/"""
    rb"|(?<![\w.@+/$\\\x80-\xff-])(?:-I)?)"
    rb"(?P<path>[\w.@+\x80-\xff][\w.@+/\x80-\xff-]*+)(?P<glob>[*?${])?"
)
_JOINED = re.compile(  # `join(root, "conf", "app.ini")` and `root / "conf" / "app.ini"`
    rb"""(?i)(?:\b(?:join|joinpath|resolve|combine|paths?(?:\.get|\.of)?)\([^"'\n]{0,80}|/ )["']"""
    rb"""([\w.-]+(?:["']\)? ?[,/] ?["'][\w.-]+)++)["']"""
)
_TAKES_A_PATH = re.compile(  # comes before a name that needs no slash or dot to be a path
    rb"(?:^\s*(?:COPY|ADD)\s.*(?<=[\s\"])|\b(?:cd|pushd)\s+|\s-[CI]\s*|(?:add_subdirectory|subdir)\s*\(\s*|<module>"
    rb"|\b(?:working-directory|context|dockerfile|directory|path)\s*[:=]\s*)[\"']?$"
)
_MADE_OR_TESTED = re.compile(  # on any line of the file that names the path
    rb"(?i)\b(?:mkdir|touch|tee|wildcard|makedirs)\b|(?:\[|\btest|!)\s+-[edfrsx]\s|exist|is_?(?:file|dir)"
    rb"""|write|["']w[bt+]?["']|(?:\s>>?|\s-o|--out\w*=?)\s*["']?\S*\0"""
)
_NOT_READ = re.compile(  # in the command, its keys or the file's name: the path is deleted, shown or only matched
    rb"(?i)\b(?:rm|rmdir|rimraf|del|echo|printf?|optional|paths|omit|description|label(?:er|s)?|title|body)\b"
    rb"|ignore(?!-scripts)|exclude|skip|remove|unlink|delete|legacy|(?:^|\s)-include\b|--from=|CODEOWNERS"
    rb"|\bgit (?:show|diff|log)\b|steps/name\s"
)
_IMPORT = re.compile(rb"""\b(?:import|from|export|require\w*|include\w*)\b[\s(]*(?:__DIR__ ?\. ?)?["'<]/?$""")
_SOURCED = re.compile(rb"""(?:^|\s)(?:source|\.)\s+["']?(?:\$[^;&|]*/)?$""")
_SCRIPT = re.compile(r"\.(?:(?:ba|z|k)?sh|bat|cmd|ps1|gradle(?:\.kts)?|cmake|mk)$|(?:^|/)[^./]+$|CMakeLists")
DOCKERFILE = r"(?i)(?:docker|container)file[^/]*$"
_WINDOWS = ("proj", ".sln", ".props", ".targets", ".nuspec", ".bat", ".cmd", ".ps1")


class WrittenPath(NamedTuple):
    line: Line
    column: int
    end: int
    name: bytes  # with slashes, and without the part that a pattern matches

    @property
    def before(self) -> bytes:
        return self.line.text[: self.column]

    @property
    def after(self) -> bytes:
        return self.line.text[self.end :]

    @property
    def has_folder(self) -> bool:
        return b"/" in self.name.strip(b"/")

    @property
    def is_whole_string(self) -> bool:
        return self.before.endswith((b'"', b"'", b"`", b"/")) and not self.after[:1].isspace()

    @property
    def is_in_program(self) -> bool:
        """Whether only a string can be a path here. In scripts, build files and data, any word can."""
        is_program = source_of(self.line.path) and not _SCRIPT.search(self.line.path)
        return bool(is_program) and b"//go:embed" not in self.before

    def is_meant_as(self, target: str) -> bool:
        """Whether the word stands for that path, and is not an import, which the check of interfaces follows."""
        line, own, its = self.line, scope_rules_of(self.line.path), scope_rules_of(target)
        is_module = own and (its.family == own.family if its else "." not in basename(target))
        if is_module and (_IMPORT.search(self.before) or _SOURCED.search(self.before)):
            return False
        if line.is_prose_at(self.column):
            return self.has_folder or (self.before.endswith((b"](", b"`")) and b"." in self.name)
        if self.is_in_program:
            is_file = self.is_whole_string and b"." in self.name
            return bool(line.kind_at(self.column)) and (self.has_folder or is_file)
        is_last = not self.after.strip(b'"] \r\n')
        if (
            is_last
            and re.search(DOCKERFILE, line.path)
            and re.match(rb"\s*(?:COPY|ADD|WORKDIR)\b", self.before)
        ):
            return False  # a place in the image
        return b"/" in self.name or b"." in self.name or bool(_TAKES_A_PATH.search(self.before))

    def needs(self, target: str) -> bool:
        """Whether something fails without that path."""
        line = self.line
        if line.is_prose_at(self.column) or self._is_optional():
            return False
        if self.is_in_program:
            is_far = dirname(target) in folders_above(line.own_path)[1:]
            return self.is_whole_string and (b"/" in self.name or not (is_far or is_sample(line.path)))
        if self.has_folder or (re.search(DOCKERFILE, line.path) and _TAKES_A_PATH.search(self.before)):
            return True  # a build's context may be any folder above its Dockerfile
        starts = ("", dirname(line.own_path))
        is_near = any(normpath(join(start, os.fsdecode(self.name))) == target for start in starts)
        return is_near and not any(
            b"git clone" in text for text in [*line.document.lines[: line.number], self.before]
        )

    def _is_optional(self) -> bool:
        line, word = self.line, self.line.text[self.column : self.end]
        keys = line.keys_at(self.column).encode() if line.document.language.data else b""
        command = re.split(rb"&&|[;|]", self.before)[-1] + re.split(rb"&&|[;|]", self.after)[0]
        if _NOT_READ.search(b" ".join((os.fsencode(basename(line.path)), keys, command))):
            return True
        namesakes = (text.replace(word, b"\0") for text in line.document.lines if word in text)
        return any(map(_MADE_OR_TESTED.search, namesakes))


def written_paths(line: Line) -> Iterator[WrittenPath]:
    text = line.text.replace(b"\\", b"/") if line.path.endswith(_WINDOWS) else line.text
    joined = list(_JOINED.finditer(text))
    for match in joined:
        yield WrittenPath(line, *match.span(1), b"/".join(re.findall(rb"[\w.-]+", match[1])))
    for match in _PATH.finditer(text):
        name, column = match["path"], match.start("path")
        name = name[: name.rfind(b"/") + 1] if match["glob"] else re.sub(rb"(?<=\w)\.+$", b"", name)
        if name and not any(each.start(1) <= column < each.end(1) for each in joined):
            yield WrittenPath(line, column, column + len(name), name)
