"""What a lockfile needs and has no entry for. Each reader takes linear time, and builds no syntax tree."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from posixpath import basename
from typing import Any, NamedTuple

_TOML_PACKAGE = re.compile(r'(?m)^\[\[package\]\]\r?\nname = "(.+)"\r?\n(?:version = "(.+)")?')
_YAML_PAIR = re.compile(r"""(?m)^( *)("[^"\n]*"|'[^'\n]*'|[^\s#]\S*?)(?::(?=\s)|(?= )) *([^\r\n]*)""")
_NEEDED = ("dependencies", "devDependencies", "optionalDependencies")


class Need(NamedTuple):
    name: str
    version: str  # or a range; empty if any will do
    offset: int  # in the text, read as Latin-1


def unmet(path: str, content: bytes) -> list[Need]:
    """The needs that no entry meets. Empty for a format that is not known, and for a text that is not in it."""
    reader = _READERS.get(basename(path))
    try:
        return list(reader(content.decode("latin-1"))) if reader else []
    except (ValueError, AttributeError, TypeError, RecursionError):  # left to the check of syntax
        return []


def _cargo(text: str) -> Iterator[Need]:
    """A name alone stands for its only version, so with two it names none."""
    packages = set(_TOML_PACKAGE.findall(text))
    counts = Counter(name for name, _ in packages)
    for match in re.finditer(r'(?m)^ +"([\w-]+)(?: ([^\s"]+))?[^"\n]*",?\r?$', text):
        name, version = match[1], match[2] or ""
        if (name, version) not in packages if version else counts[name] != 1:
            yield Need(name, version, match.start())


def _uv(text: str) -> Iterator[Need]:
    packages = {(name, each) for name, version in _TOML_PACKAGE.findall(text) for each in (version, "")}
    is_resolved = False  # else the table only repeats what a manifest asks for
    for match in re.finditer(r'(?m)^(\[.*)|^ +\{ name = "([^"]+)"(?:, version = "([^"]+)")?', text):
        if match[1]:
            is_resolved = "package" in match[1] and "metadata" not in match[1]
        elif is_resolved and (match[2], match[3] or "") not in packages:
            yield Need(match[2], match[3] or "", match.start())


def _poetry(text: str) -> Iterator[Need]:
    def normal(name: str) -> str:
        return re.sub(r"[-_.]+", "-", name).lower()

    names = {normal(name) for name, _ in _TOML_PACKAGE.findall(text)}
    for table in re.finditer(r"(?m)^\[package\.dependencies\]\r?\n((?:[^\[\r\n].*\n)*)", text):
        for match in re.finditer(r'(?m)^"?([\w.-]+)"? = "', table[1]):  # others have markers or are optional
            if normal(match[1]) not in names:
                yield Need(match[1], "", table.start(1) + match.start())


def _bundler(text: str) -> Iterator[Need]:
    gems = re.findall(r"(?m)^    ([\w.-]+) \(([^)-]+)", text)
    present = {(name, each) for name, version in gems for each in (version, "")}
    for match in re.finditer(r"(?m)^      ([\w.-]+)(?: \(= ([^),]+)\))?", text):
        if match[1] != "bundler" and (match[1], match[2] or "") not in present:
            yield Need(match[1], match[2] or "", match.start())


def _pairs(text: str) -> Iterator[tuple[list[str], str, int]]:
    """The keys that lead to each value of an indented text, with the value and its offset."""
    keys: list[str] = []
    for match in _YAML_PAIR.finditer(text):
        keys = [*keys[: len(match[1]) // 2], match[2].strip("\"'")]
        yield keys, match[3].strip("\"' "), match.start()


def _yarn(text: str) -> Iterator[Need]:
    headers = re.findall(r"(?m)^([^\s#].*):\r?$", text)
    ranges = {each.strip('" ').replace("@npm:", "@", 1) for header in headers for each in header.split(",")}
    for keys, value, offset in _pairs(text):
        if len(keys) == 3 and keys[1] in _NEEDED:
            wanted = value.removeprefix("npm:")
            if f"{keys[2]}@{wanted}" not in ranges:
                yield Need(keys[2], wanted, offset)


def _pnpm(text: str) -> Iterator[Need]:
    pairs = list(_pairs(text))
    table = "snapshots" if any(keys == ["snapshots"] for keys, _, _ in pairs) else "packages"
    entries = {keys[1].lstrip("/") for keys, _, _ in pairs if len(keys) == 2 and keys[0] == table}
    for keys, value, offset in pairs:
        place = keys[:-1] if keys[-1] == "version" and keys[-3:-2] and keys[-3] in _NEEDED else keys
        is_need = (
            len(place) > 1 and place[-2] in _NEEDED and value and not value.startswith(("link:", "file:"))
        )
        if is_need and entries.isdisjoint(
            (f"{place[-1]}@{value}", f"{place[-1]}/{value}", value.lstrip("/"))
        ):
            yield Need(place[-1], value, offset)


def _npm(text: str) -> Iterator[Need]:
    lock = json.loads(text)
    packages = lock.get("packages") or dict(_npm_1("", lock))
    missing: dict[tuple[str, str], set[str]] = defaultdict(set)
    for folder, package in packages.items():
        for name, wanted in (package.get("devDependencies", {}) | package.get("dependencies", {})).items():
            found = _installed(packages, folder, name)
            if found is None or not _satisfies(found.get("version", ""), wanted):
                missing[name, wanted].add(folder)
    folder = ""
    for match in re.finditer(r'(?m)^\s*"([^"\n]*)": (?:"([^"\n]*)"|\{)', text) if missing else ():
        if match[2] is None:
            folder = match[1] if match[1] in packages else folder
        elif (users := missing.get((match[1], match[2]))) and (folder in users or "packages" not in lock):
            yield Need(match[1], match[2], match.start(1))


def _npm_1(folder: str, package: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """The nested entries of the first format, as the later ones list them."""
    for name, inner in package.get("dependencies", {}).items():
        path = f"{folder}/node_modules/{name}".lstrip("/")
        yield path, {"version": inner.get("version", ""), "dependencies": inner.get("requires", {})}
        yield from _npm_1(path, inner)


def _installed(packages: dict[str, dict[str, Any]], folder: str, name: str) -> dict[str, Any] | None:
    """The entry that Node would load for the name from the folder."""
    while (found := packages.get(f"{folder}/node_modules/{name}".lstrip("/"))) is None and folder:
        folder = folder.rpartition("/")[0]
    return found


def _satisfies(version: str, wanted: str) -> bool:
    """Whether the version is in a range such as `1.2.3`, `^1.2.3` or `~1.2.3`. It is in any other."""
    have, want = (re.fullmatch(r"([~^]?)(\d+)\.(\d+)\.(\d+)", each) for each in (version, wanted))
    if not have or not want:
        return True
    ours, least = ([int(part) for part in each.groups()[1:]] for each in (have, want))
    fixed = {"": 3, "~": 2, "^": next((at for at, part in enumerate(least, 1) if part), 3)}[want[1]]
    return ours >= least and ours[:fixed] == least[:fixed]


_READERS: dict[str, Callable[[str], Iterator[Need]]] = {
    "Cargo.lock": _cargo,
    "uv.lock": _uv,
    "poetry.lock": _poetry,
    "Gemfile.lock": _bundler,
    "yarn.lock": _yarn,
    "pnpm-lock.yaml": _pnpm,
    "package-lock.json": _npm,
    "npm-shrinkwrap.json": _npm,
}
