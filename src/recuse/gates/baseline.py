"""Which of a gate's failures on a candidate the baseline does not have."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from posixpath import basename, splitext

from recuse.core import progress
from recuse.core.config import FILE, Gate
from recuse.core.errors import RecuseError
from recuse.core.failure import Failure
from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.phrases import clipped
from recuse.core.report import Observation, Unchecked
from recuse.gates.ending import CURE
from recuse.gates.problems import Problem
from recuse.gates.results import Result, result_of
from recuse.gates.runner import Runner
from recuse.git.trees import Tree

# Line numbers, addresses and durations, which differ between two runs of one failure.
_DRIFT = re.compile(r"(?<=\bline )\d+|(?<=\w):\d+(?::\d+)?\b|\b0x[0-9a-fA-F]{6,}|\b\d+\.\d+m?s\b| \[\*\]")
_NAME = re.compile(r"[\w./-]*\w")
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Comparison:
    """A candidate, its baseline, and what the baseline's files and words are called in the candidate."""

    baseline: Tree
    candidate: Tree
    moved: Mapping[str, str] = field(default_factory=dict)
    respell: Callable[[str], str] = str
    accepted: Container[str] = ()  # the ids of the findings that a person lets stand


def check_gate(gate: Gate, comparison: Comparison, runner: Runner) -> Iterator[Observation]:
    """Run the gate, and yield the failures that the baseline lacks. Nothing, or only `Unchecked`, is a pass."""
    try:
        yield from _check_gate(gate, comparison, runner)
    except (RecuseError, OSError) as error:
        yield Failure(f"gate {gate.name}", " ".join(str(error).split("\n")))


def _check_gate(gate: Gate, comparison: Comparison, runner: Runner) -> Iterator[Observation]:
    def failure(result: Result, what: str) -> Failure:
        return Failure(f"gate {gate.name}", f"`{gate.run}` {what}.{result.tail}")

    progress.step(f"Running gate {gate.name} on the result")
    after = result_of(gate, comparison.candidate, runner)
    yield from (Unchecked("content is absent from this clone", path) for path in after.left_out)
    if after.passed:
        if after.lists_in_vain:
            cure = f"To block on them, run `! {gate.run} 2>&1 | grep .`"
            yield Unchecked(f"the files that gate {gate.name} lists, since it exits with 0. {cure}")
        return
    if after.crash:
        yield failure(after, after.crash)
        return
    progress.step(f"Running gate {gate.name} on our side")
    before = result_of(gate, comparison.baseline, runner)
    if before.crash:
        yield Unchecked(f"which failures of gate {gate.name} are old: on our side it {before.crash}")
    new = _new([] if before.crash else before.problems, after.problems, comparison)
    if "--max-warnings" not in gate.run and any(not problem.is_warning for problem in after.problems):
        new = [problem for problem in new if not problem.is_warning]
    findings = list(_findings(gate, new, comparison.candidate))
    yield from findings
    # While the failure at which it stopped blocks, the gate has answered. Accepting that one clears no other.
    is_clear = all(finding.id in comparison.accepted for finding in findings)
    if after.doubt and is_clear:
        old = "" if new else "already fails on our side. It "
        yield failure(after, f"{old}{after.doubt}, so it may hide failures. {CURE}")
    elif is_clear and (line := _new_line(before, after, comparison, bool(new))):
        said = f'prints "{clipped(line, 200)}", which our side does not, and which may tell of a new failure'
        yield failure(after, f"{said}. Fix or skip what fails, so that the gate exits with 0")
    elif not new and after.status not in (0, before.status):
        yield failure(after, f"has exit status {after.status}, and on our side {before.status}")
    elif not new:
        count = len(after.problems)
        yield Unchecked(f"what lies behind the failures of gate {gate.name} that our side has too ({count})")


