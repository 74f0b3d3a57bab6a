"""The gates that a merge has besides those of `recuse.toml`: commands that the user names, and quick checks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from recuse.core.config import Gate
from recuse.core.errors import BadInput
from recuse.gates.toolchains import BUILD_SECONDS, is_installed, quick_checks
from recuse.git.repository import Repository
from recuse.runs.files import FORMAT, load, save
from recuse.runs.paths import Paths


@dataclass
class _Answers:
    """What a person said to each quick check that this clone has offered, by its name."""

    format: int = FORMAT
    allowed: dict[str, str] = field(default_factory=dict)  # the command that they saw
    declined: list[str] = field(default_factory=list)


def given(commands: Iterable[str]) -> tuple[Gate, ...]:
    """A gate for each command, which is also its name."""
    commands = [command.strip() for command in commands]
    if any(not command or "\0" in command for command in commands):
        raise BadInput(
            "A gate's command is empty or holds a null character.", "Name one, such as 'make test'."
        )
    return tuple(Gate(command, command, timeout=BUILD_SECONDS) for command in commands)


def joined(gates: Sequence[Gate], more: Iterable[Gate]) -> list[Gate]:
    """The gates, and those of `more` whose command is not among them. Names stay distinct."""
    every = list(gates)
    for gate in more:
        if all(gate.run != other.run for other in every):
            while any(gate.name == other.name for other in every):
                gate = replace(gate, name=f"{gate.name} (added)")
            every.append(gate)
    return every


def allowed_checks(repo: Repository, ours: str, offer: Callable[[str], bool] | None = None) -> list[Gate]:
    """The quick checks of our side that a person has allowed in this clone. `offer` asks about the others.

    One whose tool has gone stays, and so makes the merge incomplete. A command that has changed is offered again,
    and until then the one that was allowed runs.
    """
    file = Paths(repo).quick_checks
    if not (offer or file.exists()):
        return []
    answers, allowed = load(file, _Answers) if file.exists() else _Answers(), []
    for gate in quick_checks(repo, ours):
        is_answered = gate.name in answers.declined or answers.allowed.get(gate.name) == gate.run
        if offer and not is_answered and is_installed(gate, repo):
            if offer(gate.run):
                answers.allowed[gate.name] = gate.run
            else:
                answers.allowed.pop(gate.name, None)
                answers.declined.append(gate.name)
            save(file, answers)
        if gate.name in answers.allowed:
            allowed.append(replace(gate, run=answers.allowed[gate.name]))
    return allowed
