import os

import pytest
from forks import Fork


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """No test sees the user's home, git configuration or repository, and commit ids are repeatable."""
    for name in list(os.environ):
        if name.startswith(("GIT_", "RECUSE_", "XDG_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Tester")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "tester@example.com")
        monkeypatch.setenv(f"GIT_{role}_DATE", "2020-01-01T00:00:00Z")


@pytest.fixture
def fork(tmp_path):
    """An empty repository."""
    return Fork.create(tmp_path / "fork")
