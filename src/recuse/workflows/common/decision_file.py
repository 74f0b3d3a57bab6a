"""Decisions as a YAML file: a template to fill in, and the answers in one."""

import json
from collections.abc import Sequence
from typing import Any

import yaml

from recuse.core.decisions import Choice
from recuse.core.errors import BadInput
from recuse.core.questions import Answer, Question, grouped, shared_choices
from recuse.report.text import describe_cause, printable

_KEYS = ("id", "file", "choice", "seen", "why", "text")
_HEADER = """\
# Fill in `choice`, and `why` where you can; `accept` needs it. An entry with no choice stays open.
# With `choice: edit`, add `text: |2` and the new lines below it, indented by six extra spaces.
# The id of a cause answers all its findings. To answer one differently, add an entry with its own id.
# Leave `seen` as it is: it keeps an answer from overwriting what you change in the meantime.
# Then run: recuse decide --file THIS_FILE
decisions:
"""


def template(asked: Sequence[Question]) -> str:
    entries = []
    for members in grouped(asked):
        findings = [question.finding for question in members]
        lines = printable(describe_cause(findings)).splitlines()
        shown = "".join(f"  # {line}".rstrip() + "\n" for line in lines)
        id, marks = findings[0].id, [mark for question in members for mark in question.seen]
        if len(members) > 1:
            id, marks = findings[0].cause, [*(each.id for each in findings), *dict.fromkeys(marks)]
        seen = f'    seen: "{" ".join(marks)}"\n' if marks else ""
        drops = " (the suggestion drops an edit)" if any(each.suggests_a_drop for each in findings) else ""
        entries.append(
            f'{shown}  - id: "{id}"\n    file: {json.dumps(findings[0].file)}\n{seen}'
            f"    choice:  # {', '.join(shared_choices(members))}{drops}\n    why:\n"
        )
    return _HEADER + "\n".join(entries)


def parse(content: bytes, name: str) -> list[Answer]:
    """The answers in the file. Values are read as typed, so the id 1e3 and the reason `no` stay text."""
    try:
        root = yaml.compose(content, Loader=yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise BadInput(f"{name} is not valid YAML: {error}") from error
    except RecursionError as error:
        raise BadInput(f"{name} is nested too deeply to be read.") from error
    entries = _fields(root, ("decisions",), name).get("decisions") if root else None
    if not isinstance(entries, yaml.SequenceNode):
        raise BadInput(f"{name} has no list under `decisions`.", "Start from `recuse decide --template`.")
    answers = [answer for entry in entries.value if (answer := _answer(entry, name))]
    if not answers:
        raise BadInput(f"{name} has no choice filled in.")
    return answers


def _answer(entry: yaml.Node, name: str) -> Answer | None:
    values: dict[str, str] = {}
    for key, node in _fields(entry, _KEYS, name).items():
        if not isinstance(node, yaml.ScalarNode):
            raise BadInput(f"{_at(name, node)}: `{key}` must be text.", "Put it in quotes.")
        if key != "file" and not node.tag.endswith(":null"):
            values[key] = _text(node, name)
    choice = values.get("choice", "").strip().lower()
    if not choice and "text" not in values:
        return None
    if choice not in list(Choice):
        raise BadInput(f"{_at(name, entry)}: {choice!r} is no choice.", f"Use one of: {', '.join(Choice)}.")
    if "id" not in values:
        raise BadInput(f"{_at(name, entry)}: this entry has no `id`.")
    text = values["text"].encode() if "text" in values else None
    seen = tuple(values["seen"].split()) if "seen" in values else None
    return Answer(values["id"].strip(), Choice(choice), values.get("why", ""), text, seen=seen, is_typed=True)


def _text(node: yaml.ScalarNode, name: str) -> str:
    """The node's text, with surrogate pairs joined: JSON writes an emoji as two escapes."""
    try:
        return str(node.value).encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError as error:
        raise BadInput(f"{_at(name, node)}: an escape here is only half of a character.") from error


def _fields(node: yaml.Node, allowed: Sequence[str], name: str) -> dict[str, Any]:
    if not isinstance(node, yaml.MappingNode):
        raise BadInput(f"{_at(name, node)}: expected the keys {', '.join(allowed)}.")
    fields = {}
    for key_node, value in node.value:
        key = str(key_node.value).strip().lower()
        if key not in allowed:
            raise BadInput(f"{_at(name, key_node)}: unknown key {key!r}.", f"Use: {', '.join(allowed)}.")
        if key in fields:
            raise BadInput(f"{_at(name, key_node)}: `{key}` is given twice.")
        fields[key] = value
    return fields


def _at(name: str, node: yaml.Node) -> str:
    return f"{name}:{node.start_mark.line + 1}"
