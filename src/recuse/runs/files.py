"""How all that Recuse stores is written and read: a dataclass as JSON, with a format version."""

import json
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex
from typing import Any, TypeVar

import msgspec

from recuse.core.errors import BadInput

T = TypeVar("T")

FORMAT = 2


def save(file: Path, value: object) -> None:
    write_whole(file, json.dumps(msgspec.to_builtins(value)))


def load(
    file: Path, kind: type[T], cure: str = "Remove that file.", upgrade: Callable[[Any], Any] | None = None
) -> T:
    """Read a record. `upgrade` gets the fields of one in an earlier format, and returns today's."""
    try:
        fields = json.loads(file.read_bytes())
        if fields["format"] > FORMAT:
            raise BadInput(f"{file} was written by a later version of Recuse.", "Upgrade Recuse.")
        if upgrade and fields["format"] < FORMAT:
            fields = upgrade(fields)
        return msgspec.convert(fields, kind)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, msgspec.ValidationError) as error:
        raise BadInput(f"The record cannot be read: {file}: {error}", cure) from error


def write_whole(file: Path, text: str | bytes) -> None:
    """Replace the file in one step, so that nobody finds it half written."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(f".{token_hex(4)}.tmp")
    try:
        draft.write_bytes(text.encode() if isinstance(text, str) else text)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def timestamp() -> str:
    """The time, in a form that sorts and that a file's or a ref's name may hold."""
    return datetime.now(UTC).strftime("%Y%m%dT%H%M%S%f")
