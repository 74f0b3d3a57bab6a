"""A report in, a text out. To add a format, write one function and name it in `FORMATS`."""

from collections.abc import Callable

from recuse.core.report import Report
from recuse.report import gitlab, html, json, markdown, rdjson, sarif, text

FORMATS: dict[str, Callable[[Report, bool], str]] = {
    "text": text.render,
    "json": json.render,
    "markdown": markdown.render,
    "html": html.render,
    "sarif": sarif.render,
    "rdjson": rdjson.render,
    "gitlab": gitlab.render,
}
"""The second argument asks for every finding, where the format would otherwise show only the first few."""
