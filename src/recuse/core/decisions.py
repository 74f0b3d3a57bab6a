"""The record of a choice, and its form in a commit message."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum

from recuse.core.confirmed_adaptation import Adaptation
from recuse.core.findings import Finding, Status
from recuse.core.sides import Side

TRAILER = "Recuse-Decision: "
UPSTREAM_TRAILER = "Recuse-Upstream: "  # the commit that a merge took in, for when a squash hides that
EDITS_TRAILER = "Recuse-Edits: "  # the fingerprints of the edits by hand on which the decisions rest
STANDING = "recuse.toml"  # the `who` of a decision that was made once and for all


class Choice(StrEnum):
    OURS = "ours"
    THEIRS = "theirs"
    BOTH = "both"  # our lines, and then theirs
    BOTH_THEIRS_FIRST = "both-theirs-first"
    PORT = "port"  # one side's text, with the other's edit still to be made in it
    REGENERATE = "regenerate"  # a lockfile, by its usual command
    SUGGESTION = "suggestion"
    EDIT = "edit"
    ACCEPT = "accept"
    APPROVE = "approve"  # at a gate of `work`
    REJECT = "reject"


FIRST_OF_BOTH = {Choice.BOTH: Side.OURS, Choice.BOTH_THEIRS_FIRST: Side.THEIRS}


class Source(StrEnum):
    AUTO_PLANNER = "AUTO_PLANNER"
    AUTO_EXECUTOR = "AUTO_EXECUTOR"
    HUMAN = "HUMAN"
    BATCH_HUMAN = "BATCH_HUMAN"


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    finding: str
    file: str
    choice: Choice
    source: Source
    who: str
    when: str
    why: str
    scripted: bool = False  # given with --scripted, not at a terminal
    discarded: str = ""  # the text that the choice left out
    waives: tuple[str, ...] = ()  # the ids of the findings that it answers
    adapted: tuple[Adaptation, ...] = ()
    line: int = 0  # where a rule or a model put its text, as the file then was; 0 for a whole file
    is_format_1: bool = False  # then `waives` names whole edits, whatever became of their parts

    @property
    def by_person(self) -> bool:
        return self.source in (Source.HUMAN, Source.BATCH_HUMAN)

    @property
    def is_unasked(self) -> bool:
        """Whether it was made with no question put to a person."""
        return not self.by_person or self.who == STANDING


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def confirmed(decisions: Iterable[Decision]) -> list[Adaptation]:
    return list(dict.fromkeys(adaptation for decision in decisions for adaptation in decision.adapted))


def waive(
    findings: Iterable[Finding], decisions: Iterable[Decision], status: Status = Status.WAIVED
) -> list[Finding]:
    given = [decision for decision in decisions if decision.by_person]
    waived = {id for decision in given for id in decision.waives}
    whole_edits = {id for decision in given if decision.is_format_1 for id in decision.waives}
    return [
        replace(finding, status=status)
        if (finding.id in waived or finding.part_of in whole_edits) and finding.status is not Status.WAIVED
        else finding
        for finding in findings
    ]


def to_trailers(decisions: Iterable[Decision]) -> list[str]:
    """One trailer for the decisions that a person made on one file in one batch."""
    groups: dict[str, tuple[list[str], set[str]]] = {}
    for decision in decisions:
        if decision.by_person:
            shared = {key: getattr(decision, key) for key in _SHARED}
            shared |= {} if decision.is_format_1 else {"format": 2}
            findings, waived = groups.setdefault(json.dumps(shared), ([], set()))
            findings.append(decision.finding)
            waived.update(decision.waives)
    return [
        TRAILER + json.dumps(json.loads(shared) | {"findings": findings, "waives": sorted(waived)})
        for shared, (findings, waived) in groups.items()
    ]


def from_trailers(message: str) -> Iterator[Decision]:
    """The decisions that a commit message claims. A malformed trailer claims nothing."""
    for line in message.split("\n"):
        if not line.startswith(TRAILER):
            continue
        try:
            fields = json.loads(line.removeprefix(TRAILER))
            yield Decision(
                finding=" ".join(fields["findings"]),
                file=str(fields["file"]),
                choice=Choice(fields["choice"]),
                source=Source(fields["source"]),
                who=str(fields["who"]),
                when=str(fields["when"]),
                why=str(fields["why"]),
                scripted=bool(fields["scripted"]),
                waives=tuple(map(str, fields["waives"])),
                is_format_1="format" not in fields,
            )
        except (ValueError, KeyError, TypeError, RecursionError):
            continue


def edits_in(message: str) -> set[str]:
    """The fingerprints that a commit message lists."""
    lines = (
        line.removeprefix(EDITS_TRAILER) for line in message.split("\n") if line.startswith(EDITS_TRAILER)
    )
    return {edit for line in lines for edit in line.split()}


_SHARED = ("choice", "file", "why", "who", "when", "source", "scripted")
