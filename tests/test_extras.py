"""Using an extra that is not installed. `.ci/check_installed.py` does the same in a real environment."""

import shlex
import sys
import tomllib
from pathlib import Path

import pytest

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]


@pytest.fixture
def metadata(tmp_path, monkeypatch):
    """The folder that describes a plain install."""
    folder = tmp_path / "site" / "recuse-1.dist-info"
    folder.mkdir(parents=True)
    lines = [f"Requires-Dist: {each}; extra == '{name}'\n" for name in EXTRAS for each in EXTRAS[name]]
    (folder / "METADATA").write_text("".join(["Name: recuse\nVersion: 1\n", *lines]))
    monkeypatch.syspath_prepend(folder.parent)
    for module in ("pydantic_ai", "mcp", "distributed"):
        monkeypatch.setitem(sys.modules, module, None)
    return folder


def advised(done):
    assert done.status == 2
    return shlex.split(done.err.partition("Install it with: ")[2])


@pytest.mark.parametrize(
    ("words", "extra"),
    [
        ("merge upstream --model handoff --model judge=openai:x", "models"),
        ("review HEAD --model google:x", "models"),
        ("sweep why --model anthropic:x", "models"),
        ("work fix it --test true --model anthropic:x", "models"),
        ("mcp", "mcp"),
        ("replay --cluster nowhere", "dask"),
    ],
)
def test_a_missing_extra_stops_the_command_before_any_work(fork, metadata, words, extra):
    fork.diverge({"f": "a\n"}, {"f": "b\n"}, {"f": "c\n"})
    command = advised(fork.recuse(*words.split()))
    assert command == [sys.executable, "-P", "-m", "pip", "install", *EXTRAS[extra]]
    assert not fork.git("status", "--porcelain")
    assert not list(fork.root.glob(".git/recuse/**/*.json"))


def test_the_command_suits_the_installer(fork, metadata, monkeypatch):
    (metadata / "INSTALLER").write_text("uv\n")
    assert advised(fork.recuse("mcp")) == ["uv", "pip", "install", "--python", sys.executable, *EXTRAS["mcp"]]
    (metadata.parent / "pipx_metadata.json").touch()
    monkeypatch.setattr(sys, "prefix", str(metadata.parent))
    assert advised(fork.recuse("mcp")) == ["pipx", "inject", "--force", "site", *EXTRAS["mcp"]]
