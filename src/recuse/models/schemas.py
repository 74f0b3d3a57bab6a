"""An answer's dataclass as a JSON schema, and a model's text as that dataclass."""

import json
import re
from collections.abc import Callable
from dataclasses import is_dataclass
from enum import StrEnum
from functools import cache
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import msgspec

A = TypeVar("A")

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean"}
_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


class Invalid(ValueError):
    """An answer does not fit its schema. The message is for the model, which gets another attempt."""


def schema_of(kind: Any) -> dict[str, Any]:
    """The type's JSON schema. Every field is required, with no reference or range, as strict modes demand."""
    if is_dataclass(kind):
        fields = {name: schema_of(hint) for name, hint in _hints(kind).items()}
        return {
            "type": "object",
            "properties": fields,
            "required": list(fields),
            "additionalProperties": False,
        }
    if get_origin(kind) is tuple:
        return {"type": "array", "items": schema_of(get_args(kind)[0])}
    if issubclass(kind, StrEnum):
        return {"type": "string", "enum": [member.value for member in kind]}
    return {"type": _SCALARS[kind]}


def read(text: str, kind: type[A]) -> A:
    """Decode one whole JSON value, bare or in a Markdown block. Nothing is searched for, and nothing mended."""
    block = re.fullmatch(r"\s*```(?:json)?\s(.*)```\s*", text, re.DOTALL)
    try:
        value = json.loads(block[1] if block else text)
        json.dumps(value, ensure_ascii=False).encode()  # half of a surrogate pair is no text
        return msgspec.convert(_tidied(value, kind), kind, strict=False)
    except msgspec.ValidationError as error:
        raise Invalid(f"The answer does not fit the schema: {error}") from error
    except (ValueError, RecursionError) as error:
        raise Invalid(f"The answer is not one whole JSON object: {error}") from error


def _tidied(value: Any, kind: Any) -> Any:
    """The value without nulls, which stand for defaults, and with each choice in its proper letter case."""
    if isinstance(value, dict) and is_dataclass(kind):
        hints = _hints(kind)
        return {key: _tidied(value[key], hint) for key, hint in hints.items() if value.get(key) is not None}
    if isinstance(value, list) and get_origin(kind) is tuple:
        return [_tidied(item, get_args(kind)[0]) for item in value]
    if isinstance(value, str) and isinstance(kind, type) and issubclass(kind, StrEnum):
        return next((member.value for member in kind if member.value.lower() == value.lower()), value)
    return value
