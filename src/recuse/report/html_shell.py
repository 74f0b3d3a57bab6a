"""Build one HTML document that holds its own scripts and styles, and may load or run nothing else.

The scripts are ES modules. An import map gives each a `data:` URL, under the name by which the others
import it: `report/page/dom.js` is "report/dom.js".
"""

import json
import secrets
from base64 import b64encode
from html import escape
from pathlib import Path
from typing import NamedTuple

PAGE = Path(__file__).with_name("page")

# A module passes its nonce on to those that it imports, so the policy need not allow `data:` scripts.
_POLICY = (
    "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; connect-src '{server}'; "
    "img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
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
<style nonce="{nonce}">{style}</style>
<script type="importmap" nonce="{nonce}">{modules}</script>
</head>
<body>
<noscript><pre>{text}</pre></noscript>
<script type="application/json" id="data">{data}</script>
<script type="module" nonce="{nonce}">import "{entry}";</script>
</body>
</html>
"""


class Page(NamedTuple):
    html: str  # ASCII, so that no pipe's encoding can spoil it
    policy: str  # the content security policy


def document(entry: Path, title: str, text: str, data: object = None) -> Page:
    """The page that runs the module `entry`, or shows `text` where scripts are off.

    It has the modules and styles of `PAGE` and of the entry's folder. Only without `data` may it call its server.
    """
    files = [file for folder in dict.fromkeys((PAGE, entry.parent)) for file in sorted(folder.iterdir())]
    modules = {_module_name(file): _data_url(file) for file in files if file.suffix == ".js"}
    nonce = secrets.token_hex(16)
    policy = _POLICY.format(nonce=nonce, server="none" if data else "self")
    html = _HTML.format(
        policy=policy,
        nonce=nonce,
        title=escape(title),
        style="".join(file.read_text("ascii") for file in files if file.suffix == ".css"),
        modules=json.dumps({"imports": modules}),
        text=escape(text),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        entry=_module_name(entry),
    )
    return Page(html.encode("ascii", "xmlcharrefreplace").decode(), policy)


def _module_name(file: Path) -> str:
    return f"{file.parents[1].name}/{file.name}"


def _data_url(file: Path) -> str:
    """The module as a URL. Its last line gives it its name in a stack trace."""
    source = file.read_bytes() + f"//# sourceURL={_module_name(file)}".encode()
    return f"data:text/javascript;base64,{b64encode(source).decode()}"
