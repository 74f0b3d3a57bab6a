"""Whether a command that failed ran to its end. If it did not, an old failure may hide a new one.

That takes evidence: the command's last step is a known tool, and the tool printed its closing line.
"""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from recuse.core.config import FILE, Gate

CURE = (
    "Fix or skip what fails, or run one tool to a gate and let it go on after a failure. "
    f"For a script, name the start of its closing line as the gate's `finished` in {FILE}"
)

# After one of these, whoever printed it, the absence of a failure from the output means nothing.
_STOPS = (
    r"^!+ (?:.*Interrupted: .*|stopping after .*|KeyboardInterrupt|_pytest.outcomes.Exit.*) !+$|^INTERNALERROR>",
    r"^Traceback \(most recent call last\):\n(?: .*\n)+\S.*\s*\Z|errors prevented further checking",
    r": too many errors$|^(?:panic|fatal error): .*|^FAIL\t.*\[(?:setup|build) failed\]$",
    r"\.go:[\d:]+ .*(?:missing go.sum entry|no required module|dial tcp|lookup disabled).*",
    r"^error: (?:doc)?test failed, to rerun pass.*\s*\Z|process didn't exit successfully: .*",
    r"^error: could not compile .*|^compilation terminated.*|^only showing the first \d+ errors",
    r"^\[INFO\] .* SKIPPED$|^\[ERROR\] COMPILATION ERROR|The forked VM terminated|There was a timeout",
    r"\binvalid-syntax\b.*|:\d+: (?:E999|SyntaxError:) .*|  Parsing error: .*|● Test suite failed to run",
)
_STOPPED = re.compile("|".join(_STOPS), re.M)


class _Tool(NamedTuple):
    """Patterns. The last two are searched in the command followed by the output."""

    command: str
    closing: str  # empty for a tool that has no closing line, and goes on after each complaint
    unless: str = "(?!)"


_TSC = "(?:vue-)?tsc"
# tsc checks declarations only once there is no type error. Settings that we do not read may ask for them.
_DECLARATIONS = re.compile(
    r'^(?![ \t]*//).*"(?:(?:declaration|composite)"\s*:\s*true'
    r'|extends"\s*:\s*(?!\s|"(?:\.[^"]*/tsconfig[^"/]*|@tsconfig/(?:node|strictest|recommended)[^"]*)"))',
    re.M,
)
_TOOLS = (
    _Tool(
        r"py\.?test", r"^=* ?\d+ \w+.* in [\d.]+s|\[100%\]$", r"^_+ ERROR collecting |^ERROR [^:\s]+(?: - |$)"
    ),
    _Tool("mypy", r"^Found \d+ errors? in \d+ files? \(checked "),
    _Tool("ruff format|black", r"^\d+ files? would be reformatted", r"^error: "),
    _Tool("ruff", r'^Found \d+ errors?(?:\.$| \(\d+ fixed)|^</testsuites>|"name": "ruff"'),
    _Tool("flake8", ""),
    _Tool("pylint", r"^Your code has been rated", r": (?:E0001|F\d{4}): "),
    _Tool("eslint", r"^✖ \d+ problems? "),
    _Tool("prettier", "", r"^\[error\] "),
    # It checks types only once all files parse, so a type error is the evidence. Its parser has a few 2xxx codes.
    _Tool(
        _TSC,
        r"\d\)?(?::| -) error TS(?!2(?:427|457|657|754|809|819))(?:[27]\d{3}|1804\d|6133|619\d):",
        r"\A.* (?:-b|--build|-d|--declaration|--composite|(?:-p|--project) (?!\S*tsconfig)\S+\.json)\b",
    ),
    _Tool("jest", r"^Test Suites: \d+ failed, (?!.* of ).*total$"),
    # Its JUnit leaves out a suite's own failure. An exit code is that of a file which did not run to its end.
    _Tool(
        r"node(?: \S+)* --test",
        r"^\W*duration_ms ",
        r"^\t<testsuite |^ +exitCode: \d|'test failed', exitCode: ",
    ),
    _Tool("gofmt|gofumpt|goimports", "", r"\.go:\d+:\d+: "),
    _Tool("go build", "(?!)"),  # what imports a broken package is not compiled
    _Tool("go vet", "", r"^vet: |^# [^\[].*\n(?!# \[)"),
    # A test program that reaches its end prints a bare FAIL above its package's line.
    _Tool(
        "go test",
        r"^FAIL\t",
        r"\A.*-(?:test\.)?failfast|^(?!FAIL$|exit status 1$|coverage: ).*\n(?:coverage: .*\n)?"
        r"(?:exit status 1\n)?FAIL\t",
    ),
    _Tool(
        r"cargo(?: \+\S+)? test",
        r"^error: \d+ targets? failed:",
        r"^running \d+ tests?\n(?:(?!test result: ).*\n)*?(?:running \d+ tests?$|\Z)",
    ),
    # A failed test ends the build, so `test` must be the last phase.
    _Tool(
        r"mvnw?(?: \S+)* test(?: -\S+)*$",
        r"^\[INFO\] BUILD FAILURE",
        r"Failed to execute goal (?!\S*surefire)|\A.*skipAfterFailureCount",
    ),
)
_LAUNCHERS = re.compile(
    r"(?:(?:!|env|exec|time|cross-env|\w+=\S*|(?:python[\d.]*|py|coverage run)(?: -[A-Za-z])* -m"
    r"|(?:(?:uv|poetry|pdm|pipenv) run|uvx|npx|(?:npm|pnpm) exec)(?: --\S*)*) )*"
)
_SET_UP = re.compile(
    r"(?:cd|export|set|source|\.|mkdir|rm|cp|npm (?:ci|i)|uv (?:sync|pip)|go mod|(?:pip3?|p?npm|yarn|poetry) install)"
    r"(?: |$)"
)
_SCRIPT = re.compile(r"p?npm (?:run(?:-script)? )?([\w:.-]+)(?: --(?: .*)?)?")


