"""Back ends that are programs: the user's own, and the `claude` and `codex` commands.

The agents run in an empty folder, so they find no settings, hooks or instructions of the repository. They keep
the user's account and provider, but nothing by which the code in a prompt could reach a file or a program.
"""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from glob import glob
from pathlib import Path
from tempfile import TemporaryDirectory

from recuse.gates.process import Finished, execute
from recuse.models.calls import BackendCall, BackendReply, Broken, Refused

_TOKENS_IN = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")

# Even with no tools, `claude` attaches each file that a prompt names as `@path`.
_CLAUDE_VARIABLES = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"}
_CLAUDE_SETTINGS = {"disableAllHooks": True, "env": _CLAUDE_VARIABLES}  # these outrank the user's

# The read-only sandbox can read every file. With no execution environment, no tool of `codex` has a file system.
_CODEX_VARIABLES = {"CODEX_EXEC_SERVER_URL": "none"}
_CODEX_FEATURES_OFF = (
    *("shell_tool", "unified_exec", "view_image", "image_generation", "browser_use", "computer_use"),
    *("apps", "plugins", "tool_suggest", "hooks", "memories", "multi_agent", "multi_agent_v2"),
)
_CODEX_SETTINGS = {f"features.{name}": False for name in _CODEX_FEATURES_OFF} | {
    "agents.enabled": False,
    "web_search": "disabled",
    "notify": [],
}


def command(call: BackendCall) -> BackendReply:
    return BackendReply(_succeeded(_run(call, call.model.command, json.dumps(call.document), Path.cwd())).out)


def claude(call: BackendCall) -> BackendReply:
    words = ["claude", "-p", "--output-format", "json", "--json-schema", json.dumps(call.schema)]
    words += ["--tools", "", "--setting-sources", "user", "--strict-mcp-config", "--no-session-persistence"]
    words += ["--settings", json.dumps(_CLAUDE_SETTINGS), *_model_option(call)]
    with TemporaryDirectory(prefix="recuse-") as folder:
        done = _run(call, words, _as_one_text(call), Path(folder), **_CLAUDE_VARIABLES)
    try:
        printed = json.loads(done.out)  # all events, if the user's settings say `verbose`
        result = dict(printed[-1] if isinstance(printed, list) else printed)
    except (ValueError, TypeError, IndexError) as error:
        raise Broken(f"It printed no result.{done.tail}") from error
    if result.get("is_error"):
        raise Broken(f"It reported an error: {result.get('result') or result.get('subtype')}")
    _succeeded(done)
    usage, answer = result.get("usage"), result.get("structured_output")
    is_whole = result.get("subtype") == "success" and answer is not None
    return BackendReply(
        json.dumps(answer),
        (sum(usage.get(key, 0) for key in _TOKENS_IN), usage.get("output_tokens", 0)) if usage else None,
        result.get("total_cost_usd"),
        "" if is_whole else f"It ended with no structured answer ({result.get('subtype')}).",
    )


def codex(call: BackendCall) -> BackendReply:
    with TemporaryDirectory(prefix="recuse-") as folder:
        schema, answer = Path(folder, "schema.json"), Path(folder, "answer.json")
        schema.write_text(json.dumps(call.schema))
        words = ["codex", "exec", "--sandbox", "read-only", "--output-schema", str(schema), "-o", str(answer)]
        words += ["--ephemeral", "--skip-git-repo-check", "-C", folder, *_model_option(call)]
        words += _codex_options(_CODEX_SETTINGS | _codex_extensions_off(call, Path(folder)))
        done = _succeeded(_run(call, [*words, "-"], _as_one_text(call), Path(folder), **_CODEX_VARIABLES))
        if not answer.is_file():
            raise Broken(f"It wrote no answer.{done.tail}")
        return BackendReply(answer.read_text("utf-8", "replace"))


def _codex_extensions_off(call: BackendCall, folder: Path) -> dict[str, object]:
    """Settings that turn off the user's MCP servers, and the skills, which a prompt could attach as `$name`.

    Each must be named. To ignore the user's configuration instead would send code past their own provider.
    """
    words = ["codex", "mcp", "list", "--json", *_codex_options(_CODEX_SETTINGS)]
    done = _succeeded(_run(call, words, "", folder))
    try:
        servers = {server["name"]: {"enabled": False} for server in json.loads(done.out)}
    except (ValueError, TypeError, KeyError) as error:
        raise Broken(f"It did not list its MCP servers, so they cannot be turned off.{done.tail}") from error
    homes = os.environ.get("CODEX_HOME") or Path.home() / ".codex", Path.home() / ".agents", "/etc/codex"
    skills = [
        {"path": str(Path(home, file).absolute()), "enabled": False}
        for home in homes
        for file in glob("skills/**/SKILL.md", root_dir=home, recursive=True)  # noqa: PTH207, as it follows links
    ]
    return {"mcp_servers": servers, "skills.config": skills, "skills.bundled.enabled": False}


def _codex_options(settings: Mapping[str, object]) -> list[str]:
    import tomlkit

    options = []
    for key, value in settings.items():
        array = tomlkit.array()  # its items are written on one line
        array.append(value)
        options += ["-c", f"{key}={array.as_string()[1:-1]}"]
    return options


def _model_option(call: BackendCall) -> list[str]:
    return ["--model", call.model.name] if call.model.name else []


def _as_one_text(call: BackendCall) -> str:
    return f"{call.system}\n\n{call.prompt}"


def _run(call: BackendCall, words: Sequence[str], stdin: str, folder: Path, **variables: str) -> Finished:
    program = shutil.which(words[0])
    if program is None:
        raise Refused(f"The program {words[0]} was not found.")
    line = [str(Path(program).absolute()), *words[1:]]
    try:
        done = execute(line, folder, os.environ | variables, call.limits.timeout, stdin.encode(), call.stop)
    except OSError as error:
        raise Refused(f"The program {words[0]} could not be started: {error}") from error
    if done.crash:
        raise Broken(f"It {done.crash}.{done.tail}")
    return done


def _succeeded(done: Finished) -> Finished:
    if done.status:
        raise Broken(f"It ended with exit status {done.status}.{done.tail}")
    return done
