"""XML, read by expat. The root element tells the kind: Android resources, Maven, MSBuild, Qt, .resx or a plist."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from xml.parsers import expat

from recuse.syntax.definition_forms import Definition, PackageRules
from recuse.syntax.language import strict
from recuse.syntax.languages.markup import MARKUP

_XML_START = rb"\A(?:\xef\xbb\xbf)?\s*<(?:\?xml\b|!DOCTYPE\b|TS[ >])"
_RESOURCES = "string plurals array color dimen bool integer fraction drawable style"
_MAVEN_RECORDS = ("project", "parent", "build", "profile", "dependency", "plugin", "execution")
_MAVEN_LISTS = {
    ("dependencies", "dependency"): "groupId artifactId type classifier",
    ("plugins", "plugin"): "groupId artifactId",
    ("profiles", "profile"): "id",
    ("executions", "execution"): "id",
    ("repositories", "repository"): "id",
}
_MAVEN_DEFAULTS = ("", "jar", "org.apache.maven.plugins")
_REFERENCES = (
    "PackageReference",
    "PackageVersion",
    "GlobalPackageReference",
    "ProjectReference",
    "Reference",
)
_SOURCES = ("Compile", "ClCompile", "EmbeddedResource")


@dataclass(slots=True)
class _Element:
    tag: str
    attributes: dict[str, str]
    start: int
    end: int = 0
    text: list[str] = field(default_factory=list)
    children: list["_Element"] = field(default_factory=list)

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def text_of(self, tag: str) -> str:
        """The text of the first such child."""
        return next(("".join(it.text) for it in self.children if it.tag == tag), "")

    def defines(self, noun: str, name: str, *key: object, is_free: bool = False) -> Definition:
        parts = tuple(str(it).encode() for it in key)
        return Definition(parts, name.encode(), noun, self.start, self.end, is_free=is_free)


def _android(root: _Element) -> Iterator[Definition]:
    for it in root.children:
        kind = (it.get("type") if it.tag == "item" else it.tag).rpartition("-")[2]
        if kind in _RESOURCES.split() and (name := it.get("name")):
            variant = it.get("product"), it.get("android:featureFlag")
            yield it.defines("resource", name, kind, name, *variant, is_free=True)
            for item in it.children if kind in ("style", "plurals") else ():
                if own := item.get("name") or item.get("quantity"):
                    yield item.defines(
                        "item", own, it.start, own, item.get("android:featureFlag"), is_free=True
                    )


def _maven(parent: _Element) -> Iterator[Definition]:
    """Only properties are free: the order of dependencies is the class path's, and plugins run in theirs."""
    for it in parent.children:
        if fields := _MAVEN_LISTS.get((parent.tag, it.tag)):
            values = (it.text_of(tag).strip() for tag in fields.split())
            if name := ":".join(value for value in values if value not in _MAVEN_DEFAULTS):
                yield it.defines(it.tag, name, parent.start, name)
        elif parent.tag == "modules":
            name = "".join(it.text).strip()
            yield it.defines("module", name, parent.start, name)
        elif parent.tag == "properties":
            yield it.defines("property", it.tag, parent.start, it.tag, is_free=True)
        elif parent.tag in _MAVEN_RECORDS:
            yield it.defines("element", it.tag, parent.start, it.tag)
        if it.tag != "configuration":  # what that holds is up to the plugin
            yield from _maven(it)


def _project(root: _Element) -> Iterator[Definition]:
    """Ant's build files have the same root as Maven's."""
    return _maven(root) if root.text_of("artifactId") else iter(())


