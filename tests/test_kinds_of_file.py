"""A name alone must not make code pass for a list, or for prose."""

import pytest

from recuse.syntax.control_flow import control_flow
from recuse.syntax.document import Document
from recuse.syntax.file_kinds import is_changelog, is_list, is_prose
from recuse.syntax.languages import language_of


@pytest.mark.parametrize(
    "path", ["app/requirements/Check.kt", "AuthorService.kt", "contributors.sh", ".envrc"]
)
def test_statements_that_both_sides_add_wait_for_a_person_whatever_the_file_is_called(fork, path):
    fork.diverge(*({path: f"open()\n{added}close()\n"} for added in ("", "lock()\n", "flush()\n")))
    assert fork.recuse("merge", "upstream", "--dry-run").status == 1


def test_lists_changelogs_and_prose_are_known_by_name():
    lists = [
        "requirements/dev.txt",
        "requirements/ci/base.in",
        "requirements/test",
        "AUTHORS.md",
        ".env.local",
    ]
    assert all(map(is_list, lists))
    assert not any(map(is_list, ["requirements/Makefile", "docs/requirements/intro.md"]))
    assert (is_changelog("HISTORY.rst"), is_changelog("History.kt")) == (True, False)
    assert (is_prose("docs/NOTICE"), is_prose("src/BUILD")) == (True, False)


@pytest.mark.parametrize(("path", "heading"), [("README.md", "### Build\n\n"), ("app.ini", "[build]\n")])
def test_a_line_that_is_indented_under_its_heading_is_in_one_block(path, heading):
    document = Document(f"{heading}    run = make\n".encode(), language_of(path))
    assert control_flow(document).guards(len(document.lines) - 1) == [0]


def test_an_underlined_heading_names_its_section(fork):
    fork.diverge(
        *({"a.md": f"### Build\n\nUsage\n-----\n\nRun {word}.\n"} for word in ("it", "ours", "theirs"))
    )
    assert [finding["entity"] for finding in fork.plan().report["blocking"]] == ["Usage"]
