"""The back end that is the caller: a request waits as ROLE/ID.json until ROLE/ID.answer appears."""

import json
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recuse.models.calls import BackendCall, BackendReply, Pending
from recuse.runs.files import write_whole


@dataclass(frozen=True)
class HandoffRequest:
    """A request on disk, and the file for its answer."""

    file: Path

    @property
    def id(self) -> str:
        return self.file.stem

    @property
    def role(self) -> str:
        return self.file.parent.name

    @property
    def answer(self) -> Path:
        return self.file.with_suffix(".answer")

    @property
    def document(self) -> dict[str, Any]:
        return dict(json.loads(self.file.read_bytes()))

    @property
    def text(self) -> str:
        """The whole request, for an agent to read."""
        request = self.document
        closing = f"Answer with one JSON object of this schema:\n{json.dumps(request['schema'])}"
        return f"{request['system']}\n\n{request['prompt']}\n\n{closing}\n"


def send(call: BackendCall) -> BackendReply:
    request = HandoffRequest(call.handoff / call.role / f"{call.id}.json")
    if request.answer.is_file():
        return BackendReply(request.answer.read_text("utf-8-sig", "replace"))
    write_whole(request.file, json.dumps({"id": call.id, **call.document}, indent=1))
    raise Pending


def waiting(folder: Path) -> list[HandoffRequest]:
    return [
        request
        for request in map(HandoffRequest, sorted(folder.glob("*/*.json")))
        if not request.answer.exists()
    ]


def tidy(folder: Path, wanted: Container[str], recorded: Container[str]) -> None:
    """Remove the requests that nothing waits for. An answer stays until it is on record."""
    for request in map(HandoffRequest, folder.glob("*/*.json")):
        if request.id in recorded or not (request.id in wanted or request.answer.exists()):
            request.file.unlink(missing_ok=True)
            request.answer.unlink(missing_ok=True)
