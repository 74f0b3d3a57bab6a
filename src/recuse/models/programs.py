"""Back ends that are programs: the user's own, and the `claude` and `codex` commands.

The agents run in an empty folder, so they find no settings, hooks or instructions of the repository.
"""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from recuse.gates.process import Finished, execute
from recuse.models.calls import Broken, Call, Refused, Reply

_TOKENS_IN = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def command(call: Call) -> Reply:
    return Reply(_succeeded(_run(call, call.model.command, json.dumps(call.document), Path.cwd())).out)


def claude(call: Call) -> Reply:
    words = ["claude", "-p", "--output-format", "json", "--json-schema", json.dumps(call.schema)]
    words += ["--tools", "", "--setting-sources", "user", "--strict-mcp-config", "--no-session-persistence"]
    with TemporaryDirectory(prefix="recuse-") as folder:
        done = _run(call, [*words, *_model_option(call)], _as_one_text(call), Path(folder))
    try:
        result = dict(json.loads(done.out))
    except (ValueError, TypeError) as error:
        raise Broken(f"It printed no result.{done.tail}") from error
    if result.get("is_error"):
        raise Broken(f"It reported an error: {result.get('result') or result.get('subtype')}")
    _succeeded(done)
    usage, answer = result.get("usage"), result.get("structured_output")
    is_whole = result.get("subtype") == "success" and answer is not None
    return Reply(
        json.dumps(answer),
        (sum(usage.get(key, 0) for key in _TOKENS_IN), usage.get("output_tokens", 0)) if usage else None,
        result.get("total_cost_usd"),
        "" if is_whole else f"It ended with no structured answer ({result.get('subtype')}).",
    )


def codex(call: Call) -> Reply:
    with TemporaryDirectory(prefix="recuse-") as folder:
        schema, answer = Path(folder, "schema.json"), Path(folder, "answer.json")
        schema.write_text(json.dumps(call.schema))
        words = ["codex", "exec", "--sandbox", "read-only", "--output-schema", str(schema), "-o", str(answer)]
        words += ["--ephemeral", "--skip-git-repo-check", "-C", folder, *_model_option(call), "-"]
        done = _succeeded(_run(call, words, _as_one_text(call), Path(folder)))
        if not answer.is_file():
            raise Broken(f"It wrote no answer.{done.tail}")
        return Reply(answer.read_text("utf-8", "replace"))


def _model_option(call: Call) -> list[str]:
    return ["--model", call.model.name] if call.model.name else []


def _as_one_text(call: Call) -> str:
    return f"{call.system}\n\n{call.prompt}"


def _run(call: Call, words: Sequence[str], stdin: str, folder: Path) -> Finished:
    program = shutil.which(words[0])
    if program is None:
        raise Refused(f"The program {words[0]} was not found.")
    line = [str(Path(program).absolute()), *words[1:]]
    try:
        done = execute(line, folder, os.environ, call.limits.timeout, stdin.encode(), call.stop)
    except OSError as error:
        raise Refused(f"The program {words[0]} could not be started: {error}") from error
    if done.crash:
        raise Broken(f"It {done.crash}.{done.tail}")
    return done


def _succeeded(done: Finished) -> Finished:
    if done.status:
        raise Broken(f"It ended with exit status {done.status}.{done.tail}")
    return done
