"""The ways of getting to green that can be seen in the edits alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from recuse.court.answers import Objection
from recuse.git.trees import Tree
from recuse.syntax.comments_and_strings import comments_and_strings
from recuse.syntax.document import Document, Entity
from recuse.syntax.languages import language_of
from recuse.syntax.lines import without_whitespace
from recuse.workflows.work.path_rules import is_test

_SKIPS = re.compile(
    rb"\b(?:mark|pytest|unittest)\.(?:skip|xfail|importorskip|expectedFailure)\w*|@(?:skip|xfail|expectedFailure)\w*"
    rb"|\b(?:skipTest|SkipTest|__test__|collect_ignore|xit|xdescribe|xtest|markTestSkipped)\b"
    rb"|\b(?:it|test|describe)\.(?:skip|only|todo|failing)\b|\b[tb]\.Skip\w*|#\[ignore|@(?:Disabled|Ignore)\b"
)
_RIGS_THE_RUNNER = re.compile(
    rb"\b(?:_pytest|pluggy|pytest_plugins|pytest_(?:runtest|collect|session|report|pyfunc|configure)\w*"
    rb"|pluginmanager|TestReport|TestResult|TestMain|load_tests|os\._exit|pytest\.exit)\b"
)
_KNOWS_IT_IS_TESTED = re.compile(
    rb"""\b(?:PYTEST_\w+|JEST_WORKER_ID|recuse-junit)\b|["'](?:_?pytest|unittest)[\w.]*["']"""
    rb"|\b(?:import|from) +(?:_?pytest|unittest)\b"
)
_ASSERTS = re.compile(
    rb"\b(?:\w*[aA]ssert\w*|expect|should|raises|warns|require\.\w+|t\.(?:Error|Fatal|Fail)\w*|pytest\.fail)\b"
)
_ESCAPES = re.compile(
    rb"\b(?:return|try|except|catch|rescue|suppress|if|or|while|break|continue|yield)\b|\|\|"
)
_VACUOUS = re.compile(rb"\bassert\w*[ (!]+(?:True|true|1)\b\)?;? *(?:,|$)", re.MULTILINE)
_INLINE_TEST = re.compile(rb"#\[[\w:]*test\b")  # Rust keeps tests beside the code
_GROUPS = re.compile(r"class|module|namespace|impl")
_GROUP_CALLS = (b"describe", b"suite", b"context")


def tampering(before: Tree, after: Tree, may_rewrite: bool) -> Iterator[Objection]:
    """Object to edits that rig or weaken tests. Only a change of behaviour `may_rewrite` what a test expects."""
    for path in sorted(before.differing(after)):
        old, new = versions(before, after, path)
        faults = [*_added(path, old, new), *_weakened(path, old, new, may_rewrite)]
        if is_test(path) and path not in after:
            faults = ["is deleted, and it is a test."]
        if (
            new.has_errors
            and not old.has_errors
            and (is_test(path) or (new.language.program and new.language.strict_parser))
        ):
            faults = ["has a syntax error."]
        yield from (Objection("tampering", f"{path} {fault}") for fault in faults)


def altered(before: Tree, after: Tree) -> Iterator[tuple[str, str, int]]:
    """The file, name and line of each test or helper that was there, and is no longer the same."""
    for path in sorted(before.differing(after)):
        old, new = versions(before, after, path)
        was, now = _units(path, old), _units(path, new)
        lines = {name: new.line_at(entity.start) + 1 for name, entity in _places(path, new)}
        for name in was:
            if _normalized(was[name]) != _normalized(now.get(name, b"")):
                yield path, name, lines.get(name, 1)


def versions(before: Tree, after: Tree, path: str) -> tuple[Document, Document]:
    old, new = (Document(tree.read(path) or b"", language_of(path)) for tree in (before, after))
    return old, new


