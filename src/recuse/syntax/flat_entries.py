"""The entries of lockfiles and flat settings files, which patterns can read, as data."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from posixpath import basename
from typing import NamedTuple

from recuse.syntax.definition_forms import Definition
from recuse.syntax.lines import without_whitespace


class EntryFormat(NamedTuple):
    """A kind of flat file. In the pattern, `name` and `variant` identify an entry, and `section` opens a scope."""

    files: str  # globs, for the file's name or for its folder and name
    noun: str
    pattern: bytes
    loose: bool = False  # letter case and the kind of dash do not count in a name


_INI = rb"^(?:\[(?P<section>[^\]\n]+)\]|(?P<name>[^\s#;=:\[][^=:\[\n]*?)[ \t]*[=:].*)"

LISTINGS = (
    EntryFormat(
        "Cargo.lock poetry.lock uv.lock pdm.lock",
        "package",
        rb'^\[\[package\]\]\s+name = "(?P<name>.+)"\s+(?P<variant>version = .*(?:\s+source = .*)?)',
    ),
    EntryFormat("Gemfile gems.rb", "gem", rb"^gem [\"'](?P<name>[^\"']+)(?!.* (?:if|unless) |.*platform).*"),
    EntryFormat("composer.lock", "package", rb'^ {8}\{\s+"name": "(?P<name>[^"]+)"'),
    EntryFormat(
        "yarn.lock", "package", rb'(?:^|(?<=, ))"?(?P<name>@?[\w./-]+@[^",\n]+?)"?(?=, .*:\r?$|:\r?$)'
    ),
    EntryFormat(
        "go.mod",
        "module",
        rb"^(?:(?:exclude|replace|retract|tool) \((?s:.*?)^\)"
        rb"|(?:require)?[ \t]+(?P<name>[\w.~/-]+) v[^\s]+[ \t]*(?://.*)?\r?$)",
    ),
    EntryFormat(
        "go.mod go.work",
        "replacement of",
        rb"^(?:replace)?[ \t]+(?P<name>[\w.~/-]+)(?P<variant>(?:[ \t]+v\S+)?[ \t]+=>).*",
    ),
    EntryFormat("go.work go.mod", "directive", rb"^(?P<name>go|toolchain)[ \t]+\S.*"),
    EntryFormat("go.sum go.work.sum", "checksum", rb"^(?P<name>\S+ v\S+) h1:.*"),
    EntryFormat(
        "Gemfile.lock gems.locked",
        "gem",
        rb"^(?:(?P<section>[A-Z ]+)\r?$"
        rb"|(?:  |    )(?P<name>[\w.-]+)(?: \([^-)\n]*(?P<variant>-[^)\n]*)?\).*|!?\r?$))",
    ),
    EntryFormat(
        "*requirements*.txt *requirements*.in constraints*.txt requirements/*.txt requirements/*.in",
        "requirement",
        rb"^(?P<name>[A-Za-z0-9][\w.-]*(?:\[.*\])?)(?=[ \t]*(?:[<>=!~;@#\\]|\r?$))"
        rb"[^;#\n]*(?P<variant>;[^#\\\n]*)?",
        loose=True,
    ),
    EntryFormat(
        ".env .env.* *.env", "variable", rb"^(?:export )?(?P<name>[A-Za-z_]\w*)=(?!.*\$\{?(?P=name)\b).*"
    ),
    EntryFormat("*.properties", "key", rb"^[ \t]*(?P<name>[^\s#!=:]+)[ \t]*[=:](?:.*\\\r?\n)*.*"),
    EntryFormat("*.ini .editorconfig .flake8 .coveragerc .pylintrc .gitmodules", "key", _INI),
    EntryFormat("*.cfg", "key", rb"\A(?!(?:[#;].*\n|\s)*+\[)(?s:.*)|" + _INI),  # if it starts with a section
    EntryFormat(
        "*.strings",
        "key",
        rb'/\*(?s:.*?)(?:\*/|\Z)|^[ \t]*"?(?P<name>(?<=")(?:[^"\\\n]|\\.)++|[\w.]++)"?\s*=\s*"(?:[^"\\]|\\.)*+"\s*;',
    ),
)


def listings_of(path: str) -> list[EntryFormat]:
    """The kinds of entry that the file can hold."""
    name, with_folder = basename(path), "/".join(path.split("/")[-2:])
    return [
        listing
        for listing in LISTINGS
        if any(fnmatchcase(with_folder if "/" in glob else name, glob) for glob in listing.files.split())
    ]


def entries(path: str, text: bytes) -> Iterator[Definition]:
    """The file's entries; none if it is not of a known kind."""
    for listing in listings_of(path):
        section = b""
        for match in re.finditer(listing.pattern, text, re.MULTILINE):
            parts = match.groupdict(b"")
            section = parts.get("section") or section
            if name := parts["name"]:
                same = re.sub(rb"[_.]", b"-", name.lower()) if listing.loose else name
                key = (section, same, without_whitespace(parts.get("variant", b"")))
                yield Definition(key, name, listing.noun, *match.span())
