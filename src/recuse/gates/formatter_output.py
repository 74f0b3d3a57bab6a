"""Read a list of files, one to a line, which is all that many formatters print."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from recuse.gates.problems import Files, Problem

_NAMED = re.compile(r"(?:[Ww]ould reformat:?|\[warn\]) (.+)")  # black, ruff, prettier
# Headings, the formatters' summaries, and what make and package managers say around any command.
_OTHER_LINES = re.compile(
    r".*:|Oh no!.*|\d+ files? (?:would be|already) .*|Checking formatting\.\.\.|\[warn\] Code style issues .*"
    r"|[>$] .*|make(?:\[\d+\])?: (?:\*\*\* .* Error \d+|(?:Entering|Leaving) directory .*)|exit status \d+"
)


class FileList(NamedTuple):
    problems: list[Problem]
    unread: str  # the first line that is no part of the list, and so may tell of another failure


def listed(texts: Sequence[str], files: Files, others: Sequence[Problem], closing: str = "") -> FileList:
    """The files that the output lists, as problems.

    Amid other failures and other text a bare path is no complaint: pytest and eslint print such lines.
    """
    named, bare, unread = [], [], []
    placed = {problem.written for problem in others}
    for line in filter(None, (line.strip() for text in texts for line in text.split("\n"))):
        if (match := _NAMED.fullmatch(line)) and files.find(match[1]):
            named.append(Problem(match[1], 0, "this file would be reformatted"))
        elif files.find(line):
            bare.append(Problem(line, 0, "the command fails, and lists this file"))
        elif closing and closing in line:
            continue
        elif not _OTHER_LINES.fullmatch(line) and line.partition(":")[0] not in placed:
            unread.append(line)
    if unread and any(not problem.is_warning for problem in others):
        return FileList(named, "")
    problems = list(dict.fromkeys(named + bare))
    return FileList(problems, unread[0] if problems and unread else "")