def stopped_early(text: str) -> str:
    """The line in which a tool says so."""
    found = _STOPPED.search(text)
    return found[0].strip().splitlines()[-1].strip("!: ") if found else ""


def ran_to_its_end(gate: Gate, output: str, manifests: Mapping[str, str]) -> bool:
    """Whether the output shows that. `manifests` has the tree's package.json and tsconfig files by path."""
    if gate.finished:  # within a line, it may be make or a shell that echoes the command
        return f"\n{gate.finished}" in f"\n{output}"
    return _ended(gate.run, output.rstrip("\n") + "\n", manifests)


def _ended(command: str, output: str, manifests: Mapping[str, str]) -> bool:
    try:
        *earlier, last = _steps(command)
    except ValueError:  # open quotes, or no step at all
        return False
    if script := _SCRIPT.fullmatch(last):  # npm prints each script that it starts
        started = re.search(rf"^> (?:\S+ )?{re.escape(script[1])}(?: .*)?\n> (.+)", output, re.M)
        if not started or any(f'"post{script[1]}"' in text for text in manifests.values()):
            return False
        return _ended(started[1], output[started.end() :], manifests)
    if not (tool := _tool(last)):
        return False
    if tool.command == _TSC and any(
        _DECLARATIONS.search(text) for path, text in manifests.items() if not path.endswith("package.json")
    ):
        return False
    # The closing line must be the last step's own, so no earlier step may be able to print it.
    others = [_tool(step) for step in earlier if not _SET_UP.match(step)]
    if others and (None in others or tool in others or not tool.closing):
        return False
    text = " ".join([*command.split(), os.environ.get("GOFLAGS", "")]) + f"\n{output}"
    return bool(re.search(tool.closing, text, re.M)) and not re.search(tool.unless, text, re.M)


def _tool(step: str) -> _Tool | None:
    return next((tool for tool in _TOOLS if re.match(f"(?:{tool.command})(?: |$)", step)), None)


def _steps(command: str) -> Iterator[str]:
    """Each step from its program's name on: `cd a && X=1 bin/python -m pytest -q` gives `cd a`, `pytest -q`."""
    lexer = shlex.shlex(
        command.replace("\\\n", " ").replace("\n", " ; "), posix=True, punctuation_chars="&|;()"
    )
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    words: list[str] = []
    for word in (*lexer, ";"):
        if not re.search(r"&&|\|\||;", word) or word.strip("&|;()"):
            name = word if "=" in word else re.sub(r".*[/\\](?=.)|\.(?:exe|cmd)$", "", word)
            words += [name.replace(" ", "_")] if word.strip("()") else []
        elif words:
            yield _LAUNCHERS.sub("", " ".join(words), count=1)
            words = []