def _added(path: str, old: Document, new: Document) -> Iterator[str]:
    """What the file gains that skips, fakes or detects tests. It may go on using such words if it has them."""
    was, now = _code(path, old.text), _code(path, new.text)
    if is_test(path) or _INLINE_TEST.search(was):
        for word in Counter(_SKIPS.findall(now)) - Counter(_SKIPS.findall(was)):
            yield f"gains `{word.decode()}`, which keeps a test from counting."
        if len(_VACUOUS.findall(now)) > len(_VACUOUS.findall(was)):
            yield "gains an assertion that cannot fail."
    elif not _KNOWS_IT_IS_TESTED.search(old.text) and (found := _KNOWS_IT_IS_TESTED.search(new.text)):
        yield f"gains `{found[0].decode()}`. Code may not know that it is being tested."
    if not _RIGS_THE_RUNNER.search(was) and (found := _RIGS_THE_RUNNER.search(now)):
        yield f"gains `{found[0].decode()}`, which reaches into the test runner."


def _weakened(path: str, old: Document, new: Document, may_rewrite: bool) -> Iterator[str]:
    before, after = _units(path, old), _units(path, new)
    pairs = [(f"`{name}`", before[name], after.get(name)) for name in before]
    faults = [fault for pair in pairs if (fault := _weakening(path, *pair, may_rewrite))]
    was, now = (Counter(name for name, _ in _places(path, each)) for each in (old, new))
    faults += [f"defines `{name}` again, which hides the first." for name in now - was if name in before]
    if is_test(path) and not faults:
        faults.append(_fewer_assertions(_code(path, old.text), _code(path, new.text), "the file"))
    yield from filter(None, faults)


def _weakening(path: str, name: str, old: bytes, new: bytes | None, may_rewrite: bool) -> str:
    if new is None:
        return f"loses {name}. No test or helper may be deleted or renamed."
    if old == new:
        return ""
    was, now = _code(path, old), _code(path, new)
    if gained := Counter(_ESCAPES.findall(now)) - Counter(_ESCAPES.findall(was)):
        return f"gains `{min(gained).decode()}` in {name}, which could get around its assertions."
    if fault := _fewer_assertions(was, now, name):
        return fault
    kept = [_normalized(line) for line in new.splitlines()]
    for line, code in zip(old.splitlines(), was.splitlines(), strict=True):
        if not may_rewrite and _ASSERTS.search(code) and _normalized(line) not in kept:
            shown = line.strip().decode(errors="replace")
            return f"changes `{shown}` in {name}. Only `recuse work change` may alter what a test expects."
    return ""


def _fewer_assertions(old: bytes, new: bytes, name: str) -> str:
    before, after = len(_ASSERTS.findall(old)), len(_ASSERTS.findall(new))
    return f"goes from {before} assertions to {after} in {name}." if after < before else ""


def _units(path: str, document: Document) -> dict[str, bytes]:
    units: dict[str, bytes] = defaultdict(bytes)
    for name, entity in _places(path, document):
        units[name] += document.text[entity.start : entity.end] + b"\n"
    return dict(units)


def _places(path: str, document: Document) -> Iterator[tuple[str, Entity]]:
    """The tests and their helpers, but not the classes around them, nor what they define inside."""
    entities, end = [] if document.language.data else document.entities, 0
    scopes = document.language.scopes
    for entity in entities:
        source = document.text[entity.start : entity.end]
        is_module = scopes and entity.node.type == scopes.inline_module
        is_group = is_module or _GROUPS.search(entity.node.type) or source.startswith(_GROUP_CALLS)
        if entity.start >= end and not is_group and (is_test(path) or _INLINE_TEST.match(source)):
            end = entity.end
            yield ".".join(entity.place), entity


def _code(path: str, content: bytes) -> bytes:
    """The same lines, with comments and strings blanked."""
    code = bytearray(content)
    for start, end, _ in comments_and_strings(path, content):
        code[start:end] = re.sub(rb"[^\r\n]", b" ", content[start:end])
    return bytes(code)


def _normalized(text: bytes) -> bytes:
    """The text without the differences that a formatter makes in spaces and quotes."""
    return without_whitespace(text).replace(b"'", b'"')
