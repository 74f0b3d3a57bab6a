"""Cases for the interface check: one side edits a library, and the other adds code that uses it."""

import subprocess
from typing import NamedTuple

from recuse.checks import interfaces
from recuse.core.sides import Side, Versions
from recuse.git.repository import Repository
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergeResult

BLOCKS, ADVISES, CALM = "blocks", "advises", "calm"


class Case(NamedTuple):
    """An edit is `old => new` in the library's first file, or files by path. Code goes into the template."""

    name: str
    edit: str | dict
    code: str | dict
    expected: str


class Library(NamedTuple):
    files: dict
    user: str  # the path of the new code
    template: str = "CODE\n"

    def edited(self, edit):
        if isinstance(edit, dict):
            return edit
        path, text = next(iter(self.files.items()))
        for change in edit.split(" && "):
            old, _, new = change.partition(" =>")
            assert old in text
            text = text.replace(old, new.removeprefix(" "))
        return {path: text}

    def using(self, code):
        return code if isinstance(code, dict) else {self.user: self.template.replace("CODE", code)}


def _commit(branch, files, parent=""):
    stream = (
        f"commit refs/heads/{branch}\ncommitter T <t@example.com> 0 +0000\ndata <<.\n{branch}\n.\n{parent}"
    )
    for path, text in files.items():
        stream += (
            f"D {path}\n" if text is None else f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n"
        )
    return stream


def verdicts(fork, library, case):
    """What the check says of git's merge, with the user's code on our side and then on theirs."""
    for findings in findings_of(fork, library.files, library.using(case.code), library.edited(case.edit)):
        yield BLOCKS if any(it.blocks for it in findings) else ADVISES if findings else CALM


def findings_of(fork, files, used, edited):
    """The findings in git's merge of two changes to the files, with `used` on our side and then on theirs."""
    parent = "from refs/heads/base\n"
    stream = _commit("base", files) + _commit("user", used, parent) + _commit("changer", edited, parent)
    fork.git("fast-import", "--quiet", stdin=stream.encode())
    base, user, changer = fork.git("rev-parse", "base", "user", "changer").split()
    merged = subprocess.check_output(["git", "merge-tree", "--write-tree", user, changer], cwd=fork.root)
    with Repository(fork.root) as repo:
        for side, commits in ((Side.OURS, (user, changer)), (Side.THEIRS, (changer, user))):
            inputs = MergeInputs(repo, Versions(base, *commits))
            findings = list(
                interfaces.check(MergeResult(inputs, inputs.base.relative(merged.decode().strip())))
            )
            for finding in findings:
                assert finding.file in used
                assert finding.side is side
                assert [commit.oid for commit in finding.commits] == [user, changer]
            yield findings


def table(**languages):
    """Arguments for `parametrize`, from a library and its cases for each language."""
    rows = [(name, library, Case(*case)) for name, (library, cases) in languages.items() for case in cases]
    return {
        "argnames": ("library", "case"),
        "argvalues": [(library, case) for _, library, case in rows],
        "ids": [f"{name}: {case.name}" for name, _, case in rows],
    }
