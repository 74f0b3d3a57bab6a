"""The code inside notebooks and components, with each line at the number that it has in the file."""

import json
import re
from typing import NamedTuple

_ELEMENT = re.compile(
    rb"""(?ms)<!--.*?(?:-->|\Z)|^<script\b((?:[^<>"']|"[^"]*+"|'[^']*+')*+)(?<!/)>(.*?)(?:</script>|\Z)"""
)
_DIALECT = re.compile(rb"""\blang=["']?(\w+)""")
_MAGIC = re.compile(r"(\s*)(?:(\w+ *= *)?[%!][a-zA-Z.]|\?\w|[\w.]+\?+\s*$)")
_PYTHON_CELL = re.compile(r"%%(?:time|capture|prun)|(?!\s*%%)")


class Script(NamedTuple):
    suffix: str  # of a file in its language
    text: bytes


def of_component(text: bytes) -> Script | None:
    """The `<script>` elements of a Vue or Svelte file. None if they are in another language."""
    code, dialect = b"", b"js"
    for match in _ELEMENT.finditer(text):
        if match[2] is not None and b"json" not in match[1]:
            dialect = named[1] if (named := _DIALECT.search(match[1])) else dialect
            code += b"\n" * (text.count(b"\n", 0, match.start(2)) - code.count(b"\n")) + match[2]
    return Script(f".{dialect.decode()}", code + b"\n") if dialect in (b"js", b"jsx", b"ts", b"tsx") else None


def of_notebook(text: bytes) -> Script | None:
    """The Python of a Jupyter notebook's code cells. None for another kernel, and for what is no notebook."""
    try:
        notebook = json.loads(text)
        kernel = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        return Script(".py", _cells(text, notebook["cells"])) if kernel.lower() == "python" else None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _cells(text: bytes, cells: list[dict[str, str | list[str]]]) -> bytes:
    lines: list[str] = []
    at = row = 0
    for cell in cells:
        start, at = at, max(at, text.find(b'"source":', at + 1))
        row += text.count(b"\n", start, at)
        source = "".join(cell["source"])
        if cell["cell_type"] == "code" and _PYTHON_CELL.match(source):
            lines += [""] * (row + text.startswith((b" [\n", b" [\r"), at + len('"source":')) - len(lines))
            lines += map(_without_magic, re.sub(r"\A%%.*", "", source).removesuffix("\n").split("\n"))
    return "\n".join([*lines, ""]).encode(errors="replace")


def _without_magic(line: str) -> str:
    """Python that stands in for a line such as `!ls`. Running another file may declare any name."""
    if not (magic := _MAGIC.match(line)):
        return line
    is_open = line.lstrip().startswith(("%run", "%pylab", "%store"))
    return magic[1] + ("from _run_ import *" if is_open else f"{magic[2] or ''}None")
