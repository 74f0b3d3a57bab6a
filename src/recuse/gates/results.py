"""What one gate says of one tree, worked out once."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import msgspec

from recuse.core.config import Gate
from recuse.core.findings import fingerprint
from recuse.core.globs import matches
from recuse.core.phrases import clipped
from recuse.gates import ending, output, unparsed
from recuse.gates.formatter_output import listed
from recuse.gates.problems import Files, Problem
from recuse.gates.reports import BadReport, Relative, is_report, read_report
from recuse.gates.runner import Ran, Runner
from recuse.git.trees import Tree
from recuse.runs.paths import Paths

_FORMAT = "4"  # part of the key of a stored result
_LISTS_WITH_0 = re.compile(r"\b(?:gofmt|gofumpt|goimports)\b[^|&;]* -l\b")  # whatever they find
_MANIFEST = re.compile(r"(?:^|/)(?:package|tsconfig[^/]*)\.json$")


@dataclass(frozen=True)
class Result:
    status: int
    passed: bool
    problems: list[Problem]
    crash: str = ""  # why nothing can be concluded from it
    stopped_early: str = ""  # the problems are real, but there may be more
    tail: str = ""
    left_out: tuple[str, ...] = ()
    unread: str = ""  # a line beside a list of files, which may tell of another failure
    lists_in_vain: bool = False  # it printed only a list of files, and yet exited with 0
    has_ended: bool = True  # it exited with 0, or gave evidence that it ran to its end
    miscount: str = ""  # the tool counts more failures than `problems` has
    unexplained: tuple[unparsed.Line, ...] = ()  # what speaks of a failure, and belongs to no problem

    @property
    def doubt(self) -> str:
        """Why it may have more failures than it shows."""
        if self.stopped_early:
            return f'stopped early ("{self.stopped_early}")'
        if self.unread:
            return f'printed more than files ("{clipped(self.unread, 200)}")'
        return self.miscount if self.has_ended else "fails, and does not show that it ran to its end"


def result_of(gate: Gate, tree: Tree, runner: Runner) -> Result:
    """Only a run that went to its end is stored: the cure for any other may lie outside the tree."""
    repo = tree.repo
    oid = repo.tree_of(tree.write())
    key = fingerprint(_FORMAT, gate.run, gate.finished, repr(gate.reports), repr(runner.scratch))
    stored = Paths(repo).gate_results / f"{oid}-{key}.json"
    if not runner.permit.rerun:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.json.decode(stored.read_bytes(), type=Result)
    stored.unlink(missing_ok=True)
    ran = runner.run(gate.run, tree, gate.timeout, gate.reports, fresh=True)
    result = read(gate, ran, Files(tree), manifests_of(tree))
    if not (result.crash or result.doubt):
        stored.parent.mkdir(parents=True, exist_ok=True)
        with suppress(UnicodeEncodeError):  # JSON cannot hold a path that is not UTF-8
            stored.write_bytes(msgspec.json.encode(result))
    return result


def relative_to(folder: Path) -> Relative:
    places = "|".join(map(re.escape, {str(folder), folder.as_posix()}))
    return partial(re.compile(rf"(?:file:/*)?(?:{places})[/\\]?").sub, "")


def manifests_of(tree: Tree) -> dict[str, str]:
    return {
        path: (tree.read(path) or b"").decode(errors="replace") for path in tree if _MANIFEST.search(path)
    }


def read(gate: Gate, ran: Ran, files: Files, manifests: Mapping[str, str] | None = None) -> Result:
    relative = relative_to(ran.folder)
    finished = ran.finished._replace(
        out=relative(output.plain(ran.finished.out)), err=relative(output.plain(ran.finished.err))
    )
    reports, texts, crash = dict(ran.files), [finished.out, finished.err], finished.crash
    if is_report(finished.out.encode()):
        reports["its output"] = texts.pop(0).encode()
    for glob in gate.reports:
        if not glob.startswith("!") and not any(matches(path, [glob]) for path in ran.files):
            crash = crash or f"wrote no report {glob}"
    reported: list[Problem] = []
    for name, content in reports.items():
        try:
            reported += read_report(content, files, relative)
        except BadReport as error:
            crash = crash or f"cannot be trusted: {name} {error}"

    def located(problem: Problem) -> Problem:
        return replace(problem, file=files.find(problem.file) or problem.file, written=problem.file)

    reported = [located(problem) for problem in reported]
    printed = [located(problem) for text in texts for problem in output.diagnostics(text, files)]
    if not any(problem.test for problem in reported):
        printed += [located(problem) for text in texts for problem in output.failed_tests(text, files)]
    known = {(problem.file, problem.line) for problem in reported}
    problems = reported + [problem for problem in printed if (problem.file, problem.line) not in known]
    listing = listed(texts, files, problems, gate.finished)
    lists_faults = bool(listing.problems and (finished.status or _LISTS_WITH_0.search(gate.run)))
    if lists_faults:
        problems += map(located, listing.problems)
    if finished.status and not problems:
        crash = crash or f"failed with exit status {finished.status}, and printed no failure that can be read"
    passed = not (crash or finished.status or reported or lists_faults)
    early = "" if passed else next(filter(None, map(ending.stopped_early, (finished.out, finished.err))), "")
    result = Result(finished.status, passed, problems, crash, early, finished.tail, tuple(ran.left_out))
    whole = f"{finished.out}\n{finished.err}"
    result = replace(
        result,
        miscount=unparsed.miscount(whole, problems) if problems and not passed else "",
        unexplained=tuple(line for text in texts for line in unparsed.unexplained(text, problems)),
    )
    if finished.status:
        has_ended = ending.ran_to_its_end(gate, whole, manifests or {})
        return replace(result, unread=listing.unread, has_ended=has_ended)
    return replace(result, lists_in_vain=bool(listing.problems) and not listing.unread)
