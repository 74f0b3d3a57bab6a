"""The entries of lockfiles and flat settings files, which patterns can read, as data."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from posixpath import basename
from typing import NamedTuple

from recuse.syntax.definition_forms import Definition
from recuse.syntax.lines import without_whitespace


class Listing(NamedTuple):
    """In the pattern, `name` and `variant` identify an entry, and `section` opens a new scope."""

    files: str  # globs, for the file's name or for its folder and name
    noun: str
    pattern: bytes
    loose: bool = False  # letter case and the kind of dash do not count in a name


_INI = rb"^(?:\[(?P<section>[^\]\n]+)\]|(?P<name>[^\s#;=:\[][^=:\[\n]*?)[ \t]*[=:].*)"

LISTINGS = (
    Listing(
        "Cargo.lock poetry.lock uv.lock pdm.lock",
        "package",
        rb'^\[\[package\]\]\s+name = "(?P<name>.+)"\s+(?P<variant>version = .*(?:\s+source = .*)?)',
    ),
    Listing("Gemfile gems.rb", "gem", rb"^gem [\"'](?P<name>[^\"']+)(?!.* (?:if|unless) |.*platform).*"),
    Listing("composer.lock", "package", rb'^ {8}\{\s+"name": "(?P<name>[^"]+)"'),
    Listing("yarn.lock", "package", rb'(?:^|(?<=, ))"?(?P<name>@?[\w./-]+@[^",\n]+?)"?(?=, .*:\r?$|:\r?$)'),
    Listing(
        "go.mod",
        "module",
        rb"^(?:(?:exclude|replace|retract|tool) \((?s:.*?)^\)"
        rb"|(?:require)?[ \t]+(?P<name>[\w.~/-]+) v[^\s]+[ \t]*(?://.*)?\r?$)",
    ),
    Listing(
        "Gemfile.lock gems.locked",
        "gem",
        rb"^(?:(?P<section>[A-Z ]+)\r?$"
        rb"|(?:  |    )(?P<name>[\w.-]+)(?: \([^-)\n]*(?P<variant>-[^)\n]*)?\).*|!?\r?$))",
    ),
    Listing(
        "*requirements*.txt *requirements*.in constraints*.txt requirements/*.txt requirements/*.in",
        "requirement",
        rb"^(?P<name>[A-Za-z0-9][\w.-]*(?:\[.*\])?)(?=[ \t]*(?:[<>=!~;@#\\]|\r?$))"
        rb"[^;#\n]*(?P<variant>;[^#\\\n]*)?",
        loose=True,
    ),
    Listing(
        ".env .env.* *.env", "variable", rb"^(?:export )?(?P<name>[A-Za-z_]\w*)=(?!.*\$\{?(?P=name)\b).*"
    ),
    Listing("*.properties", "key", rb"^[ \t]*(?P<name>[^\s#!=:]+)[ \t]*[=:](?:.*\\\r?\n)*.*"),
    Listing("*.ini setup.cfg .editorconfig .flake8 .coveragerc .pylintrc .gitmodules", "key", _INI),
)


def listing_of(path: str) -> Listing | None:
    name, with_folder = basename(path), "/".join(path.split("/")[-2:])
    for listing in LISTINGS:
        if any(fnmatchcase(with_folder if "/" in glob else name, glob) for glob in listing.files.split()):
            return listing
    return None


def entries(path: str, text: bytes) -> Iterator[Definition]:
    """Nothing, for a file of any other kind."""
    if not (listing := listing_of(path)):
        return
    section = b""
    for match in re.finditer(listing.pattern, text, re.MULTILINE):
        parts = match.groupdict(b"")
        section = parts.get("section") or section
        if name := parts["name"]:
            same = re.sub(rb"[_.]", b"-", name.lower()) if listing.loose else name
            key = (section, same, without_whitespace(parts.get("variant", b"")))
            yield Definition(key, name, listing.noun, *match.span())
