"""Turn what a person typed into the bytes of its file."""

import re
from codecs import BOM_UTF8

from recuse.core.errors import BadInput
from recuse.git.attributes import attributes
from recuse.git.trees import Tree
from recuse.syntax.languages import language_of

# These two mean nothing else, in any kind of file. A plain comment is a declaration only where the language says so.
_XML_OR_EMACS = re.compile(rb"(?:<\?xml\s[^>]*?en|(?:#!.*\n)?.*-\*-.*?\b)coding[:=][ \t\"']*([-\w.]+)")
_MAGIC_COMMENT = re.compile(rb"(?:[ \t]*(?:#.*)?\r?\n)??[ \t]*#.*?coding[:=][ \t]*([-\w.]+)")
_SHEBANG = re.compile(rb"#!.*\b(?:python|ruby)")
_NOT_LATIN = re.compile(
    rb"[\x80-\x9f]|[\xc2-\xdf][\xa0-\xbf]|[\xa0-\xff]{3}"
)  # controls, UTF-8, other scripts
_UNSAID = ("unspecified", "unset", "set")
_BY_HAND = "Edit the file by hand, and run `recuse resume`."


def encoded(text: bytes, old: bytes, tree: Tree, path: str) -> bytes:
    """The UTF-8 `text` that replaces `old`, in the encoding and with the line endings of the file at `path`.

    What it shares with `old` keeps its bytes. Only ASCII can be added to a file whose encoding is not known.
    """
    content = tree.read(path) or b""
    if b"\0" in content:
        raise BadInput(f"{path} is binary or UTF-16, so typed text cannot go into it.", _BY_HAND)
    if b"\r\n" in old and not mixes_endings(old):
        text = re.sub(rb"\r?\n", b"\r\n", text)
    if old.startswith(BOM_UTF8):
        text = BOM_UTF8 + text.removeprefix(BOM_UTF8)
    if text.isascii():
        return text
    declared, converted = attributes(tree, [path], "encoding", "working-tree-encoding")[path]
    if converted not in _UNSAID:  # git keeps such a file as UTF-8, and must be able to write it out
        _in(converted, text.decode(errors="surrogateescape"), path)
        return text
    encoding = _encoding_of(path, content) if declared in _UNSAID else declared
    kept = set(old.decode(errors="surrogateescape"))
    return b"".join(
        each.encode(errors="surrogateescape") if each.isascii() or each in kept else _in(encoding, each, path)
        for each in text.decode(errors="surrogateescape")
    )


def _encoding_of(path: str, content: bytes) -> str:
    is_script = language_of(path).name.lower() in ("python", "ruby") or _SHEBANG.match(content)
    if declaration := (_MAGIC_COMMENT if is_script else _XML_OR_EMACS).match(content):
        return declaration[1].decode()
    if is_utf8(content):
        return "UTF-8"
    return "" if _NOT_LATIN.search(content) else "Latin-1"


def _in(encoding: str, text: str, path: str) -> bytes:
    try:
        return text.encode(encoding or "ascii", "surrogateescape")
    except UnicodeEncodeError as error:
        cause = f"its encoding is {encoding}" if encoding else "its encoding is not known"
        cure = "" if encoding else "Or name the encoding in .gitattributes, as in `*.txt encoding=cp1251`."
        character = text[error.start]
        raise BadInput(
            f"{character!r} cannot be written in {path}: {cause}.", f"{_BY_HAND} {cure}"
        ) from error
    except LookupError as error:
        raise BadInput(f"{path} declares the unknown encoding {encoding!r}.", _BY_HAND) from error


def is_utf8(content: bytes) -> bool:
    return content.decode(errors="ignore").encode() == content


def mixes_endings(text: bytes) -> bool:
    """Whether its lines do not all end in LF, or all in CRLF."""
    return set(re.findall(rb"\r\n?|\n", text)) not in (set(), {b"\n"}, {b"\r\n"})
