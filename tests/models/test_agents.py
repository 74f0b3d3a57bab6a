"""`claude` and `codex`, played by programs that take the same arguments."""

import json
import os
import sys
import tomllib
from itertools import pairwise

import pytest

from recuse.models.calls import Unanswered

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-ins start with #!")

RESULT = {
    "subtype": "success",
    "is_error": False,
    "structured_output": {"word": "hello"},
    "usage": {"input_tokens": 5, "cache_read_input_tokens": 95, "output_tokens": 7},
    "total_cost_usd": 0.25,
}


@pytest.fixture
def install(tmp_path, monkeypatch):
    """The stand-in is all that PATH holds, so that no real agent can be started."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def write(name, script, servers="[]"):
        log = tmp_path / "log"
        note = f"json.dump([sys.argv[1:], sys.stdin.read(), os.listdir()], open({str(log)!r}, 'w'))"
        listing = f"if sys.argv[1] == 'mcp': sys.exit(print({servers!r}))"
        lines = f"#!{sys.executable} -IS", "import json, os, sys", listing, note, script
        (tmp_path / name).write_text("\n".join(lines))
        (tmp_path / name).chmod(0o755)
        return lambda: json.loads(log.read_text())

    return write


def after(option, arguments):
    return arguments[arguments.index(option) + 1]


def test_claude_has_no_tools_and_sees_no_repository(install, asker):
    seen = install("claude", f"print({json.dumps(RESULT)!r})")
    ask = asker("claude:opus")
    answer = ask()
    arguments, stdin, folder = seen()
    assert (answer.value.word, answer.model.vendor, folder) == ("hello", "anthropic", [])
    assert stdin == "Be polite.\n\nGreet me."
    options = ("--tools", "--setting-sources", "--output-format", "--model")
    assert [after(option, arguments) for option in options] == ["", "user", "json", "opus"]
    assert {"-p", "--strict-mcp-config", "--no-session-persistence"} <= set(arguments)
    assert json.loads(after("--json-schema", arguments))["required"] == ["word", "times"]
    (spent,) = ask.client.spent.values()
    assert (spent.input_tokens, spent.output_tokens, spent.dollars) == (100, 7, 0.25)


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (RESULT | {"is_error": True, "result": "Please log in"}, "Please log in"),
        (RESULT | {"subtype": "error_max_turns"}, "error_max_turns"),
        ({"subtype": "success", "result": '{"word": "hello"}'}, "no structured answer"),
        ("Segmentation fault", "no result"),
    ],
)
def test_claude_fails_unless_it_says_that_it_succeeded(install, asker, output, message):
    install("claude", f"print({json.dumps(output)!r})")
    with pytest.raises(Unanswered, match=message):
        asker("claude")()


def test_codex_is_read_only_and_answers_in_a_file(install, asker):
    script = """
option = lambda name: sys.argv[sys.argv.index(name) + 1]
word = json.load(open(option("--output-schema")))["required"][0]
json.dump({word: "hello"}, open(option("-o"), "w"))
print("chatter")"""
    seen = install("codex", script)
    answer = asker("codex")()
    arguments, stdin, folder = seen()
    assert (answer.value.word, answer.model.vendor, folder) == ("hello", "openai", ["schema.json"])
    assert (arguments[0], after("--sandbox", arguments), arguments[-1]) == ("exec", "read-only", "-")
    assert {"--ephemeral", "--skip-git-repo-check", "-C"} <= set(arguments) and "Greet me." in stdin


def test_codex_that_writes_nothing_fails_and_so_does_one_not_installed(install, asker):
    with pytest.raises(Unanswered, match="codex was not found"):
        asker("codex")()
    install("codex", 'print(\'{"word": "hello"}\')')
    with pytest.raises(Unanswered, match="wrote no answer"):
        asker("codex")()


def test_claude_attaches_no_file_and_may_print_all_its_events(install, asker):
    check = "assert os.environ['CLAUDE_CODE_DISABLE_ATTACHMENTS'] == '1'"
    seen = install("claude", f"{check}; print({json.dumps([{'type': 'system'}, RESULT])!r})")
    assert asker("claude")().value.word == "hello"
    assert json.loads(after("--settings", seen()[0]))["env"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"


def test_codex_has_no_file_system_and_none_of_the_users_mcp_servers(install, asker):
    script = """
assert os.environ["CODEX_EXEC_SERVER_URL"] == "none"
json.dump({"word": "hello"}, open(sys.argv[sys.argv.index("-o") + 1], "w"))"""
    seen = install("codex", script, json.dumps([{"name": "recuse"}, {"name": 'a."b'}]))
    asker("codex")()
    settings = tomllib.loads("\n".join(value for option, value in pairwise(seen()[0]) if option == "-c"))
    assert settings["mcp_servers"] == {"recuse": {"enabled": False}, 'a."b': {"enabled": False}}
    assert (settings["features"]["shell_tool"], settings["web_search"]) == (False, "disabled")


def test_codex_that_does_not_list_its_mcp_servers_gets_no_code(install, asker, tmp_path):
    install("codex", "", servers="Usage: codex")
    with pytest.raises(Unanswered, match="did not list"):
        asker("codex")()
    assert not (tmp_path / "log").exists()
