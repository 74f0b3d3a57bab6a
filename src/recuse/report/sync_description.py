"""The description of a sync's pull request."""

from collections.abc import Sequence

from recuse.core.phrases import at_most, clipped, counted
from recuse.core.report import Report
from recuse.report import summary
from recuse.report.markdown import escaped, fenced
from recuse.report.text import describe_cause, with_names_on_one_line

_ROWS = 50
_ROW = 160  # characters
_QUESTIONS = 10
_QUESTION = 3000  # characters. With the others, that stays under GitHub's 65,536


def render(
    report: Report,
    upstream: str,
    commits: Sequence[str],
    settled: Sequence[str],
    stop_name: str,
    trailers: Sequence[str],
    take_up: str,
) -> str:
    """What came in, what was settled, and what waits. It depends only on the state of the branch and of upstream."""
    report = with_names_on_one_line(report)
    parts = [
        f"### What came in\n\n{counted(len(commits), 'commit')} of {escaped(upstream)}, newest first:",
        _rows(commits),
        "### What was settled",
        _rows(settled) if settled else "Nothing had to be.",
        "### What waits",
        *(_waiting(report, stop_name, take_up) if report.exit_status else ["Nothing."]),
        "Merge this with a merge commit. If you squash it, keep this line in the message:",
        _rows(trailers),
    ]
    return "\n\n".join(parts) + "\n"


def _waiting(report: Report, stop_name: str, take_up: str) -> list[str]:
    sync, causes = report.stats["sync"], report.causes
    if stop := sync["stop"]:
        met = [f'{each["commit"][:7]} "{each["subject"]}"' for each in sync["meets"]]
        rows = [f'The sync stops at {stop_name} "{stop["subject"]}".']
        rows += at_most(_QUESTIONS, [f"It affects the fork's {each}." for each in met])
    else:
        rows = ["The fork has moved on, and merging it with this branch needs a person."]
    rows += [f"Not merged: {counted(sync['behind'], 'commit')}.", summary.verdict(report)]
    rows += at_most(_QUESTIONS, [f"Did not finish: {each.step}" for each in report.failed])
    shown = [fenced(clipped(describe_cause(it, everything=False), _QUESTION, " ...")) for it in causes]
    return [
        "\n".join(f"- {escaped(clipped(row, _ROW))}" for row in rows),
        *at_most(_QUESTIONS, shown, "And {} more."),
        "To take up the rest, run this in your clone:",
        fenced(take_up, "sh"),
    ]


def _rows(lines: Sequence[str]) -> str:
    """A block of text. Each line is indented, as GitLab takes one that starts with a slash for a command."""
    return fenced("\n".join(f" {clipped(line, _ROW)}" for line in at_most(_ROWS, lines)))
