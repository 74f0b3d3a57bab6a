"""Serve one person on this machine: on the loopback address, and only to whoever holds the token."""

import json
import logging
import secrets
import socket
from collections.abc import Awaitable, Callable, Mapping
from inspect import signature
from pathlib import Path
from typing import Any

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from recuse.core.errors import BadInput, RecuseError
from recuse.report.html_shell import document
from recuse.report.text import printable

Call = Callable[..., object]
"""It takes the fields of a JSON object as its arguments, each of the type that it names."""

_HOST = "127.0.0.1"
_ENTRY = Path(__file__).with_name("page") / "live.js"
_OPTIONS: dict[str, Any] = {
    "ws": "none",
    "lifespan": "off",
    "proxy_headers": False,
    "server_header": False,
    "log_level": "critical",  # a request that was broken off is no news, and its address holds the token
    "timeout_graceful_shutdown": 1,  # seconds; a client that stalls must not keep Ctrl-C from working
}


class PageServer:
    def __init__(self, calls: Mapping[str, Call], port: int = 0) -> None:
        try:
            self._socket = socket.create_server((_HOST, port))
        except OSError as error:
            raise BadInput(f"Port {port} cannot be used: {error.strerror}.", "Leave out --port.") from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, self._token = self._socket.getsockname()[1], secrets.token_urlsafe(24)
        self._hosts = f"{_HOST}:{port}", f"localhost:{port}"
        self.url = f"http://{_HOST}:{port}/?token={self._token}"
        self._page = document(_ENTRY, "Recuse", "This page needs JavaScript. `recuse decide` needs none.")
        routes = [Route(f"/api/{name}", _endpoint(call), methods=["POST"]) for name, call in calls.items()]
        app = Starlette(
            routes=[Route("/", lambda request: HTMLResponse(self._page.html)), *routes],
            middleware=[Middleware(BaseHTTPMiddleware, dispatch=self._guard)],
        )
        self._server = uvicorn.Server(uvicorn.Config(app, **_OPTIONS))

    def run(self) -> None:
        """Serve until `stop`, or an interrupt."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    async def _guard(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        """Refuse a request that is not from our own page.

        Host stops a name that was rebound to this address, and Origin stops another site's page.
        """
        host, token = request.headers.get("host"), request.query_params.get("token", "")
        if host not in self._hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            response: Response = PlainTextResponse("Only Recuse's own page may call this address.", 403)
        elif not secrets.compare_digest(token.encode(), self._token.encode()):
            response = PlainTextResponse("Open the whole address that `recuse ui` printed.", 403)
        else:
            response = await call_next(request)
        response.headers.update(
            {
                "Content-Security-Policy": f"{self._page.policy}; frame-ancestors 'none'",
                "Cache-Control": "no-store",
                "Referrer-Policy": "no-referrer",
                "X-Content-Type-Options": "nosniff",
            }
        )
        return response


def _endpoint(call: Call) -> Callable[[Request], Awaitable[Response]]:
    """An HTTP handler that calls the function with the request's JSON, and answers with its result."""
    parameters = signature(call).parameters.values()
    form = msgspec.defstruct("Arguments", [(each.name, each.annotation) for each in parameters])

    def answer(body: bytes) -> tuple[object, int]:
        try:
            arguments = msgspec.convert(json.loads(body), form)  # Python's parser keeps lone surrogates
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            return {"error": printable(str(error))}, 400
        try:
            return call(**msgspec.structs.asdict(arguments)), 200
        except (RecuseError, OSError) as error:
            return {"error": printable(str(error))}, 400 if isinstance(error, BadInput) else 500
        except Exception:
            logging.getLogger("recuse").exception("Recuse crashed. This is a bug.")
            return {"error": "Recuse crashed. Its terminal says why."}, 500

    async def endpoint(request: Request) -> Response:
        value, status = await run_in_threadpool(answer, await request.body())
        return Response(json.dumps(value, separators=(",", ":")), status, media_type="application/json")

    return endpoint
