"""Take the caller's answers to the requests that `handoff` left on disk."""

from typing import Any

from recuse.core.errors import BadInput
from recuse.court.answers import MetaReview
from recuse.court.roles import ROLES
from recuse.git.repository import Repository
from recuse.models import handoff
from recuse.models.handoff import HandoffRequest
from recuse.models.schemas import Invalid, read, schema_of
from recuse.runs.files import write_whole
from recuse.runs.paths import Paths


def waiting(repo: Repository) -> list[HandoffRequest]:
    return handoff.waiting(Paths(repo).handoff)


def find(repo: Repository, prefix: str) -> HandoffRequest:
    found = [request for request in waiting(repo) if prefix and request.id.startswith(prefix.lower())]
    if len(found) != 1:
        raise BadInput(
            f"{len(found) or 'No'} waiting requests have an id that starts with {prefix!r}.",
            "`recuse answer` lists them.",
        )
    return found[0]


def answer(request: HandoffRequest, content: bytes) -> None:
    """Store an answer. An invalid one is refused at once, and the request goes on waiting."""
    shapes: tuple[type[Any], ...] = (MetaReview, *(role.answer for role in ROLES.values()))
    shape = next((shape for shape in shapes if schema_of(shape) == request.document["schema"]), None)
    if shape is None:
        raise BadInput(
            "Another version of Recuse made this request.", "Run `recuse resume` to make it again."
        )
    try:
        text = content.decode("utf-8-sig")
        read(text, shape)
    except (Invalid, UnicodeDecodeError) as error:
        raise BadInput(str(error), f"`recuse answer {request.id[:8]} --show` gives the schema.") from error
    write_whole(request.answer, text)
