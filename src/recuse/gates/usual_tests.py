"""The commands that usually run a project's tests, going by the files at its top."""

import re

from recuse.core.config import Gate
from recuse.git.repository import Repository

_PYTHONS = (".venv/bin/python", "venv/bin/python", r".venv\Scripts\python.exe", r"venv\Scripts\python.exe")
_PYTHON_FILES = ("pyproject.toml", "setup.py", "pytest.ini")
_OTHERS = {
    "go.mod": Gate("go", "go test ./..."),
    "Cargo.toml": Gate("cargo", "cargo test --no-fail-fast"),
    "package.json": Gate("npm", "npm test"),
    "pom.xml": Gate("maven", "mvn test", ("**/target/surefire-reports/TEST-*.xml",)),
    "gradlew": Gate("gradle", "./gradlew test --continue", ("**/build/test-results/test/*.xml",)),
    "Gemfile": Gate("rake", "bundle exec rake test"),
}


def usual_tests(repo: Repository, commit: str) -> list[Gate]:
    """The project's likely test commands, likeliest first. `make test` counts only without any other."""
    found = [gate for name, gate in _OTHERS.items() if repo.blobs.find(commit, name)]
    if any(repo.blobs.find(commit, name) for name in _PYTHON_FILES):
        found.insert(0, pytest_gate(repo))
    if not found and re.search(rb"(?m)^test *:", repo.blobs.read_at(commit, "Makefile") or b""):
        return [Gate("make", "make test")]
    return found


def pytest_gate(repo: Repository) -> Gate:
    python = next((path for path in _PYTHONS if (repo.cwd / path).exists()), None)
    return Gate("pytest", f"{python} -m pytest" if python else "pytest")
