"""Whether a file is binary, and where its comments and strings are, in any language."""

from recuse.syntax.document import is_opaque, shared
from recuse.syntax.language import HASH, QUOTES, TAGS
from recuse.syntax.languages import TEXT, language_of, source_of
from recuse.syntax.spans import Span, lexed

_NOT_CONTROL = bytes(range(32, 256)) + b"\t\n\f\r"


def is_binary(path: str, content: bytes) -> bool:
    """Whether it holds no text. Git says so more often, but a program still runs with a null byte in a comment."""
    if not is_opaque(content):
        return False
    if source_of(path, content) or language_of(path) is not TEXT or content.startswith(b"#!"):
        return False
    head = content[:8000]
    is_utf8 = "\ufffd" not in head.decode(errors="replace")[:-1]
    return not (is_utf8 and 0 < 20 * len(head.translate(None, _NOT_CONTROL)) < len(head))


def comments_and_strings(path: str, content: bytes) -> list[Span]:
    """Their spans, in order: from the grammar where there is one, and else by the language's usual marks."""
    document = shared(content, language_of(path, content))
    if document.root:
        spans = (span for span in document.spans if span.kind != "layout")
        return [span._replace(kind="comment") if span.kind == "directive" else span for span in spans]
    source = source_of(path, content)
    comments = source.comments if source else TAGS + b"|" + HASH
    return lexed(content, comment=comments, string=QUOTES)
