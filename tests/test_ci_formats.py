"""SARIF, rdjson and GitLab's code quality."""

import json
from dataclasses import replace

from recuse.core.failure import Failure
from recuse.core.findings import Claim, Finding, Severity, Status, Suggestion
from recuse.core.report import Report
from recuse.report import FORMATS

BUG = Finding(id="a1", rule="bug", title="Wrong.", severity=Severity.HIGH, file="a.py", line=3)


def rendered(*findings, failed=()):
    report = Report(findings=list(findings), failed=list(failed))
    return documents(lambda form: FORMATS[form](report, False))


def documents(render):
    sarif, rdjson, gitlab = (json.loads(render(form)) for form in ("sarif", "rdjson", "gitlab"))
    return sarif["runs"][0], rdjson["diagnostics"], gitlab


def test_an_audit_names_the_place_in_each(fork):
    name = "é #1.txt"
    fork.diverge({name: "x\n"}, {name: "x\n{0} [a](b)\n"}, {"other": "y\n"}).merge_by_hand({name: "x\n"})
    (lost,) = fork.audit().report["blocking"]
    run, (diagnostic,), (item,) = documents(lambda form: fork.recuse("audit", "--format", form).out)
    (result,) = run["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]) == (
        "%C3%A9%20%231.txt",
        {"startLine": lost["line"]},
    )
    (rule,) = run["tool"]["driver"]["rules"]
    assert result["ruleId"] == rule["id"] == "lost"
    assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    assert result["partialFingerprints"]["primaryLocationLineHash"].startswith(lost["id"])
    assert "{{0}} [a] (b)" in result["message"]["text"]
    assert diagnostic["location"] == {"path": name, "range": {"start": {"line": lost["line"]}}}
    assert item["location"] == {"path": name, "lines": {"begin": lost["line"]}}
    assert item["fingerprint"] == result["partialFingerprints"]["recuse/v1"] == lost["id"]
    assert item["description"].startswith(lost["title"])


def test_only_a_complete_run_can_look_clean():
    run, diagnostics, items = rendered()
    assert (run["invocations"][0]["executionSuccessful"], run["results"], diagnostics, items) == (
        True,
        [],
        [],
        [],
    )
    run, (diagnostic,), (item,) = rendered(failed=[Failure("security", "timed out")])
    assert (run["invocations"][0]["executionSuccessful"], run["properties"]["incomplete"]) == (True, True)
    assert (run["results"][0]["level"], diagnostic["severity"], item["severity"]) == (
        "error",
        "ERROR",
        "blocker",
    )
    assert "security did not finish" in item["description"]


def test_only_what_blocks_is_an_error_and_no_two_share_a_fingerprint():
    run, diagnostics, items = rendered(
        replace(BUG, severity=Severity.MEDIUM), replace(BUG, status=Status.REFUTED), BUG
    )
    assert [result["level"] for result in run["results"]] == ["error", "warning"]
    assert [diagnostic["severity"] for diagnostic in diagnostics] == ["ERROR", "INFO", "WARNING"]
    assert len({item["fingerprint"] for item in items}) == 3


def test_a_suggestion_replaces_whole_lines():
    claims = (Claim(title=BUG.title, severity=BUG.severity),)
    fixed = replace(BUG, lines=(b"a\n", b"b\n"), suggestion=Suggestion("model", "", "c\n"))
    run, (diagnostic, other), _ = rendered(replace(fixed, claims=claims), replace(fixed, id="of a merge"))
    span = {"start": {"line": 3, "column": 1}, "end": {"line": 5, "column": 1}}
    assert (diagnostic["suggestions"], "suggestions" in other) == ([{"range": span, "text": "c\n"}], False)
    (replacement,) = run["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"]
    assert replacement["deletedRegion"] == {"startLine": 3, "startColumn": 1, "endLine": 5, "endColumn": 1}


def test_sarif_keeps_the_gravest_within_what_github_takes():
    minor = replace(BUG, severity=Severity.LOW, proof="x" * 100_000)
    text = FORMATS["sarif"](Report(findings=[minor] * 120 + [BUG]), False)
    assert len(text) < 10_000_000
    assert json.loads(text)["runs"][0]["results"][0]["level"] == "error"
    assert "more results are left out" in text
