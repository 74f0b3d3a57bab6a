"""Read what compilers, linters and test runners print."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from recuse.gates.problems import Files, Problem, line_number

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\]8;[^\x1b\x07]*(?:\x1b\\|\x07)|\r(?=\n)")

_FILE = r"(?P<file>(?:[A-Za-z]:)?[^\s:][^:\n]{0,500}?)"
_DIAGNOSTICS = (
    # mypy, go, gcc, `ruff --output-format concise`, `tsc --pretty`
    re.compile(rf"^(?:vet: )?{_FILE}:(?P<line>\d+)(?::\d+)*(?::| -) +(?P<message>\S.*)", re.M),
    # tsc, msbuild
    re.compile(rf"^{_FILE}\((?P<line>\d+)(?:,\d+)*\): (?P<message>\S.*)", re.M),
    # cargo, ruff
    re.compile(rf"^(?P<message>\w.*)\n *--> {_FILE}:(?:cell \d+:)?(?P<line>\d+):\d+$", re.M),
    # mypy on a whole file, tsc on a whole project
    re.compile(r"^(?P<file>[^\s:]+\.\w+): (?P<message>error: .*)(?P<line>)", re.M),
    re.compile(r"^(?P<file>)(?P<line>)(?P<message>error TS\d+: .*)", re.M),
)
_MAVEN = re.compile(rf"^\[ERROR\] {_FILE}:\[(?P<line>\d+)(?:,\d+)?\] (?P<message>\S.*)", re.M)
_ESLINT_ROW = re.compile(r" +(\d+):\d+ +((?:error|warning) .*)")
_HAS_SUFFIX = re.compile(r"\S{1,500}\.[A-Za-z]\w*")

_PYTEST_DETAILS = re.compile(
    r"^=+ (?:FAILURES|ERRORS) =+$.*?(?=^=+ short test summary info |^[= ]*\d+ (?:failed|error)|\Z)",
    re.M | re.S,
)
_PYTEST_SUMMARY = re.compile(
    r"^(?:FAILED|ERROR|SUBFAIL(?:ED)?(?:[(\[].*?[)\]])?) +([^:\n]+?\.\w+)(?:::([^\[\n]+?(?:\[.*?\])?))?"
    r"(?: - (.*))?$",
    re.M,
)
_GO_PACKAGE = re.compile(r"^(FAIL|ok  )\t(\S+)(.*)", re.M)
_GO_EVENT = re.compile(
    r"^(?P<indent> *)(?:(?:.*--- (?P<outcome>FAIL|PASS|SKIP):|=== (?:RUN|CONT|NAME)) +(?P<test>\S+)"
    r"|(?P<file>\S+\.go):(?P<line>\d+): ?(?P<message>.*))",
    re.M,
)
_NODE_EVENT = re.compile(
    r"^(?P<indent> *)(?:# Subtest: (?P<started>.*)"
    r"|not ok \d+ - (?P<failed>.*)\n(?P<details>(?P=indent)  ---\n(?:(?P=indent)  .*\n)+))",
    re.M,
)
_CARGO_DETAILS = re.compile(r"^failures:\n\n---- .*?(?=^failures:\n {4}|\Z)", re.M | re.S)
_MAVEN_ADVICE = re.compile(
    r"^\[INFO\] (?:BUILD FAILURE|.* \.+ FAILURE .*)$"
    r"|^\[ERROR\] Failed to execute goal \S*surefire(?s:.*?)\[Help 1\] http.*",
    re.M,
)
_CARGO_FAILURES = re.compile(r"^failures:\n((?: {4}.+\n)+)\ntest result: FAILED", re.M)


def plain(text: str) -> str:
    return _COLOUR.sub("", text)


def without_details(text: str) -> str:
    """The text less what test runners print about the failures that they also count."""
    for details in (_PYTEST_DETAILS, _CARGO_DETAILS, _NODE_EVENT, _MAVEN_ADVICE):
        text = details.sub("", text)
    return text


def diagnostics(text: str, files: Files) -> Iterator[Problem]:
    text = _PYTEST_DETAILS.sub("", text)  # a traceback's `file:line:` belongs to its test
    found = [
        (each["file"], each["line"], each["message"]) for form in _DIAGNOSTICS for each in form.finditer(text)
    ]
    found += dict.fromkeys(_MAVEN.findall(text))  # it prints each error twice
    for file, line, message in (*found, *_eslint(text, files)):
        is_file = not file or _HAS_SUFFIX.fullmatch(file) or files.find(file)
        if is_file and not message.startswith(("note:", "help:")):
            is_warning = message.lower().startswith("warning")
            yield Problem(file, line_number(line), " ".join(message.split()), is_warning=is_warning)


def failed_tests(text: str, files: Files) -> Iterator[Problem]:
    yield from _pytest(text)
    yield from _go(text, files)
    yield from _cargo(text)
    yield from _node(text)


def _eslint(text: str, files: Files) -> Iterator[tuple[str, str, str]]:
    file = ""
    for line in text.split("\n"):
        if row := _ESLINT_ROW.match(line):
            yield file, row[1], row[2]
        elif _HAS_SUFFIX.fullmatch(line) or files.find(line):
            file = line


def _pytest(text: str) -> Iterator[Problem]:
    for summary in re.split(r"(?m)^=+ short test summary info =+$", text)[1:]:
        for file, test, message in _PYTEST_SUMMARY.findall(summary):
            heading = text.find(f"_ {test.replace('::', '.')} _") if test else -1
            frame = heading >= 0 and re.compile(rf"^{re.escape(file)}:(\d+):", re.M).search(text, heading)
            yield Problem(file, line_number(frame[1]) if frame else 1, message, test or "the module")


def _go(text: str, files: Files) -> Iterator[Problem]:
    start = 0
    for end in _GO_PACKAGE.finditer(text):
        verdict, package, remark = end.groups()
        failed, logs, test_at = [], defaultdict[str, list[Problem]](list), {}
        for event in _GO_EVENT.finditer(text, start, end.start()):
            indent = len(event["indent"])
            if event["test"]:
                test_at[indent] = event["test"]
                failed += [event["test"]] if event["outcome"] == "FAIL" else []
            elif indent - 4 in test_at:
                file = files.find(event["file"], package) or event["file"]
                logs[test_at[indent - 4]].append(Problem(file, line_number(event["line"]), event["message"]))
        start = end.end()
        for test in failed:
            if any(other.startswith(f"{test}/") for other in failed):
                yield from logs[test]  # it fails with its subtest, so only these show a failure of its own
            elif logs[test]:
                yield replace(logs[test][0], test=test)
            else:
                yield Problem("", 1, "", f"{package}.{test}")
        if verdict == "FAIL" and not failed:  # where it did not build, the compiler's errors say more
            yield Problem("", 1, remark.strip(), package, is_warning="[build failed]" in remark)


def _node(text: str) -> Iterator[Problem]:
    """The failures in the TAP that `node --test` prints, each named with the suites around it."""
    names: list[str] = []
    for event in _NODE_EVENT.finditer(text):
        outer = names[: len(event["indent"]) // 4]
        if event["failed"] is None:
            names = [*outer, event["started"]]
        elif not re.search(r" # (?:TODO|SKIP)\b", event["failed"]):
            fields = dict(
                re.findall(rf"(?m)^{event['indent']}  (\w+): (?:\|-\n +)?'?(.*?)'?$", event["details"])
            )
            test = " > ".join([*outer, event["failed"]])
            if fields.get("failureType") == "subtestsFailed":
                if fields.get("type") == "suite":
                    continue
                test = f"a subtest of {test}"
            file, _, line = fields.get("location", "").rpartition(":")[0].rpartition(":")
            yield Problem(file, line_number(line), fields.get("error", ""), test)


def _cargo(text: str) -> Iterator[Problem]:
    for names in _CARGO_FAILURES.findall(text):
        for test in map(str.strip, names.splitlines()):
            panic = rf"^thread '{re.escape(test)}'.* panicked at (.+):(\d+):\d+:\n(.*)"
            if doctest := re.fullmatch(r"(.+?) - (.*?) ?\(line (\d+)\).*", test):
                yield Problem(doctest[1], line_number(doctest[3]), "", f"doctest {doctest[2]}".strip())
            elif site := re.search(panic, text, re.M):
                yield Problem(site[1], line_number(site[2]), site[3], test)
            else:
                yield Problem("", 1, "", test)
