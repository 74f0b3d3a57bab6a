"""Commands that are printed for the user to paste into a shell."""

import shlex


def command(start: str, operand: str, *options: str) -> str:
    """The command with its arguments quoted, and with `--` before an operand that would pass for an option.

    command("recuse merge", "fix(x)", "--dry-run") gives: recuse merge 'fix(x)' --dry-run
    """
    words = [*options, "--", operand] if operand.startswith("-") else [operand, *options]
    return f"{start} {shlex.join(words)}"
