"""Whether runs of the tests show a true red, and a true green."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from recuse.core.phrases import at_most
from recuse.core.work import Operation
from recuse.court.answers import Objection
from recuse.syntax.languages import language_of
from recuse.workflows.work.path_rules import is_test
from recuse.workflows.work.suite import MODULE, UNNAMED, FailedTest, SuiteResult

_SHOWN = 4  # failures, with their output
_NAMED = 10

_FRAME = re.compile(r'^(\S+?):\d+: |^ *File "(.+?)", line \d+', re.MULTILINE)
# With the error, which pytest names on that line.
_FRAME_LINE = re.compile(r'^\S+?:\d+: \w*|^ *File ".+?", line \d+', re.MULTILINE)
_TEST_MISTAKE = re.compile(
    r"^(?:E +)?(?:(?:Name|UnboundLocal|Syntax|Indentation|Reference)Error\b.*|fixture '.*' not found)"
    r"|^> {7}(?:assert (?:False|0)\b|pytest\.fail\(|raise\b).*",
    re.MULTILINE,
)
_ABSENCE = re.compile(
    r"^(?:E +)?(?:ImportError:|ModuleNotFoundError:|AttributeError: module).*|\bundefined: .*", re.MULTILINE
)


def new_failures(before: SuiteResult, after: SuiteResult) -> dict[str, FailedTest]:
    """The tests that fail now and did not before."""
    return {name: fault for name, fault in after.failed.items() if name not in before.failed}


def not_red(
    operation: Operation,
    before: SuiteResult,
    red: SuiteResult,
    edited: Collection[str],
    altered: Iterable[str],
) -> Iterator[Objection]:
    """Why this is no true red. `red` is the run with only the `edited` test files, in which `altered` changed."""
    failing = new_failures(before, red)
    if red.crash or (before.is_listed and UNNAMED in failing):
        yield _broken(red)
        return
    if not red.stopped_early:
        unloaded = tuple(name.removesuffix(MODULE) + "::" for name in failing if name.endswith(MODULE))
        expected = (name for name in before.passed if not name.startswith(unloaded))
        yield from _uncounted(expected, [*red.passed, *red.failed], before, red)
    if not failing:
        yield Objection(
            "red", "No test fails that did not fail before, so nothing shows the need for a change."
        )
        return
    has_data = any(language_of(path).is_plain or language_of(path).data for path in edited)
    if not has_data and not any(
        fault.file in edited or not is_test(fault.file) for fault in failing.values()
    ):
        yield Objection("red", f"Your tests pass, and make others fail:\n{failure_details(failing)}")
    for name, fault in failing.items():
        if reason := _wrong_reason(operation, fault):
            yield Objection("red", f"{name} fails for the wrong reason: {reason}\n{fault.output}")
    for test in () if UNNAMED in failing else altered:
        own = test.rpartition(".")[2]
        is_helper = operation is Operation.CHANGE and not own.lower().startswith("test")
        if not is_helper and not any(re.search(rf"{re.escape(own)}(?!\w)", name) for name in failing):
            yield Objection("red", f"You changed `{test}`, and it is not seen to fail. Leave it as it was.")


def not_green(before: SuiteResult, red: SuiteResult, after: SuiteResult) -> Iterator[Objection]:
    """Why this is no true green, in which each test that passed before or failed in the red run passes."""
    failing, wanted = new_failures(before, after), new_failures(before, red)
    if failing and not after.crash:
        yield Objection("green", f"These fail:\n{failure_details(failing)}")
    elif after.trouble:
        yield _broken(after)
    elif before.is_listed or red.is_listed:
        shown_red = [name for name in wanted if not name.endswith(MODULE)]
        expected = _stems(before.passed) | _stems([*red.passed, *shown_red])
        yield from _uncounted(expected.elements(), after.passed, before, after)
        if wanted and not shown_red and len(after.passed) <= len(before.passed):
            yield Objection("green", "No more tests pass than before.")


def regressions(
    operation: Operation, before: SuiteResult, red: SuiteResult, old: SuiteResult
) -> Iterator[Objection]:
    """The failures in `old`, the run of the earlier tests on the new code. So no edit to a test can hide one."""
    meant = {} if operation is Operation.FIX else new_failures(before, red)
    excused = set(_stems(name for name in meant if not name.endswith(MODULE)))
    if operation is Operation.CHANGE:
        if UNNAMED in meant:
            return
        excused.update(fault.file + MODULE for fault in meant.values())
    failing = {name: fault for name, fault in new_failures(before, old).items() if _stem(name) not in excused}
    if failing:
        yield Objection(
            "green", f"As they were before this work, these fail on your code:\n{failure_details(failing)}"
        )
    elif old.trouble and excused.isdisjoint(_stems(old.failed)):
        yield _broken(old)


def failure_details(failing: dict[str, FailedTest]) -> str:
    """The failures with their output. Those that took the same way through the code share a traceback."""
    outputs: dict[object, str] = {}
    for fault in failing.values():
        outputs.setdefault(tuple(_FRAME_LINE.findall(fault.output)) or fault.output, fault.output)
    return "\n\n".join([failure_lines(failing), *list(outputs.values())[:_SHOWN]])


def failure_lines(failing: dict[str, FailedTest]) -> str:
    return _first([f"{name.lstrip(':')}: {fault.message[:160]}" for name, fault in failing.items()])


def _first(lines: list[str]) -> str:
    return "\n".join(at_most(_NAMED, lines))


def _broken(outcome: SuiteResult) -> Objection:
    return Objection("run", f"The test command {outcome.trouble}.\n{outcome.output}")


def _uncounted(
    expected: Iterable[str], seen: Iterable[str], before: SuiteResult, after: SuiteResult
) -> Iterator[Objection]:
    if skipped := sorted(_stems(after.skipped) - _stems(before.skipped)):
        yield Objection("count", f"These are now skipped, or expected to fail:\n{_first(skipped)}")
    if missing := sorted((_stems(expected) - _stems(seen)).keys() - set(skipped)):
        yield Objection("count", f"These no longer run, or have fewer cases:\n{_first(missing)}")


def _wrong_reason(operation: Operation, fault: FailedTest) -> str:
    """The error, if it is a mistake in the test itself. In the code under test, it may well be the bug."""
    frames = ["".join(frame) for frame in _FRAME.findall(fault.output)]
    if frames and not is_test(frames[-1]):
        return ""
    said = f"{fault.message}\n{fault.output}"
    found = _TEST_MISTAKE.search(said) or (_ABSENCE.search(said) if operation is Operation.FIX else None)
    return found[0].lstrip("E> ") if found else ""


def _stem(name: str) -> str:
    """A test's name without its parameters, which change with what it expects."""
    file, _, test = name.partition("::")
    return f"{file}::{test.partition('[')[0]}"


def _stems(names: Iterable[str]) -> Counter[str]:
    return Counter(map(_stem, names))
