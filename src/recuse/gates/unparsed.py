"""Signs of a failure that no parser read: a tool's own count, and lines that speak of a failure.

No parser is complete, so a failure that was not parsed must not be taken for no failure.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recuse.gates.output import without_details
from recuse.gates.problems import Problem

# The matches of one pattern add up to a count. A match that is no number counts as one.
_TEST_COUNTS = (
    r"\b(\d+) (?:failed|errors?)\b(?=[\w, ]{0,200} in [\d.]+s[\d(): ]*=*$)",  # pytest
    r"([FE])(?=[.FEsxX]{0,200} +\[ *\d+%\]$)",  # pytest's progress
    r"^Tests: +(\d+) failed, ",  # jest
    r"^(?:#|\u2139|\t<!--) (?:fail|cancelled) (\d+)(?: -->)?$",  # node
    r"^test result: FAILED\. \d+ passed; (\d+) failed",  # cargo
    r"\b(?:Failures|Errors): (\d+), (?=(?:Errors: \d+, )?Skipped: \d+$)",  # Maven
)
_OTHER_COUNTS = (
    r"^Found (\d+) errors?(?: in |\.$)",  # mypy, ruff, tsc
    r"^✖ (\d+) problems? ",  # eslint
    r"^(\d+) files? would be reformatted",
)

_VERDICT = re.compile(r"FAIL|\b(?:ERROR|FATAL)\b|^not ok\b|^[✖✗✘✕]")
_MENTION = re.compile(
    r"\b(?i:fail(?:s|ed|ing|ures?)?|errors?|fatal|panic(?:ked)?|exception|traceback|abort(?:ed)?|crash(?:ed)?"
    r"|killed|timed out|segmentation fault|not found)\b|\w(?:Error|Exception)\b"
)
_TALLY = re.compile(
    r"\b(\d{1,9}) (?:\w+ )?(?:fail|error|problem)|\b(?:fail|failed|failures|errors):? (\d{1,9})\b(?![:.]\d)",
    re.I,
)
_HARMLESS = re.compile(
    # Tests that start or pass
    r"=== [A-Z]+ |--- (?:PASS|SKIP): |# Subtest: |(?:ok|PASS|[✓✔▶])\s|.* \.\.\. (?:ok|ignored)|.* (?:PASSED|XFAIL)\b"
    # Quoted code and advice
    r"|>? ?\d* *\||(?:\S+ )?(?:note|help|warning): "
    # What tools add to any failure
    r"|(?:\[ERROR\] *)?(?:(?i:fail(?:ures|ed tests)?|errors):?)?$|FAIL \S+ [\d.]+s$|FAIL \S+\.[jt]sx?(?: |$)"
    r"|error: (?:doc)?test failed, to "
    r"|make\S*: \*\*\* .* Error \d+$|npm (?:error|ERR!)"
)
_PATH = re.compile(r"(?<![\w./\\-])[\w./\\-]*(?:[/\\][\w.-]*|\.[a-z]{1,4}\b)")
_NUMBER = re.compile(r"\b(?:0x)?[0-9a-f]*\d[0-9a-f]*(?:[µnm]?s)?\b|\d+")


class Line(NamedTuple):
    """A line of output that speaks of a failure."""

    text: str
    form: str  # without numbers and paths, to compare two runs
    is_tally: bool = False  # it counts no more failures than were parsed, so it may count just those


def miscount(text: str, problems: Sequence[Problem]) -> str:
    """Says so if a tool counts more failures than were parsed."""
    tests = sum(bool(problem.test) for problem in problems)
    for patterns, parsed in ((_TEST_COUNTS, tests), (_OTHER_COUNTS, len(problems))):
        for pattern in patterns:
            found = re.findall(pattern, without_details(text), re.M)
            count = sum(int(each[:9]) if each.isdecimal() else 1 for each in found)
            if count > parsed:
                return f"counts {count} failures, of which only {parsed} can be read"
    return ""


def unexplained(text: str, problems: Sequence[Problem]) -> Iterator[Line]:
    """Each line that speaks of a failure and belongs to no problem.

    A problem has the lines that give its test's name or its message, and what is indented below those,
    unless that is a verdict of its own.
    """
    names = "|".join(map(re.escape, {name for each in problems for name in _names(each.test)})) or "(?!)"
    has_name = re.compile(rf"(?<![\w/])(?:{names})(?![\w/])").search
    messages = tuple({each.message for each in problems if each.message and not each.test})
    reasons = tuple({each.message for each in problems if " " in each.message and each.test})
    owner = None  # the indentation of the problem's line above
    for raw in filter(str.strip, without_details(text).split("\n")):
        line, indent = " ".join(raw.replace(" \u203a ", " ").split()), len(raw) - len(raw.lstrip())
        owner = owner if owner is not None and indent > owner else None
        if _HARMLESS.match(line):
            continue
        if line.endswith(messages) or has_name(line):
            owner = indent if owner is None else owner
            continue
        words = _PATH.sub("PATH", line)
        tallies = [(int(each[1] or each[2]), each.end()) for each in _TALLY.finditer(words)]
        if tallies:
            count, end = max(tallies)
            excess = max(count - len(problems), 0)
            if count and owner is None:
                yield Line(line, f"{_NUMBER.sub('0', words[:end])} +{excess}", is_tally=not excess)
        elif _VERDICT.search(words) or (
            owner is None and _MENTION.search(words) and not line.endswith(reasons)
        ):
            yield Line(line, _NUMBER.sub("0", words))


def _names(test: str) -> set[str]:
    """What a runner may call a test: with or without its class or package, and by the tests around it."""
    short = test.rpartition(".")[2]
    return {
        test,
        short,
        *(name[: slash.start()] for name in (test, short) for slash in re.finditer("/", name)),
    } - {""}
