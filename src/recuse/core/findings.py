"""The one finding type."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum

from recuse.core.sides import Side

QUOTED_LINES = 40
QUOTED_WIDTH = 240  # bytes
CUT = " [...]"
_PREFIXES = (rb"", rb"[-+ ] ", rb" *\d+  ", rb".*?:\d+  ")  # those that `quote` is given

REPAIR = "repair"  # labels a loss that comes of mending another finding
PORT = "port"  # labels an edit that a person chose to port, and what its port changed
GENERATED = "generated"  # labels a finding in a lock file, or in another that a tool writes

SIDING_RULES = ("deleted", "memory", "keys", "overtaken")
"""The rules that suggest one side's text over whatever the other wrote. What they drop differs from place to place."""


class Severity(StrEnum):
    """CRITICAL and HIGH block; the others advise."""

    CRITICAL = "CRITICAL"
    HIGH = "HIGH"
    MEDIUM = "MEDIUM"
    LOW = "LOW"

    @property
    def rank(self) -> int:
        return list(Severity).index(self)

    @property
    def is_grave(self) -> bool:
        return self in (Severity.CRITICAL, Severity.HIGH)


class Status(StrEnum):
    OPEN = "open"
    CLAIMED = "claimed"  # a commit message says that it was waived, and nothing vouches for the message
    WAIVED = "waived"
    MENDED = "mended"  # by a later commit of the range that is audited
    # What the verifier made of a model's claim:
    CONFIRMED = "confirmed"
    UNCERTAIN = "uncertain"
    UNVERIFIED = "unverified"  # it gave no answer
    REFUTED = "refuted"


class PastLoss(IntEnum):
    """How near to a finding an earlier merge dropped code that the fork then put back."""

    NONE = 0
    SAME_FILE = 1
    SAME_PLACE = 2


@dataclass(frozen=True, slots=True)
class Commit:
    oid: str
    subject: str
    side: Side

    def __str__(self) -> str:
        return f'{self.oid[:7]} "{self.subject}"'


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A ready resolution, as a person is shown it."""

    rule: str
    reason: str
    text: str
    # By the ledger; None where that was not asked. Stored answers name a suggestion by its repr, so it is not in that.
    drops_edit: bool | None = field(default=None, repr=False)
    dropped_sides: tuple[Side, ...] = field(default=(), repr=False)  # whose edits, where that is known


@dataclass(frozen=True, slots=True)
class Home:
    """Where an edit of `side` belongs, since the other side moved its code or rewrote it there."""

    side: Side
    path: str
    line: int
    entity: str = ""

    def __str__(self) -> str:
        place = f"line {self.line} of {self.side.other.whose} {self.path}"
        return f"`{self.entity}`, at {place}" if self.entity else place


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    """One thing that models say is wrong at a finding's place."""

    title: str
    severity: Severity
    evidence: str = ""  # the lines of the new version that it quotes, which can be more than the finding's
    proof: str = ""
    fix: str = ""
    dimensions: tuple[str, ...] = ()  # of the reviewers that made it
    status: Status = Status.OPEN
    reasoning: str = ""  # the verifier's
    is_waiting: bool = field(default=False, repr=False)  # for the verifier's answer


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    id: str  # from `fingerprint`; a decision binds to it
    cause: str = ""  # shared by the findings that one answer closes; empty if it has no such others
    rule: str
    title: str  # what happened, in one sentence
    severity: Severity
    file: str  # where the fault shows
    line: int = 1
    entity: str = ""
    evidence: str = ""  # the code
    contrast: str = ""  # the evidence with a side's text as a diff, where that is easier to read
    proof: str = ""  # why that code is a fault
    commits: tuple[Commit, ...] = ()
    side: Side | None = None  # whose work is at stake
    risk: int = 0  # ranks findings of one severity, highest first
    lost_before: PastLoss = PastLoss.NONE  # outranks any risk
    status: Status = Status.OPEN
    suggestion: Suggestion | None = None
    choices: tuple[str, ...] = ()  # of an open conflict, the answers that it takes
    homes: tuple[Home, ...] = ()
    merge: str | None = None  # the commit that is audited
    file_at_tip: str = ""  # in the audit of a range, if a later commit renamed it
    line_at_tip: int = 0  # in the audit of a range, where that is known
    lines: tuple[bytes, ...] = ()  # all the code at stake, of which `evidence` may show a part
    blobs: tuple[str, ...] = ()  # of a conflict over a whole file: base, ours and theirs, or "" for no file
    names: tuple[bytes, ...] = ()  # the identifiers at fault, in a broken use
    claims: tuple[Claim, ...] = ()  # the first gives the title and the proof
    dimensions: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    part_of: str = (
        ""  # the id of a loss of the whole edit. A decision in format 1 on that holds for this part
    )
    covers: tuple[str, ...] = ()  # the ids of the gates' findings that its proof tells of

    @property
    def blocks(self) -> bool:
        """Whether it stops the run. That goes by severity, but a verifier's case blocks until it is refuted."""
        if self.status in (Status.OPEN, Status.CLAIMED):
            return self.severity.is_grave
        return not self.is_cleared

    @property
    def is_cleared(self) -> bool:
        return self.status in (Status.WAIVED, Status.MENDED, Status.REFUTED)

    @property
    def replaced(self) -> range:
        """The numbers of the lines that the suggestion stands for. A merge's may reach beyond them, so it has none."""
        is_edit = self.suggestion and self.claims and not self.is_cleared
        return range(self.line, self.line + len(self.lines) if is_edit else 0)

    @property
    def is_conflict(self) -> bool:
        return self.rule == "conflict"

    @property
    def is_loss(self) -> bool:
        """Whether it says that an edit of `side` is not in the result."""
        return self.rule in ("lost", "resurrected")

    @property
    def suggests_a_drop(self) -> bool:
        return bool(self.suggestion and self.suggestion.drops_edit)

    @property
    def cause_id(self) -> str:
        """The id of its cause, or its own if it has none."""
        return self.cause or self.id

    @property
    def rank(self) -> tuple[int, int, int, str, int, str]:
        return self.severity.rank, -self.lost_before, -self.risk, self.file, self.line, self.id

    def is_named(self, prefix: str) -> bool:
        """Whether its id, or that of its cause, starts with the prefix."""
        return self.id.startswith(prefix.lower()) or self.cause.startswith(prefix.lower())


