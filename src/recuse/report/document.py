"""One HTML document that holds its own script and style, and may load or run nothing else."""

import json
import re
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from html import escape
from pathlib import Path
from typing import NamedTuple

PAGE = Path(__file__).with_name("page")

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function|const|class) (\w+))", re.MULTILINE)
_WIDE = re.compile(r"[^\0-\x7f]")  # the document is ASCII, so that no pipe's encoding can spoil a hash
_POLICY = (
    "default-src 'none'; script-src '{}'; style-src '{}'; connect-src '{}'; img-src data:; "
    "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
)
_HTML = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<noscript><pre>{text}</pre></noscript>
<script type="application/json" id="data">{data}</script>
<script type="module">{script}</script>
</body>
</html>
"""


class Page(NamedTuple):
    html: str
    policy: str


def document(entry: Path, title: str, text: str, data: object = None) -> Page:
    """`entry` is the module to run, and `text` stands in where scripts are off. Without data it may call home."""
    script = _WIDE.sub(lambda match: json.dumps(match[0])[1:-1], _joined(entry))
    style = "".join(_read(file) for folder in dict.fromkeys((PAGE, entry.parent)) for file in _styles(folder))
    style = _WIDE.sub(lambda match: f"\\{ord(match[0]):06x}", style)
    policy = _POLICY.format(_hash(script), _hash(style), "none" if data else "self")
    inert = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    html = _HTML.format(
        policy=policy, title=escape(title), style=style, text=escape(text), data=inert, script=script
    )
    return Page(html.encode("ascii", "xmlcharrefreplace").decode(), policy)


def _joined(entry: Path) -> str:
    """The modules as one script: each is a function that runs after those it imports, and returns its exports."""
    modules: dict[Path, str] = {}

    def name_of(file: Path) -> str:
        if file not in modules:
            source = _IMPORT.sub(
                lambda m: f"const {m[1]} = {name_of((file.parent / m[2]).resolve())};", _read(file)
            )
            exports = ", ".join(name for _, name in _EXPORT.findall(source))
            modules[file] = _EXPORT.sub(r"\1", source) + f"return {{ {exports} }};"
        return f"module{list(modules).index(file)}"

    name_of(entry.resolve())
    return "".join(
        f"const module{n} = (() => {{\n{body}\n}})();\n" for n, body in enumerate(modules.values())
    )


def _styles(folder: Path) -> Sequence[Path]:
    return sorted(folder.glob("*.css"))


def _read(file: Path) -> str:
    return file.read_text("utf-8")


def _hash(text: str) -> str:
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"
