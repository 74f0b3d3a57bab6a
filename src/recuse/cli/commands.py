"""The options, and the question, through which a person lets the commands of `recuse.toml` run."""

import sys
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar

import click

from recuse.report.text import printable

T = TypeVar("T")


def with_permit(command: Callable[..., T]) -> Callable[..., T]:
    """Give a command a `permit`."""

    @click.option(
        "--trust-commands", is_flag=True, help="Run the commands of recuse.toml unconfirmed, for CI."
    )
    @click.option("--rerun-gates", is_flag=True, help="Do not use the stored results of gates.")
    @wraps(command)
    def run(*args: Any, trust_commands: bool, rerun_gates: bool, **options: Any) -> T:
        from recuse.gates.permit import Permit

        permit = Permit(cache(_ask) if sys.stdin.isatty() else None, trust_commands, rerun_gates)
        return command(*args, permit=permit, **options)

    return run


def _ask(command: str) -> bool:
    shown = "".join(f"    {line}\n" for line in printable(command).split("\n"))
    question = (
        f"\nrecuse.toml names this command:\n{shown}"
        "It runs merged code, upstream's too, with your rights and in no sandbox.\n"
        "Allow it in this clone, now and later?"
    )
    return click.confirm(question, err=True)
