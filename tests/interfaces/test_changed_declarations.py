"""Declarations whose modifiers, fields, variants or types changed under the other side's new code."""

import re
from pathlib import Path

import pytest
from support.interface_cases import findings_of

EDIT = re.compile("«(.*?)¦(.*?)»", re.DOTALL)


def sections(mark, text):
    parts = re.split(f"(?m)^{mark} (.*)\n", text)[1:]
    return dict(zip(parts[::2], parts[1::2], strict=True))


REPOSITORIES = sections("===", Path(__file__).with_name("changed_declarations.txt").read_text("utf-8"))


def version(files, is_edited, is_used):
    texts = {path: EDIT.sub(r"\2" if is_edited else r"\1", text) for path, text in files.items()}
    return {path: re.sub(r"(?m)^\+.(.*\n)", r"\1" if is_used else "", text) for path, text in texts.items()}


@pytest.mark.parametrize("language", REPOSITORIES)
def test_the_marked_lines_and_no_others_are_found(fork, language):
    files = sections("---", REPOSITORIES[language])
    base, used, edited = (
        version(files, False, False),
        version(files, False, True),
        version(files, True, False),
    )
    expected = {(line[1], line[2:].strip()) for line in re.findall(r"(?m)^\+[!?].*", REPOSITORIES[language])}
    for findings in findings_of(fork, base, used, edited):
        found = {("!" if it.blocks else "?", line.decode().strip()) for it in findings for line in it.lines}
        assert found == expected
