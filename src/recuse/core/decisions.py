"""The record of a choice."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum

from recuse.core.confirmed_adaptation import Adaptation
from recuse.core.findings import Finding, Status, fingerprint
from recuse.core.sides import Side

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
    is_shared: bool = False  # made in another clone, and taken up here
    after_audit: bool = False  # made on a finished commit, so it rests on no edit by hand
    is_format_1: bool = False  # then `waives` names whole edits, whatever became of their parts

    @property
    def key(self) -> str:
        """What it is known by in every attempt and every clone."""
        return fingerprint(self.finding, self.choice, self.who, self.when)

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
        if (finding.id in waived or finding.part_of in whole_edits)
        and finding.status not in (Status.WAIVED, Status.MENDED)
        else finding
        for finding in findings
    ]
