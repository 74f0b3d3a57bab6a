"""How all that Recuse stores is written and read: a dataclass as JSON, with a format version."""

import json
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex
from typing import TypeVar

import msgspec

from recuse.core.errors import BadInput

T = TypeVar("T")

FORMAT = 1


def save(file: Path, value: object) -> None:
    write_whole(file, json.dumps(msgspec.to_builtins(value)))


def load(file: Path, kind: type[T], cure: str = "Remove that file.") -> T:
    try:
        fields = json.loads(file.read_bytes())
        if fields["format"] > FORMAT:
            raise BadInput(f"{file} was written by a later version of Recuse.", "Upgrade Recuse.")
        if report := fields.get("report"):  # in version 0.1, only its stats show that checks ran
            report.setdefault("is_checked", bool(report.get("stats")))
        return msgspec.convert(fields, kind)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, msgspec.ValidationError) as error:
        raise BadInput(f"The record cannot be read: {file}: {error}", cure) from error


def write_whole(file: Path, text: str | bytes) -> None:
    """No reader, and no later run, finds it half written."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(f".{token_hex(4)}.tmp")
    try:
        draft.write_bytes(text.encode() if isinstance(text, str) else text)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def timestamp() -> str:
    """For names: it sorts, and a ref may hold it."""
    return datetime.now(UTC).strftime("%Y%m%dT%H%M%S%f")