def by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The members of each cause, in the order given. Two merges of an audit share no cause."""
    causes: dict[object, list[Finding]] = {}
    for number, finding in enumerate(findings):
        causes.setdefault((finding.merge, finding.cause or number), []).append(finding)
    return list(causes.values())


def fingerprint(*content: str | bytes) -> str:
    """A finding's id. Give the rule, the file and the code at fault, but never a line number."""
    digest = hashlib.sha256()
    for part in content:
        data = part if isinstance(part, bytes) else part.encode(errors="surrogateescape")
        digest.update(b"%d:%b" % (len(data), data))
    return digest.hexdigest()[:12]


def quote(lines: Iterable[bytes], prefix: str = "", width: int = QUOTED_WIDTH, mark: str = "") -> str:
    """Code as evidence: one line of text for each line, cut to a size that a person can read."""
    lines = [line.rstrip(b"\r\n") for line in lines]
    shown = [
        prefix + line[:width].decode(errors="replace") + (mark if len(line) > width else "")
        for line in lines[:QUOTED_LINES]
    ]
    if len(lines) > QUOTED_LINES:
        shown.append(f"{prefix}... {len(lines) - QUOTED_LINES} more lines")
    return "".join(f"{line}\n" for line in shown)


def with_cuts_marked(quoted: str) -> str:
    """The quote with a mark after each line that was cut.

    Prompts and the JSON report hold the quote with no mark, so a cut is known by the line's length.
    """

    def is_cut(line: str) -> bool:
        # A character that was cut in two stands for up to three bytes, and any other bad one for a single byte.
        data = line.replace("\ufffd", "?").encode(errors="replace")
        starts = [found.end() for prefix in _PREFIXES if (found := re.match(prefix, data))]
        slack = 2 if line.endswith("\ufffd") else 0
        return any(0 <= QUOTED_WIDTH - len(data) + at <= slack for at in starts)

    return "\n".join(line + CUT if is_cut(line) else line for line in quoted.split("\n"))
