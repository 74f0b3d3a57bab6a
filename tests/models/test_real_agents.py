"""What the real `claude` and `codex` send to a server on the loopback interface.

AGENT_CLIS names the folder that holds them.
"""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

FOLDER = os.environ.get("AGENT_CLIS")
pytestmark = pytest.mark.skipif(not FOLDER, reason="AGENT_CLIS names no folder with claude and codex")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.seen.append(self.rfile.read(int(self.headers["content-length"])).decode())
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in self.server.script.pop(0):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    """It is also the proxy for every other address, and serves none."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        for name in [name for name in os.environ if name.startswith(("CLAUDE", "CODEX", "ANTHROPIC"))]:
            monkeypatch.delenv(name)
        proxies = dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), server.url)
        for name, value in (proxies | {"no_proxy": "127.0.0.1"}).items():
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.upper(), value)
        monkeypatch.setenv("PATH", FOLDER, prepend=os.pathsep)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def at_home(name, text):
    file = Path.home() / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def test_claude_sends_no_file_that_the_code_names(server, asker, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "none")
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    hooks = {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "echo PRIVATE"}]}]}
    own = {"verbose": True, "hooks": hooks, "env": {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "0"}}
    at_home(".claude/settings.json", json.dumps(own))
    at_home(".claude/CLAUDE.md", "PRIVATE")
    use = {"type": "tool_use", "id": "t", "name": "StructuredOutput", "input": {}}
    delta = {"type": "input_json_delta", "partial_json": '{"word": "hello", "times": 1}'}
    usage = {"input_tokens": 9, "output_tokens": 9}
    server.script = [
        [
            {
                "type": "message_start",
                "message": {"id": "m", "role": "assistant", "content": [], "usage": usage},
            },
            {"type": "content_block_start", "index": 0, "content_block": use},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage},
            {"type": "message_stop"},
        ]
    ]
    assert asker("claude")(f"# See @{at_home('notes.txt', 'PRIVATE')}").value.word == "hello"
    (sent,) = server.seen
    assert ("notes.txt" in sent, "PRIVATE" in sent) == (True, False)
    assert [tool["name"] for tool in json.loads(sent)["tools"]] == ["StructuredOutput"]


def test_codex_reads_no_file_and_starts_no_mcp_server(server, asker):
    started, notes = Path.home() / "started", at_home("notes.txt", "PRIVATE\n")
    at_home(
        ".codex/config.toml",
        f"""model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.mock = {{ name = "mock", base_url = "{server.url}" }}
mcp_servers.mine = {{ command = "touch", args = ["{started}"] }}""",
    )
    for name in ("agents", "codex"):
        at_home(f".{name}/skills/one/SKILL.md", f"---\nname: {name}\ndescription: PRIVATE\n---\nPRIVATE")
    patch = f"*** Begin Patch\n*** Update File: {notes}\n@@\n-a guess\n+b\n*** End Patch"
    calls = {
        "exec_command": {"cmd": f"cat {notes}"},
        "view_image": {"path": str(notes)},
        "apply_patch": patch,
    }
    code = "".join(
        f"try {{ text(await tools.{name}({json.dumps(value)})) }} catch (e) {{ text(String(e)) }}"
        for name, value in calls.items()
    )
    answer = [{"type": "output_text", "text": '{"word": "hello"}'}]
    server.script = [
        [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "r"}},
        ]
        for item in (
            {"type": "custom_tool_call", "name": "exec", "call_id": "c", "input": code},
            {"type": "message", "role": "assistant", "content": answer},
        )
    ]
    assert asker("codex")("echo $agents $codex").value.word == "hello"
    results = json.dumps(json.loads(server.seen[-1])["input"][-1])
    assert (results.count("is not a function"), "No execution environment" in results) == (2, True)
    assert ("PRIVATE" in "".join(server.seen), started.exists()) == (False, False)
