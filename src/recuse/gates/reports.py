"""Read JUnit XML and SARIF."""

import json
import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import Any, NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from recuse.gates.problems import Files, Problem, line_number

Relative = Callable[[str], str]
"""Takes the place of the scratch checkout out of a text."""

_STARTS = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:<\?xml|<testsuite|\{\s*"(?:\$schema|version|runs)")')


class CaseState(Enum):
    PASSED = auto()
    FAILED = auto()
    SKIPPED = auto()


class JUnitCase(NamedTuple):
    """One test."""

    problem: Problem
    state: CaseState
    output: str


class BadReport(Exception):
    """A report is damaged, or says that its tool did not run to the end."""


def is_report(content: bytes) -> bool:
    return _STARTS.match(content) is not None


def read_report(content: bytes, files: Files, relative: Relative) -> list[Problem]:
    try:
        if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
            return [problem for run in json.loads(content)["runs"] for problem in _sarif(run, relative)]
        return [case.problem for case in _junit(content, files, relative)]
    except (
        ElementTree.ParseError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
    ) as error:
        raise BadReport(f"is neither JUnit XML nor SARIF ({type(error).__name__}: {error})") from error


def cases_in(content: bytes, files: Files, relative: Relative) -> list[JUnitCase] | None:
    """Every test of a JUnit report. None for anything else."""
    try:
        return list(_junit(content, files, relative, every=True))
    except (ElementTree.ParseError, ValueError):
        return None


def _junit(content: bytes, files: Files, relative: Relative, every: bool = False) -> Iterator[JUnitCase]:
    root = ElementTree.fromstring(content.lstrip())
    if root.tag not in ("testsuites", "testsuite"):
        raise ValueError(f"its root is <{root.tag}>")
    for suite in (each for each in root.iter() if each.tag in ("testsuites", "testsuite")):
        named = sum(child.tag in ("failure", "error") for case in suite.iter("testcase") for child in case)
        counts = [int(suite.get(key) or 0) for key in ("failures", "errors")]
        if not every and max(*counts, len(suite.findall("failure") + suite.findall("error"))) > named:
            raise BadReport("counts more failures than it names")
        for case in suite.iterfind("testcase"):
            fault = next((child for child in case if child.tag in ("failure", "error")), None)
            state = CaseState.PASSED if case.find("skipped") is None else CaseState.SKIPPED
            if fault is not None:
                yield _case(suite, case, fault, files, relative)
            elif every:
                yield _case(suite, case, Element(""), files, relative)._replace(state=state)


def _case(suite: Element, case: Element, fault: Element, files: Files, relative: Relative) -> JUnitCase:
    owner, name, details = (
        relative(text or "") for text in (case.get("classname"), case.get("name"), fault.text)
    )
    named = (case.get("file"), owner, suite.get("file"), suite.get("name"))
    file = next((path for each in named if each and (path := files.find(relative(each)))), "")
    if dotted := files.split_dotted(owner or name):
        file, rest = file or dotted[0], dotted[1]
        owner, name = (rest, name) if owner else ("", rest or "the module")
    frame = file and details and re.search(rf"{re.escape(file.rpartition('/')[2])}:(\d+)", details)
    line = frame[1] if frame else case.get("line", "")
    message = relative(fault.get("message", "")).strip() or details.strip()
    test = ".".join(filter(None, [owner if owner != file else "", name])) or "a test"
    problem = Problem(file, line_number(line), message.partition("\n")[0], test)
    return JUnitCase(problem, CaseState.FAILED, details)


def _sarif(run: Any, relative: Relative) -> Iterator[Problem]:
    if run.get("results") is None:
        raise BadReport("holds a run without results")
    if not all(each.get("executionSuccessful", True) for each in run.get("invocations", ())):
        raise BadReport("says that its tool did not run to the end")
    rules = run.get("tool", {}).get("driver", {}).get("rules", ())
    levels = {rule.get("id"): rule.get("defaultConfiguration", {}).get("level") for rule in rules}
    for result in run["results"]:
        rule = result.get("ruleId", "")
        level = result.get("level") or levels.get(rule) or "warning"
        is_suppressed = any(
            each.get("status", "accepted") == "accepted" for each in result.get("suppressions") or ()
        )
        if level in ("error", "warning") and result.get("kind", "fail") == "fail" and not is_suppressed:
            place = (result.get("locations") or [{}])[0].get("physicalLocation", {})
            artifact = place.get("artifactLocation", {})
            if "uri" not in artifact and "index" in artifact:
                artifact = run["artifacts"][artifact["index"]]["location"]
            yield Problem(
                relative(unquote(artifact.get("uri", ""))),
                line_number(place.get("region", {}).get("startLine")),
                relative(f"{rule} {result['message'].get('text', '')}".strip()),
                is_warning=level == "warning",
            )
