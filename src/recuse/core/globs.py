"""The one way in which a pattern picks paths: that of `.gitignore`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from recuse.core.errors import BadInput

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Git accepts these and lets them match nothing, which nobody means.
_MISTAKES = {
    r"^!?\s*$": "It is empty.",
    r"^#": r"It reads as a comment: write \# for a leading #.",
    r"(^!?|/)\.\.?(/|$)": "Write it from the root of the repository, without . or .. for a folder.",
    r"\\\w": "Separate folders with /, also on Windows.",
    r"(?<![\[\\])\{[^{}]*,[^{}]*\}": "Braces do not expand: write one pattern for each choice.",
    r"^\s": "Remove the space before it.",
}
_SIMPLE = r"/?(?:[\w.*-]+/)*[\w.*-]+/?"  # is known to be sound without loading a library


def matches(path: str, globs: Sequence[str]) -> bool:
    """Whether the patterns pick the path, or a folder above it. A path always picks itself, `[id].ts` too."""
    if not globs or path in globs:
        return bool(globs)
    globs = tuple(globs)
    return bool(_plain_parts(globs).search(path)) and _compiled(globs).match_file(path)


@cache
def _plain_parts(globs: tuple[str, ...]) -> re.Pattern[str]:
    """What a path must hold for one of the globs to pick it: `.pem` for `*.pem`. Most paths need no closer look."""
    if any(map(_usual_mistake, globs)):
        _compiled(globs)  # raises the error
    heads = (re.split(r"[\[\\]", glob.removeprefix("!"))[0] for glob in globs)
    return re.compile("|".join(re.escape(max(re.split(r"[*?/\s]", head), key=len)) for head in heads))


def only(path: str) -> str:
    """The glob that matches this path alone, or "" if there is none."""
    return "/" + re.sub(r"[*?[{]| $", r"\\\g<0>", path) if path.isprintable() and "\\" not in path else ""


def mistake_in(glob: str) -> str | None:
    """What is wrong with a pattern."""
    if (cure := _usual_mistake(glob)) or re.fullmatch(_SIMPLE, glob):
        return cure
    from pathspec import GitIgnoreSpec

    try:
        (pattern,) = GitIgnoreSpec.from_lines([glob]).patterns
    except (ValueError, re.error):
        pattern = None
    return "Write it as in .gitignore." if pattern is None or pattern.include is None else None


def _usual_mistake(glob: str) -> str | None:
    return next((cure for form, cure in _MISTAKES.items() if re.search(form, glob)), None)


@cache
def _compiled(globs: tuple[str, ...]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    for glob in globs:
        if cure := mistake_in(glob):
            raise BadInput(f"The pattern '{glob}' can match no path.", cure)
    return GitIgnoreSpec.from_lines(globs)
