"""Deny rules in Claude Code's settings.json, edited as text so that the user's layout survives."""

import json
import re
from dataclasses import dataclass
from typing import Any

from recuse.agents.managed_sections import Uneditable, newline_of

_PATH = ("permissions", "deny")
_SPACE = re.compile(r"[ \t\r\n]*")
_BETWEEN = re.compile(r"[ \t\r\n:,\ufeff]*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class DenyRules:
    rules: tuple[str, ...]

    def put_in(self, old: str | None) -> str:
        if old is None:
            return self._new_file()
        if set(self.rules) <= set(_denied(old)):
            return old
        *outer, at = _openings(old)
        return old[:at] + self._addition(old, at, len(outer), _is_empty(old, at)) + old[at:]

    def take_out(self, old: str) -> str | None:
        if not set(self.rules) <= set(_denied(old)):
            return old
        if old.replace("\r\n", "\n") == self._new_file():
            return None
        for depth, at in enumerate(_openings(old)):
            for is_alone in (False, True):
                addition = self._addition(old, at, depth, is_alone)
                rest = old[:at] + old[at + len(addition) :]
                if old.startswith(addition, at) and _is_empty(rest, at) == is_alone:
                    return rest
        for rule in map(re.escape, map(json.dumps, self.rules)):  # the list has been edited since
            old = old[:at] + re.sub(rf"\s*{rule}\s*,|,?\s*{rule}", "", old[at:], count=1)
        return old

    def _new_file(self) -> str:
        return json.dumps(self._value(0), indent=2) + "\n"

    def _value(self, depth: int) -> Any:
        return {_PATH[depth]: self._value(depth + 1)} if depth < len(_PATH) else self.rules

    def _addition(self, text: str, at: int, depth: int, is_alone: bool) -> str:
        """What goes first in the container that opens at `at`.

        A container that Recuse adds is laid out unlike one that it only fills, so each can be told later.
        """
        gap = "" if is_alone else text[at : _after(_SPACE, text, at)]
        if depth == len(_PATH):
            items = f",{gap or ' '}".join(map(json.dumps, self.rules))
        else:
            value = json.dumps(self._value(depth + 1), indent=gap.rpartition("\n")[2][:: depth + 1] or 2)
            items = f'"{_PATH[depth]}": {value}'.replace("\n", gap if "\n" in gap else newline_of(text))
        return items if is_alone else f"{gap}{items},"


def _denied(text: str) -> list[str]:
    try:
        settings = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise Uneditable(f"it is not JSON: {error}") from error
    for key in _PATH:
        if not isinstance(settings, dict):
            raise Uneditable(f"the place for `{key}` is not an object")
        settings = settings.get(key, [] if key == _PATH[-1] else {})
    if not isinstance(settings, list):
        raise Uneditable("`permissions.deny` is not a list")
    return [rule for rule in settings if isinstance(rule, str)]


def _openings(text: str) -> list[int]:
    """The offset just inside each container on the way to the rules, as far as they exist."""
    openings = [_after(_BETWEEN, text, 0) + 1]
    for wanted in _PATH:
        members, at = {}, openings[-1]
        while text[at := _after(_BETWEEN, text, at)] != "}":
            key, at = _DECODER.raw_decode(text, at)
            members[key] = _after(_BETWEEN, text, at)
            _, at = _DECODER.raw_decode(text, members[key])
        if wanted not in members:
            break
        openings.append(members[wanted] + 1)
    return openings


def _is_empty(text: str, at: int) -> bool:
    return text[_after(_SPACE, text, at)] in "]}"


def _after(filler: re.Pattern[str], text: str, at: int) -> int:
    return found.end() if (found := filler.match(text, at)) else at
