"""Each parser of ours, given damaged input, returns or raises its own error. FUZZ_ROUNDS=100000 goes deeper."""

import json
import os
import random
import re
from contextlib import suppress

import pytest

from recuse.core import config
from recuse.core.confirmed_adaptation import Adaptation, claimed_in
from recuse.core.errors import BadInput
from recuse.core.globs import matches
from recuse.core.sides import Side, Versions
from recuse.core.trailers import from_trailers, to_trailers
from recuse.court import roles
from recuse.court.role_access import Role
from recuse.gates import ending, output, reports, unparsed
from recuse.gates.problems import Files
from recuse.models import schemas
from recuse.models.settings import Settings
from recuse.syntax import markers
from recuse.workflows.common import decision_file

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 400))

VALUES = [b"null", b"[]", b"{}", b"[[]]", b"-1", b"1e999", b"NaN", b"nan", b"true", b'""', b"7"]
VALUES += [b'"\\ud800"', b'"\\u0000"', b'["\\\\"]', b'"a{9999999999}"', b'"[z-a]"', '"²"'.encode()]
HUGE = [b"9" * 5000, b"[" * 1100]  # slow, so rare
SCRAPS = [*VALUES, b"\n", b"\r\n", b"\r", b"\0", b"\xff", b"\xef\xbb\xbf", b"\t", b"&a ", b"*a", b"!!binary "]
SCRAPS += [b"\xe2\x80\xa8", "²".encode(), *(bytes([each]) for each in b"\"'\\[]{}<>|=:#&*!?,- ")]
VALUE = re.compile(rb'"[^"\n]*"|\[[^\[\]\n]*\]|\{[^{}\n]*\}|\d+|true|false')


def mutated(sample, chance):
    for _ in range(chance.randint(1, 3)):
        start = chance.randint(0, len(sample))
        end = min(start + chance.choice([0, 1, 1, 5, 30]), len(sample))
        new = chance.choice(
            [b"", sample[start:end] * 2, sample[start:end].swapcase(), *chance.sample(SCRAPS, 3)]
        )
        if chance.random() < 0.5 and (values := list(VALUE.finditer(sample))):
            (start, end), new = (
                chance.choice(values).span(),
                chance.choice(HUGE if chance.random() < 0.02 else VALUES),
            )
        sample = sample[:start] + new + sample[end:]
    return sample


def text(content):
    return content.decode(errors="replace")


def repository_settings(content):
    settings = config.parse(content, "recuse.toml")
    for globs in (settings.fork.owns, *(each.paths for each in settings.protect)):
        matches("docs/a.md", globs)
    return settings.gate


def trailers(content):
    decisions = list(from_trailers(text(content)))
    assert len(list(from_trailers("\n".join(to_trailers(decisions))))) <= len(decisions)
    return [*decisions, *(each.stands_in(b"new\n") for each in claimed_in(text(content)))]


def conflict_markers(content):
    """Whatever is taken for a conflict holds only text of the two sides."""
    sources = Versions(b"a\nold\nz\n", b"a\n=======\nmine\nz\n", b"a\nyours\nz\n")
    parts, size = markers.parse(content, ("1111", "2222"), sources)
    regions = [part for part in parts if not isinstance(part, bytes)]
    for region in regions:
        assert region.ours in sources.ours
        assert region.theirs in sources.theirs
        markers.render(region, markers.Style(Versions("b", "o", "t")), size)
    return regions


FILES = Files(["a.py", "pkg/a_test.go"])


def printed(content):
    said = output.plain(text(content))
    problems = [*output.diagnostics(said, FILES), *output.failed_tests(said, FILES)]
    ending.stopped_early(said)
    unparsed.miscount(said, problems)
    assert all(line.text for line in unparsed.unexplained(said, problems))
    return problems


def report(content):
    problems = reports.read_report(content, FILES, lambda said: said.replace("/tmp", ""))
    assert all(isinstance(each.file, str) and isinstance(each.line, int) for each in problems)
    return problems


def example(schema):
    if schema["type"] == "object":
        return {name: example(field) for name, field in schema["properties"].items()}
    if schema["type"] == "array":
        return [example(schema["items"])]
    return schema.get("enum", [{"string": "x", "integer": 1, "number": 1, "boolean": True}[schema["type"]]])[
        0
    ]


