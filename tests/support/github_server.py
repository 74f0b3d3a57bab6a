"""A loopback server that answers for one pull request as GitHub does, with its limits."""

import json
import re
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

PULL = "/repos/acme/shop/pulls/7"
TOKEN = "token-for-tests"


class Hub(HTTPServer):
    """The pull request is from `feature` to `upstream`, in the repository `origin`."""

    def __init__(self, origin):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.origin = origin
        self.user = {"login": "actions[bot]", "type": "Bot"}
        self.reviews = []
        self.tokens = []
        self.refusals = []  # status, message and headers for the next posts

    def answer(self, method, path, query, content):
        if path == "/user":
            return (200, self.user) if self.user["type"] == "User" else (403, "Not accessible by integration")
        if path == PULL:
            base, head = self.origin.git("rev-parse", "upstream", "feature").split()
            return 200, {"base": {"sha": base}, "head": {"sha": head}}
        if path != f"{PULL}/reviews":
            return 404, "Not Found"
        if method == "GET":
            size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
            return 200, self.reviews[size * (page - 1) : size * page]
        if self.tokens[-1] != f"Bearer {TOKEN}":
            return 401, "Requires authentication"
        if self.refusals:
            return self.refusals.pop(0)
        if not self.is_valid(content):
            return 422, "Unprocessable Entity"
        self.reviews.append(content | {"user": self.user})
        return 200, {"id": len(self.reviews)}

    def is_valid(self, review):
        comments = review["comments"]
        return (
            review["commit_id"] in self.origin.git("rev-list", "upstream..feature").split()
            and len(comments) <= 30
            and all(0 < len(each["body"]) <= 65_536 for each in (review, *comments))
            and all(map(self.is_in_a_hunk, comments))
        )

    def is_in_a_hunk(self, comment):
        diff = self.origin.git("diff", "upstream...feature", "--", comment["path"])
        hunks = re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@", diff, re.MULTILINE)
        first, last = comment.get("start_line", comment["line"]), comment["line"]
        is_inside = any(int(at) <= first and last < int(at) + int(size or 1) for at, size in hunks)
        return is_inside and (first < last or "start_line" not in comment)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, size = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
        self.server.tokens.append(self.headers["Authorization"])
        content = json.loads(self.rfile.read(size) or "null")
        status, body, *headers = self.server.answer(
            self.command, url.path, dict(parse_qsl(url.query)), content
        )
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps({"message": body} if isinstance(body, str) else body).encode())

    do_POST = do_GET

    def log_message(self, *_):
        """Quiet."""
