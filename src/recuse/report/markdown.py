"""The report for a pull request."""

import re

from recuse.core.findings import Finding, Status, by_cause
from recuse.core.phrases import at_most, clipped, one_line
from recuse.core.report import Report
from recuse.report import summary
from recuse.report.text import describe_cause, next_command, printable, with_names_on_one_line

_SHOWN = 25  # causes of each kind
_ROOM = 60_000  # bytes; GitHub takes 65,536 in a description, and the author needs some
_ROW = 600  # characters of one fact or note
_ROWS = 30
_FINDING = 6_000


def render(report: Report, everything: bool = False) -> str:
    """The report, cut to fit a pull request's description unless `everything`. What blocks is cut last."""

    def cut(text: str, length: int) -> str:
        return text if everything else clipped(text, length, " ...")

    report = with_names_on_one_line(report)
    rows = [f"{'Waiting' if failure.is_waiting else 'Failed'}: {failure}" for failure in report.failed]
    rows += summary.fact_lines(report) + report.notes
    if not everything:
        rows = at_most(_ROWS, rows, "And {} more.")
    parts = [
        f"## {escaped(cut(report.title, _ROW))}",
        f"**{escaped(cut(summary.verdict(report), _ROW))}**",
        "\n".join(f"- {cut(escaped(row), _ROW)}" for row in rows),
    ]
    room = _ROOM - len("".join(parts).encode())
    waived = [finding for finding in report.advisory if finding.status is Status.WAIVED]
    advisory = [finding for finding in report.advisory if finding.status is not Status.WAIVED]
    for heading, findings in (("Blocking", report.blocking), ("Advisory", advisory), ("Waived", waived)):
        blocks, causes = [], by_cause(findings) if heading == "Blocking" else [[each] for each in findings]
        for members in causes if everything else causes[:_SHOWN]:
            ending = next_command(members, report) if len(members) > 1 else _waiver(report, members[0])
            block = fenced(
                cut(describe_cause(members, everything), _FINDING).removesuffix("\n") + "\n" + ending
            )
            if not everything and len(block.encode()) > room:
                break
            blocks.append(block)
            room -= len(block.encode())
        if len(blocks) < len(causes):
            blocks.append(f"And {len(causes) - len(blocks):,} more.")
        if blocks:
            parts += [f"### {heading}", *blocks]
    listings = ("Patches", summary.patches(report)), ("Settled without asking", summary.settled(report))
    for heading, lines in listings:
        block = fenced(cut("\n".join(lines if everything else at_most(_ROWS, lines)), _FINDING))
        if lines and (everything or len(block.encode()) <= room):
            parts += [f"### {heading}", block]
            room -= len(block.encode())
    return "\n\n".join(filter(None, [*parts, summary.not_built(report)])) + "\n"


def _waiver(report: Report, finding: Finding) -> str:
    made = [
        each for each in report.decisions if finding.status is Status.WAIVED and finding.id in each.waives
    ]
    return "".join(
        one_line(f"  Decided by {each.who}: {each.choice}. {each.why}".rstrip()) + "\n" for each in made[-1:]
    )


def fenced(code: str, language: str = "text") -> str:
    text = printable(code.removesuffix("\n") + "\n" if code else "")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}{fence}"


def escaped(text: str) -> str:
    """The text as one line of Markdown with no markup.

    Forges find mentions, references, links and emoji after rendering. A word joiner stops that.
    """
    plain = re.sub(r"[\\`*_\[\]<>&|~#@!$]", r"\\\g<0>", " ".join(printable(text).split()))
    return re.sub(r"(?i)[@#](?=\w)|:(?=//|[\w+-]+:)|\bwww(?=\.)|\bGH(?=-\d)", "\\g<0>\u2060", plain)