def _msbuild(root: _Element) -> Iterator[Definition]:
    """Items clash under equal conditions, unless some of their kind are removed between them."""
    removed: dict[str, int] = {}
    for group in root.children:
        if group.tag == "Target":
            yield group.defines("target", group.get("Name"), group.get("Name").lower())
        for it in group.children if group.tag == "ItemGroup" else ():
            if it.get("Remove"):
                removed[it.tag] = it.start
            elif it.tag in _REFERENCES + _SOURCES and (name := it.get("Include")):
                conditions = (each.get("Condition").replace(" ", "") for each in (group, it))
                key = it.tag, name.lower().replace("\\", "/"), removed.get(it.tag), *conditions
                is_reference = it.tag in _REFERENCES
                noun = "dependency" if is_reference else "item"
                found = it.defines(noun, name, *key, is_free=is_reference)
                yield found._replace(certain=is_reference and "(" not in name)


def _qt(root: _Element) -> Iterator[Definition]:
    for context in root.children:
        scope = context.text_of("name")
        yield context.defines("context", scope)
        for it in context.children:
            is_old = any(each.get("type") in ("obsolete", "vanished") for each in it.children)
            if it.tag == "message" and not is_old and (name := it.get("id") or it.text_of("source")):
                is_relative = any(each.get("line")[:1] in ("+", "-") for each in it.children)
                yield it.defines("message", name, scope, name, it.text_of("comment"), is_free=not is_relative)


def _resx(root: _Element) -> Iterator[Definition]:
    is_resx = any(it.tag == "resheader" for it in root.children)
    for it in root.children if is_resx else ():
        if it.tag == "data":
            yield it.defines("resource", it.get("name"), it.get("name"), is_free=True)


def _plist(parent: _Element) -> Iterator[Definition]:
    for it, value in zip(parent.children, parent.children[1:], strict=False):
        if it.tag == "key":
            name = "".join(it.text)
            yield it.defines("key", name, parent.start, name, is_free=True)._replace(end=value.end)
    for it in parent.children:
        yield from _plist(it)


_KINDS: dict[str, Callable[[_Element], Iterator[Definition]]] = {
    "resources": _android,
    "project": _project,
    "Project": _msbuild,
    "TS": _qt,
    "root": _resx,
    "plist": _plist,
}


def _root(text: bytes) -> _Element:
    """Raises LookupError at once for an unknown kind, so that such a file costs nothing."""
    parser, around = expat.ParserCreate(), [_Element("", {}, 0)]

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(around) == 1 and tag not in _KINDS:
            raise LookupError(tag)
        around.append(_Element(tag, attributes, parser.CurrentByteIndex))
        around[-2].children.append(around[-1])

    def end(_: str) -> None:
        it, at = around.pop(), parser.CurrentByteIndex
        is_empty = not (it.children or it.text) and text.endswith(b"/>", 0, at)
        it.end = at if is_empty else text.find(b">", at) + 1

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda data: around[-1].text.append(data)
    parser.Parse(text, True)
    return around[0].children[0]


def _definitions(text: bytes) -> list[Definition]:
    try:
        root = _root(text)
        return list(_KINDS[root.tag](root))
    except (expat.ExpatError, LookupError, ValueError, RecursionError):  # also an encoding, or nesting
        return []


_VALUES_FOLDER = PackageRules(
    declared=rb'<(?:item|%b)[^<>]*? name="(\w+)"' % "|".join(_RESOURCES.split()).encode(),
    nouns=("resource",),
    build_conditions=lambda path, _: set() if re.search(r"(?:^|/)values[\w+-]*/[^/]+$", path) else None,
)

_XML = replace(MARKUP, name="XML", reader=_definitions)

LANGUAGES = [
    replace(_XML, files=".csproj", claims=dict.fromkeys((".ts", ".tsx"), _XML_START)),  # Qt's and Tiled's
    replace(_XML, files=".xml", package=_VALUES_FOLDER),
    strict(  # their values may be scripts or texts of several lines
        "XML",
        ".props .targets .vbproj .fsproj .vcxproj .resx .resw .entitlements Info.plist",
        comments=b"",
        strings=b"",
        program=False,
        reader=_definitions,
        strict_parser=MARKUP.strict_parser,
    ),
]
