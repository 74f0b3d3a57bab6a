"""The wizard at a terminal, and when it is offered."""

import shutil
import sys
import tomllib

import pytest
from support.terminal import at_terminal

from recuse.core.globs import matches
from recuse.models.settings import settings_file
from recuse.workflows.setup import wizard
from recuse.workflows.setup.survey import Pick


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
    assert tomllib.loads(settings_file().read_text()) == {}


def test_two_vendors_are_proposed_and_only_the_names_of_keys_are_kept(project, configure, monkeypatch):
    configure("# Mine\n[reviewer]\neasy = 'codex'\n\n[budget]\ndollars = 5\n")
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
        {"easy": "codex"},
        {"dollars": 5},
    )
    assert (text.startswith("# Mine"), "secret" in text + done.err + done.out) == (True, False)
    assert project.read("recuse.toml") == "# Ours\n"

    project.recuse("init", "--no-browser", stdin="n\n")
    assert "None is chosen" in project.recuse("doctor").out


def test_a_model_that_fails_its_test_is_not_kept_by_default(project, scripted_model):
    broken = scripted_model("sys.exit(1)")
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
        "import os, re, sys, urllib.request\n"
        "file = urllib.request.url2pathname(sys.argv[1].removeprefix('file://'))\n"
        "assert 'token' not in sys.argv[1] and os.stat(os.path.dirname(file)).st_mode & 0o077 == 0\n"
        "url = re.search(r'url=(.*)\">', open(file).read())[1]\n"
        "if not os.fork():\n"
        "    address = url.replace('/?', '/api/save?').removesuffix('#setup')\n"
        "    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))\n"
        """    opener.open(address, b'{"choices": {"upstream": "upstream"}}')\n"""
    )
    said = at_terminal(project, "init", BROWSER=f"{sys.executable} {browser} %s")
    assert ("The wizard is open" in said, "Recuse is set up" in said) == (True, True)
    assert "[fork]" in project.read("recuse.toml")
    assert not list((project.root / ".git").glob("recuse-ui-*"))


@pytest.mark.parametrize(("answer", "is_merging"), [("", False), ("y", True)])
def test_a_merge_does_not_silently_skip_the_gates_just_chosen(project, answer, is_merging):
    said = at_terminal(project, "merge", "upstream", typed=f"y\n\n\n\n{answer}\nn\n")
    assert "without the gates" in said
    assert ("fail to compile" in said) == (is_merging and bool(shutil.which("cargo")))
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
    configure("# Mine\n[judge]\nmodel = 'codex'\n")
    settings_file().chmod(0o600)
    mode = settings_file().stat().st_mode
    project.recuse("init", "--no-browser", stdin="\n\nn\n")
    assert ("none" in settings_file().read_text(), settings_file().stat().st_mode) == (True, mode)


def test_without_a_terminal_the_gate_is_a_comment_and_that_is_said(project):
    assert "No gate is set" in project.recuse("init").out
    head, gate = project.read("recuse.toml").split("uncomment:\n")
    assert "gate" not in tomllib.loads(project.read("recuse.toml"))
    assert (
        tomllib.loads(head + "\n" + gate.replace("# ", ""))["gate"][0]["run"] == "cargo test --no-fail-fast"
    )


SHARED = """[default]  # for all
model = "anthropic:big"
keys = ["TEAM_1", "TEAM_2"]
fallback = ["google:spare"]
easy = "openai:small"
"""


@pytest.mark.parametrize(
    "own",
    [
        SHARED,
        "[judge]\r\nmodel = 'codex'  # mine\r\n",
        "reviewer.model = 'codex'\n",
        "[default]\nmodel = 'none'\n[executor]\nmodel = 'claude'\n",
        "[budget]\ndollars = 5\n",
    ],
)
def test_enter_alone_changes_no_byte_of_the_configuration(project, configure, own):
    configure("")
    settings_file().write_bytes(own.encode())
    project.write({"recuse.toml": "# Ours\n"})
    assert project.recuse("init", "--no-browser", stdin="\n\n\nn\n\n").status == 0
    assert settings_file().read_bytes() == own.encode()


@pytest.mark.parametrize(
    ("model", "keys"), [("anthropic:bigger", {"keys": ["TEAM_1", "TEAM_2"]}), ("openai:other", {})]
)
@pytest.mark.parametrize("table", ["default", "judge"])
def test_a_new_model_keeps_its_fallbacks_and_only_its_own_vendors_keys(configure, table, model, keys):
    configure(SHARED.replace("default", table))
    text = wizard.own_text(wizard.Choices(judge=Pick(model, "TEAM_1")))
    judge = {"model": model, **keys, "fallback": ["google:spare"], "easy": "openai:small"}
    assert tomllib.loads(text) == (tomllib.loads(SHARED) if table == "default" else {}) | {"judge": judge}
    assert "# for all" in text


@pytest.mark.parametrize(
    "own",
    [
        "[judge]\nmodel = 'codex'  # mine\n[finder]\nmodel = 'claude'\n",
        "judge.model = 'codex'  # mine\nbudget.calls = 5\njudge.easy = 'codex'\n",
        "judge = { model = 'codex', easy = 'codex' }  # mine\n",
    ],
)
def test_models_are_turned_off_and_on_again_and_comments_stay(configure, own):
    configure(own)
    off = wizard.Choices(turns_models_off=True)
    assert wizard.sent(off) == []
    configure(wizard.own_text(off))
    text = wizard.own_text(wizard.Choices(judge=Pick("claude")))
    assert ("# mine" in text, "none" in text, tomllib.loads(text)["judge"]["model"]) == (
        True,
        False,
        "claude",
    )


def test_every_place_that_code_goes_to_is_named(configure, monkeypatch):
    configure(SHARED.replace("default", "executor") + "[reviewer]\nmodel = 'command:mine'\n")
    monkeypatch.setenv("RECUSE_MODEL_FINDER", "codex")
    places = {role: where for role, where, _ in wizard.sent(wizard.Choices())}
    assert list(places) == ["executor", "reviewer", "finder"]
    assert all(f"{vendor}'s API" in places["executor"] for vendor in ("Anthropic", "Google", "OpenAI"))
    assert [role for role, _, _ in wizard.sent(wizard.Choices(turns_models_off=True))] == ["finder"]


def test_at_a_terminal_another_vendor_gets_its_own_key(project, configure, monkeypatch):
    configure("[judge]\nmodel = 'anthropic:big'\nkeys = ['TEAM_1']\n")
    monkeypatch.setenv("WORK_OPENAI_KEY", "sk-a-secret")
    project.write({"recuse.toml": "# Ours\n"})
    project.recuse("init", "--no-browser", stdin="\n\nopenai:other\nn\n\n")
    judge = {"model": "openai:other", "keys": ["WORK_OPENAI_KEY"]}
    assert tomllib.loads(settings_file().read_text()) == {"judge": judge}
