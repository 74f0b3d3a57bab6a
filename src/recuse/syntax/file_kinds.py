"""What kind of file a path names, whatever it holds."""

import re
from collections.abc import Container
from posixpath import basename

from recuse.syntax.languages import source_of

_LOCK_FILES = (
    *(".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl"),
    *("shrinkwrap.json", "go.sum", "go.work.sum", "gems.locked", "Package.resolved"),
)
VENDORED = re.compile(
    r"^deps/|(?:^|/)(?:_?vendor(?:ed)?|(?:third|3rd)[-_]?party|node_modules|bower_components|Pods)/"
)
GENERATED_NAME = re.compile(
    r"(?:[.-]min\.(?:m?js|css)|\.(?:m?js|css)\.map|\.pb(?:\.gw)?\.(?:go|cc|h|dart|swift)|_pb2(?:_grpc)?\.pyi?"
    r"|_pb\.(?:js|d\.ts)|\.(?:g|freezed)\.dart|\.(?:g|[Dd]esigner)\.cs|\.generated\.\w+)$"
)
_TESTS = re.compile(r"(?i)(?:^|[/_.-])(?:tests?|testdata|specs?|fixtures?|examples?|templates?)[/_.-]")
_TRANSLATIONS = re.compile(
    r"(?i)(?:^|[/_.-])(?:locales?|locali[sz]ation|i18n|l10n|nls|langs?|translations?)[/_.-]"
)
_NO_CODE = re.compile(
    r".*\.(md|mdx|markdown|rst|txt|adoc|asciidoc|rdoc|org|pod|textile|po|pot|csv|tsv|sum|log|[1-9])"
    r"|\.(\w*ignore|gitattributes|mailmap)|(?-i:[A-Z][A-Z_-]*)|changelog|changes",
    re.IGNORECASE,
)
_CODE_NAMED_AS_PROSE = ("CMakeLists.txt", "BUILD", "BUCK", "WORKSPACE", "PKGBUILD", "APKBUILD")
_LISTS = re.compile(
    r"(?i)(?:.*requirements.*|constraints.*)\.(?:txt|in)|go\.(?:mod|sum)|\..*ignore|authors.*|contributors.*"
    r"|\.mailmap|.*\.properties|\.env(?!rc).*"
)
_IN_REQUIREMENTS = re.compile(r"requirements/(?:.*/)?(?:[^/]*\.(?:txt|in|pip)|[a-z0-9_-]+)$")
_CHANGELOGS = re.compile(
    r"(?i)(?:change[s_-]?(?:log)?|history|news|release[_-]?notes|releases|whatsnew)(?:\.\w+)?"
)


def folders_above(path: str) -> list[str]:
    """The folders that hold the path, nearest first: `a/b`, `a` and the empty root for `a/b/c`."""
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in reversed(range(len(parts)))]


def is_lock_file(path: str) -> bool:
    return path.endswith(_LOCK_FILES)


def is_vendored(path: str) -> bool:
    return VENDORED.search(path) is not None


def is_sample(path: str) -> bool:
    """Whether the file may be wrong on purpose, or is somebody else's."""
    return bool(_TESTS.search(path)) or is_vendored(path)


def is_translation(path: str) -> bool:
    return _TRANSLATIONS.search(path) is not None


def is_prose(path: str) -> bool:
    name = basename(path)
    return name not in _CODE_NAMED_AS_PROSE and _NO_CODE.fullmatch(name) is not None


def is_list(path: str) -> bool:
    """Whether each line of the file is an entry of its own. `Authors.kt` is code all the same."""
    return bool(_LISTS.fullmatch(basename(path)) or _IN_REQUIREMENTS.search(path)) and not source_of(path)


def is_changelog(path: str) -> bool:
    return bool(_CHANGELOGS.fullmatch(basename(path))) and not source_of(path)


def has_template(path: str, paths: Container[str]) -> bool:
    """Whether Autoconf, CMake or Meson may make the file from one of the paths, as `version.h` from `version.h.in`."""
    return any(path + suffix in paths for suffix in (".in", ".cmake", ".cmakein"))
