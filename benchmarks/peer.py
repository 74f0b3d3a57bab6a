"""Run code-merge-system 0.3.0 against a model on the loopback interface that approves at once."""

import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ANSWER = json.dumps(
    {
        "result": "approved",
        "verdict": "pass",
        "overall_approved": True,
        "summary": "Fine.",
        "confidence": 1,
        "issues": [],
        "files": [],
    }
)


class Model(BaseHTTPRequestHandler):
    """One reply serves Anthropic's messages, and OpenAI's chat completions."""

    calls = 0

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        Model.calls += 1
        reply = {
            "content": [{"type": "text", "text": ANSWER}],
            "stop_reason": "end_turn",
            "choices": [{"message": {"role": "assistant", "content": ANSWER}, "finish_reason": "stop"}],
        }
        body = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@contextmanager
def surroundings(repo):
    """The peer's whole environment, which holds no real key, and its settings in the repository."""
    (repo / ".merge").mkdir()
    (repo / ".merge/config.yaml").write_text("{upstream_ref: upstream, fork_ref: main}\n")
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = {"PATH": os.environ["PATH"], "HOME": str(repo.parent), "GIT_CONFIG_NOSYSTEM": "1"}
        for vendor in ("ANTHROPIC", "OPENAI"):
            env |= {
                f"{vendor}_BASE_URL": f"http://127.0.0.1:{server.server_port}",
                f"{vendor}_API_KEY": "none",
            }
        yield env
        server.shutdown()