def _new_line(before: Result, after: Result, comparison: Comparison, has_new: bool) -> str:
    """The first line that speaks of a failure which was not parsed, and which the baseline has less often."""
    forms = [line.form for line in before.unexplained]
    spare = Counter(forms) | Counter(
        _WORD.sub(lambda word: comparison.respell(word[0]), each) for each in forms
    )
    for line in after.unexplained:
        spare[line.form] -= 1
        if spare[line.form] < 0 and not (line.is_tally and has_new):
            return line.text
    return ""


def _new(old: list[Problem], new: list[Problem], comparison: Comparison) -> list[Problem]:
    """Each old problem excuses one new one. Those on the same code pair first, to leave the right one."""
    stems = {splitext(basename(a))[0]: splitext(basename(b))[0] for a, b in comparison.moved.items()}

    def moved(problem: Problem) -> str:
        return comparison.moved.get(problem.file, problem.file)

    def respelled(problem: Problem) -> str:
        text = _NAME.sub(lambda name: comparison.moved.get(name[0], name[0]), _gist(problem))
        return _WORD.sub(lambda word: comparison.respell(word[0]), text)

    def with_new_modules(problem: Problem) -> str:
        return _WORD.sub(lambda word: stems.get(word[0], word[0]), respelled(problem))

    old_code, new_code = _code_in(comparison.baseline), _code_in(comparison.candidate)
    likenesses: list[tuple[Callable[[Problem], object], Callable[[Problem], object]]] = [
        (lambda p: (moved(p), _gist(p), old_code(p)), lambda p: (p.file, _gist(p), new_code(p))),
        (lambda p: (moved(p), _gist(p)), lambda p: (p.file, _gist(p))),
        (lambda p: (p.written, _gist(p)), lambda p: (p.written, _gist(p))),
        (lambda p: (moved(p), respelled(p)), lambda p: (p.file, _gist(p))),
        (lambda p: (moved(p), with_new_modules(p)), lambda p: (p.file, _gist(p))),
    ]
    for old_key, new_key in likenesses:
        if old and new:
            old_keys, new_keys = list(map(old_key, old)), list(map(new_key, new))
            old, new = _unpaired(old, old_keys, new_keys), _unpaired(new, new_keys, old_keys)
    return new


def _unpaired(problems: list[Problem], keys: list[object], others: list[object]) -> list[Problem]:
    spare, left = Counter(others), []
    for problem, key in zip(problems, keys, strict=True):
        spare[key] -= 1
        if spare[key] < 0:
            left.append(problem)
    return left


def _gist(problem: Problem) -> str:
    return problem.test or _DRIFT.sub("", problem.message)


def _code_in(tree: Tree) -> Callable[[Problem], bytes]:
    lines = cache(lambda path: (tree.read(path) or b"").split(b"\n"))
    return lambda problem: b"".join(lines(problem.file)[max(problem.line, 1) - 1 :][:1]).strip()


def _findings(gate: Gate, problems: list[Problem], tree: Tree) -> Iterator[Finding]:
    code_of, seen = _code_in(tree), Counter[str]()
    for problem in problems:
        code = code_of(problem)
        said = ": ".join(filter(None, [problem.test and f"{problem.test} fails", problem.message]))
        key = fingerprint("gate", gate.name, problem.file, _gist(problem), b"" if problem.test else code)
        seen[key] += 1
        finding = Finding(
            id=fingerprint(key, str(seen[key])),
            rule="gate",
            title=f"Gate {gate.name}: {said[:400]}",
            severity=Severity.HIGH,
            file=problem.file,
            line=max(problem.line, 1),
            evidence=quote([code] if code and problem.line > (1 if problem.test else 0) else []),
            proof=f"`{gate.run}` does not report this on our side. --rerun-gates tries both again.",
        )
        if problem.file not in tree:  # a finding needs a file that can stay unmerged
            where = f" (at {problem.file}:{problem.line})" if problem.file else ""
            finding = replace(finding, file=FILE, line=1, title=finding.title + where)
        yield finding
