"""The commands that usually test and compile a project, going by the files at its top."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from recuse.core.config import Gate
from recuse.git.repository import Repository

BUILD_SECONDS = 3600
"""The time limit of a gate for which nobody can set one. A scratch checkout is built from nothing."""

_PYTHONS = (".venv/bin/python", "venv/bin/python", r".venv\Scripts\python.exe", r"venv\Scripts\python.exe")
_PYTHON_FILES = ("pyproject.toml", "setup.py", "pytest.ini")
_TESTS = {
    "go.mod": Gate("go", "go test ./..."),
    "Cargo.toml": Gate("cargo", "cargo test --no-fail-fast"),
    "package.json": Gate("npm", "npm test"),
    "pom.xml": Gate("maven", "mvn test", ("**/target/surefire-reports/TEST-*.xml",)),
    "gradlew": Gate("gradle", "./gradlew test --continue", ("**/build/test-results/test/*.xml",)),
    "Gemfile": Gate("rake", "bundle exec rake test"),
}
_TSCONFIG = "tsconfig.json"
_QUICK_CHECKS = {  # each compiles the tests too, and runs none
    "go.mod": ("go vet", "go vet ./..."),
    "Cargo.toml": ("cargo check", "cargo check --workspace --all-targets"),
    "pom.xml": ("mvn test-compile", "mvn --batch-mode test-compile"),
}
_OWN_COMPILERS = ("node_modules/.bin/vue-tsc", "node_modules/.bin/tsc")


def usual_tests(repo: Repository, commit: str) -> list[Gate]:
    """The project's likely test commands, likeliest first. `make test` counts only without any other."""
    found = [gate for name, gate in _TESTS.items() if repo.blobs.find(commit, name)]
    if any(repo.blobs.find(commit, name) for name in _PYTHON_FILES):
        found.insert(0, pytest_gate(repo))
    if not found and re.search(rb"(?m)^test *:", repo.blobs.read_at(commit, "Makefile") or b""):
        return [Gate("make", "make test")]
    return found


def pytest_gate(repo: Repository) -> Gate:
    python = next((path for path in _PYTHONS if (repo.cwd / path).exists()), None)
    return Gate("pytest", f"{python} -m pytest" if python else "pytest")


def quick_checks(repo: Repository, commit: str) -> Iterator[Gate]:
    """The commands that compile the project as the commit has it, whether or not their tools are installed."""
    for file, (name, command) in _QUICK_CHECKS.items():
        if repo.blobs.find(commit, file):
            yield Gate(name, command, timeout=BUILD_SECONDS)
    if repo.blobs.find(commit, _TSCONFIG):
        yield Gate("tsc", _tsc(repo, commit), timeout=BUILD_SECONDS)


def is_installed(gate: Gate, repo: Repository) -> bool:
    """Whether the program of a quick check is there. Nothing is run to find out."""
    program = gate.run.split()[0]
    return bool(shutil.which(program if Path(program).name == program else repo.cwd / program))


def _tsc(repo: Repository, commit: str) -> str:
    """The project's own compiler if it has one. Only `--build` checks the projects that the settings refer to."""
    program = next((os.path.normpath(path) for path in _OWN_COMPILERS if (repo.cwd / path).exists()), "tsc")
    has_references = re.search(rb'(?m)^(?!\s*//).*"references"', repo.blobs.read_at(commit, _TSCONFIG) or b"")
    return f"{program} {'--build --force' if has_references else '--noEmit'}"
