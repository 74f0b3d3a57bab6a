"""What models did, or would be given, in words."""

from collections.abc import Mapping
from textwrap import indent
from typing import Any

from recuse.core.model_log import DisputeRecord
from recuse.core.phrases import counted


def usage(roles: Mapping[str, Mapping[str, Any]]) -> str:
    return "; ".join(
        f"{role} {counted(used['calls'], 'call')}, "
        f"{used['input_tokens'] + used['output_tokens']:,} tokens, "
        + ("price unknown" if used["dollars"] is None else f"${used['dollars']:,.2f}")
        for role, used in roles.items()
    )


def exchange(hearing: DisputeRecord) -> str:
    """Every turn of a dispute, and how it ended."""
    text = ""
    for turn in hearing.turns:
        source = f"  {turn.model}  [{turn.call}]" if turn.call else ""
        text += f"Round {turn.round}, {turn.speaker}{source}\n{indent(turn.text.rstrip(), '  ')}\n"
    text += f"{hearing.ending.capitalize()}: {hearing.why.rstrip()}\n"
    return f"hearing  {hearing.file}  [{hearing.id[:8]}]\n{indent(text, '  ')}"
