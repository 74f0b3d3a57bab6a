"""What a Gradle script may declare only once, in Groovy and in Kotlin alike: dependencies, plugins and tasks."""

import re
from collections.abc import Iterable, Iterator

from recuse.syntax.brackets import Group, Item
from recuse.syntax.definition_forms import Definition

_LINE = rb"[^\s;](?:,\s*+|[^\n;])*+"
_DEPENDENCY = re.compile(
    rb"""(?P<use>\w+)[\s(]+(?:(?:enforcedP|p)latform[\s(]+)?(?:group\s*[:=]\s*)?["'](?P<group>[\w.-]+)"""
    rb"""(?::|["'],\s*(?:name\s*[:=]\s*)?["'])(?P<name>[\w.-]+)(?::|["'],\s*(?:version\s*[:=]\s*)?["']?)"""
    rb"""(?P<version>(?:\$\{[^{}]*\}|[^\s"':@)])(?:\$\{[^{}]*\}|[\[(]?[\w.+$!\]-]|, ?(?=\d))*+)["']?"""
    rb"""(?P<artifact>[:@][^"']*|,\s*(?:classifier|ext)\b.*)?"""
)
_PLUGIN = re.compile(rb"""id[\s(]+["']([\w.-]+)["']""")
_TASK = re.compile(
    rb"""(?:task[ (]+["']?|tasks\.(?:register|create)(?:<\w+>)?[ (]+["'])([\w-]+)(?:["']|\s*[({]|\s*\Z)"""
)
_MAIN = (b"api", b"implementation", b"compile")  # they feed one class path


def declarations(text: bytes, groups: Iterable[Group]) -> Iterator[Definition]:
    for group in groups:
        if not group.parent:
            yield from _named(text, group, _TASK, "task")
        elif group.opener == b"{" and group.before.strip() == b"plugins":
            yield from _named(text, group, _PLUGIN, "plugin")
        elif group.opener == b"{" and group.before.strip() == b"dependencies":
            for item in group.items(_LINE):
                yield from _dependency(text, item, b"%d" % group.parent.start)


def _named(text: bytes, group: Group, pattern: re.Pattern[bytes], noun: str) -> Iterator[Definition]:
    for item in group.items(_LINE):
        if found := pattern.match(text, item.start, item.end):
            yield Definition(
                (noun.encode(), b"%d" % group.start, found[1]), found[1], noun, item.start, item.end
            )


def _dependency(text: bytes, item: Item, project: bytes) -> Iterator[Definition]:
    """Of two versions, Gradle takes the higher and says nothing. One in a variable may be equal to the other."""
    if found := _DEPENDENCY.match(text, item.start, item.end):
        use, version = _MAIN[0] if found["use"] in _MAIN else found["use"], found["version"]
        key = project, use, found["group"], found["name"], found["artifact"] or b""
        is_literal = re.fullmatch(rb"[\d\[(][^$]*", version) is not None
        yield Definition(
            key, found["name"], "dependency", item.start, item.end, version, is_literal, is_free=True
        )
    elif re.fullmatch(
        rb"\w+(?:\(\)| +[\w.]+(?:\(\))?| +\?+)", item.head
    ):  # a project, or an entry of a catalogue
        source = text[item.start : item.end]
        yield Definition((), source.split(b" ", 1)[-1], "dependency", item.start, item.end, is_free=True)
