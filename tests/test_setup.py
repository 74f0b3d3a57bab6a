"""The wizard at a terminal, and when it is offered."""

import sys
import tomllib

import pytest
from terminal import at_terminal

from recuse.core.globs import matches
from recuse.models.settings import settings_file


@pytest.fixture
def project(fork, monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setenv("BROWSER", "false")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "TERM"):
        monkeypatch.delenv(name, raising=False)
    return fork.diverge({"Cargo.toml": "", "Makefile": "test:\n"}, {"a.txt": "a\n"}, {"b.txt": "b\n"})


def test_enter_alone_chooses_no_model(project, monkeypatch, tmp_path):
    monkeypatch.setenv("RECUSE_CONFIG", str(tmp_path / "not" / "yet.toml"))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-a-secret")
    done = project.recuse("init", "--no-browser", stdin="nowhere\n\n\n\n")
    assert (done.status, "names no commit" in done.err, "$OPENAI_API_KEY is set" in done.err) == (
        0,
        True,
        True,
    )
    assert [gate["run"] for gate in tomllib.loads(project.read("recuse.toml"))["gate"]] == [
        "cargo test --no-fail-fast"
    ]
    assert tomllib.loads(settings_file().read_text()) == {"default": {"model": "none"}}


def test_two_vendors_are_proposed_and_only_the_names_of_keys_are_kept(project, configure, monkeypatch):
    configure("# Mine\n[reviewer]\nmodel = 'codex'\n\n[budget]\ndollars = 5\n")
    keys = {
        "ANTHROPIC_API_KEY": "sk-one-secret",
        "ANTHROPIC_KEY_2": "sk-two-secret",
        "TEAM_GEMINI_KEY": "third-secret",
    }
    for name, key in keys.items():
        monkeypatch.setenv(name, key)
    project.write({"recuse.toml": "# Ours\n"})
    done = project.recuse("init", "--no-browser", stdin="y\n\n\nn\n\n")  # the models are not tested
    text = settings_file().read_text()
    own = tomllib.loads(text)
    assert "goes to Google's API, with the key in $TEAM_GEMINI_KEY" in done.err
    assert (own["executor"]["model"].split(":")[0], own["judge"]["keys"]) == (
        "anthropic",
        ["TEAM_GEMINI_KEY"],
    )
    assert (own["reviewer"], own["budget"]) == (
        {"model": "codex"},
        {"dollars": 5},
    )
    assert (text.startswith("# Mine"), "secret" in text + done.err + done.out) == (True, False)
    assert project.read("recuse.toml") == "# Ours\n"

    project.recuse("init", "--no-browser", stdin="n\n")
    assert "None is chosen" in project.recuse("doctor").out


def test_a_model_that_fails_its_test_is_not_kept_by_default(project, actor):
    broken = actor("sys.exit(1)")
    done = project.recuse(
        "init", "--no-browser", stdin=f"none\nn\ny\nno-such-thing\nnone\n{broken.spec}\nnone\n\n\n\n"
    )
    assert ("names no model" in done.err, "FAIL  executor" in done.err) == (True, True)
    assert broken.spec not in settings_file().read_text()
    assert not (project.root / "recuse.toml").exists()


def test_stopping_writes_nothing(project):
    assert project.recuse("init", "--no-browser", stdin="\n").status == 2
    assert (project.git("status", "--porcelain"), settings_file().exists()) == ("", False)


def test_the_wizard_is_offered_once_and_never_in_ci(project):
    plan = "merge", "upstream", "--dry-run"
    assert "Set Recuse up" not in project.recuse(*plan).err + at_terminal(project, *plan, CI="true")
    assert "Set Recuse up" in at_terminal(project, *plan, typed="\n")
    assert "Set Recuse up" not in at_terminal(project, *plan)


def test_with_no_browser_to_open_the_terminal_asks(project):
    assert "Recuse is set up" in at_terminal(project, "init", typed="\n\n\n")


def test_init_opens_a_browser_and_ends_when_the_wizard_saves(project, tmp_path):
    browser = tmp_path / "browser.py"
    browser.write_text(
        "import os, sys, urllib.request\n"
        "if not os.fork():\n"
        "    address = sys.argv[1].replace('/?', '/api/save?').removesuffix('#setup')\n"
        "    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))\n"
        """    opener.open(address, b'{"choices": {"upstream": "upstream"}}')\n"""
    )
    said = at_terminal(project, "init", BROWSER=f"{sys.executable} {browser} %s")
    assert ("The wizard is open" in said, "Recuse is set up" in said) == (True, True)
    assert "[fork]" in project.read("recuse.toml")


@pytest.mark.parametrize(("answer", "is_merging"), [("", False), ("y", True)])
def test_a_merge_does_not_silently_skip_the_gates_just_chosen(project, answer, is_merging):
    said = at_terminal(project, "merge", "upstream", typed=f"y\n\n\n\n{answer}\n")
    assert "without the gates" in said
    assert "[[gate]]" in project.read("recuse.toml")
    assert (project.root / ".git" / "MERGE_HEAD").exists() == is_merging


def test_the_next_step_names_a_real_branch_or_none(project):
    project.write({"recuse.toml": "# Ours\n"})
    assert "recuse merge upstream --dry-run" in project.recuse("init", "--no-browser", stdin="n\n").out
    project.git("branch", "-m", "upstream", "vendor")
    assert (
        "recuse merge vendor --dry-run" in project.recuse("init", "vendor", "--no-browser", stdin="n\n").out
    )
    assert "`recuse init vendor --print`" in project.recuse("init", "vendor").err
    assert "BRANCH" not in project.recuse("init", "--no-browser", stdin="n\n").out


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("gone", [[], ["[id] {a,b}.txt"]])
def test_a_draft_has_no_empty_list_and_its_patterns_match_their_own_paths(fork, gone):
    fork.diverge(dict.fromkeys([*gone, "i a.txt"], "old\n"), dict.fromkeys(gone), {"b.txt": "b\n"})
    settings = tomllib.loads(fork.recuse("init", "--print").out)["fork"]
    assert list(settings) == ["removed"] * len(gone)
    assert [path for path in (*gone, "i a.txt") if matches(path, settings.get("removed"))] == gone


def test_the_users_own_settings_stay_as_private_as_they_were(project, configure):
    configure("# Mine\n")
    settings_file().chmod(0o600)
    mode = settings_file().stat().st_mode
    project.recuse("init", "--no-browser", stdin="\n\n\n")
    assert ("none" in settings_file().read_text(), settings_file().stat().st_mode) == (True, mode)


def test_without_a_terminal_the_gate_is_a_comment_and_that_is_said(project):
    assert "No gate is set" in project.recuse("init").out
    head, gate = project.read("recuse.toml").split("uncomment:\n")
    assert "gate" not in tomllib.loads(project.read("recuse.toml"))
    assert (
        tomllib.loads(head + "\n" + gate.replace("# ", ""))["gate"][0]["run"] == "cargo test --no-fail-fast"
    )