DECISION = {"choice": "ours", "file": "a", "why": "w", "who": "T", "when": "2020", "source": "HUMAN"}
DECISION |= {"scripted": False, "findings": ["7c1e"], "waives": ["88aa"]}
PLACE = {"artifactLocation": {"index": 0}, "region": {"startLine": 3}}
RESULT = {
    "ruleId": "r",
    "level": "error",
    "message": {"text": "m"},
    "locations": [{"physicalLocation": PLACE}],
}

PARSERS = {
    "recuse.toml": (
        repository_settings,
        BadInput,
        '[fork]\nowns = ["docs/**"]\n[[protect]]\npaths = ["*.md"]\npattern = "a+"\n'
        '[[gate]]\nname = "t"\nrun = "make"\ntimeout = 60\n[[review.dimension]]\nname = "n"\nchecklist = "c"\n',
    ),
    "config.toml": (
        lambda content: config.parse_as(Settings, content, "config.toml"),
        BadInput,
        '[judge]\nmodel = "local:x"\nkeys = ["MY_KEY"]\n[[server]]\nname = "local"\nurl = "http://localhost:1/v1"\n'
        "[budget]\ndollars = 5\n[limits]\nparallel = 2\n",
    ),
    "decisions": (
        lambda content: [answer.why.encode() for answer in decision_file.parse(content, "answers.yml")],
        BadInput,
        'decisions:\n  - id: "7c1e"\n    file: "a"\n    choice: edit\n    why: "w"\n    text: "x"\n'
        "  - id: 88aa\n    choice: edit\n    text: |2\n      new\n",
    ),
    "trailers": (
        trailers,
        (),
        f"Merge\n\nRecuse-Decision: {json.dumps(DECISION)}\n{Adaptation.of('a', Side.OURS, ['o'], b'new').trailer}\n",
    ),
    "markers": (
        conflict_markers,
        (),
        "a\n<<<<<<< 1111\n=======\nmine\n||||||| base\nold\n=======\nyours\n>>>>>>> 2222\nz\n",
    ),
    "gate output": (
        printed,
        (),
        "a.py:3:1: error: bad\na.py(4,2): error TS1: bad\nerror: bad\n --> a.py:5:1\na.py\n  6:1  error  bad\n"
        "___ test_a ___\na.py:7: in\n=== short test summary info ===\nFAILED a.py::test_a - bad\n"
        "--- FAIL: TestA (0s)\n    a_test.go:8: bad\nFAIL\tpkg\t0.1s\n"
        "thread 'it' panicked at a.py:9:1:\nbad\nfailures:\n    it\n    a.py - f (line 2)\n\ntest result: FAILED",
    ),
    "JUnit": (
        report,
        reports.BadReport,
        '<?xml version="1.0" encoding="utf-8"?><testsuite name="s"><testcase classname="a.T" name="t" line="3">'
        '<failure message="m">a.py:4</failure></testcase></testsuite>',
    ),
    "SARIF": (
        report,
        reports.BadReport,
        json.dumps({"runs": [{"artifacts": [{"location": {"uri": "a.py"}}], "results": [RESULT]}]}),
    ),
}
for kind in sorted({role.answer for role in vars(roles).values() if isinstance(role, Role)}, key=repr):
    PARSERS[f"answer {kind.__name__}"] = (
        lambda content, kind=kind: schemas.read(text(content), kind),
        schemas.Invalid,
        json.dumps(example(schemas.schema_of(kind))),
    )


@pytest.mark.parametrize("name", PARSERS)
def test_damaged_input(name):
    parse, refusal, sample = PARSERS[name]
    assert parse(sample.encode())
    chance, crashes = random.Random(name), {}
    for _ in range(ROUNDS):
        content = mutated(sample.encode(), chance)
        try:
            with suppress(refusal):
                parse(content)
        except Exception as error:
            crashes.setdefault(repr(error)[:40], content[:400])
    assert not crashes, "\n".join(map(str, crashes.items()))


def test_an_emoji_in_a_decision_file_that_was_written_as_json():
    answer = {"id": "7c1e", "file": "\udcff", "choice": "edit", "text": "😀\n"}
    (read,) = decision_file.parse(json.dumps({"decisions": [answer]}).encode(), "answers.json")
    assert read.text == "😀\n".encode()
