import os
from collections import defaultdict
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from textwrap import dedent

import pytest
from support.repositories import Fork
from support.scripted_models import ScriptedModel

# Compilers keep their own folders when a test hides the home. With an empty cache, Go builds its library anew.
TOOL_FOLDERS = {"RUSTUP_HOME": ".rustup", "CARGO_HOME": ".cargo", "GOCACHE": ".cache/go-build"}
for variable, folder in TOOL_FOLDERS.items():
    os.environ.setdefault(variable, str(Path.home() / folder))


def pytest_addoption(parser):
    parser.addoption("--sample", action="store_true", help="Run only a part of the slow tests.")


def pytest_collection_modifyitems(config, items):
    """A sample has all tests that build no repository, and a part of each file's others. It has no slow one."""
    if config.getoption("sample"):
        numbers = defaultdict(count)
        with_repository = (item for item in items if "fork" in item.fixturenames)
        left_out = {item for item in with_repository if next(numbers[item.path]) % _step(item)}
        left_out |= {item for item in items if item.get_closest_marker("slow")}
        config.hook.pytest_deselected(items=list(left_out))
        items[:] = [item for item in items if item not in left_out]


def _step(item):
    return {"ledger": 2, "team": 8, "web": 8, "work": 8}.get(item.path.parent.name, 5)


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def isolated(homes, monkeypatch):
    """No test sees the user's home, language, configuration, keys or repository, and commit ids are repeatable."""
    for name in list(os.environ):
        if name.startswith(
            ("LANG", "GIT_", "RECUSE_", "XDG_", "ANTHROPIC_", "OPENAI_", "GOOGLE_", "GEMINI_")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", mkdtemp(dir=homes))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # for the gates that run pytest
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Tester")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "tester@example.com")
        monkeypatch.setenv(f"GIT_{role}_DATE", "2020-01-01T00:00:00Z")


@pytest.fixture
def fork(tmp_path):
    """An empty repository."""
    return Fork.create(tmp_path / "fork")


@pytest.fixture
def scripted_model(tmp_path):
    """Make a `command:` model from a script."""
    numbers = count()
    return lambda script, *arguments: ScriptedModel(
        tmp_path, f"scripted_model{next(numbers)}", script, *arguments
    )


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """Write the user's own configuration."""

    def write(text):
        (tmp_path / "config.toml").write_text(dedent(text))
        monkeypatch.setenv("RECUSE_CONFIG", str(tmp_path / "config.toml"))

    return write
