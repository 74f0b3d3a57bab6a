"""The few calls that Recuse makes to GitHub's REST API."""

import time
from itertools import count
from typing import Annotated, Any, TypeVar

import httpx2
import msgspec

from recuse.core import progress
from recuse.core.errors import BadInput, RecuseError
from recuse.github.address import token_for

T = TypeVar("T")

_PAGE = 100
_TRIES = 4
_LONGEST_WAIT = 300  # seconds
_TIMEOUT = 60


class CommitRef(msgspec.Struct):
    sha: Annotated[str, msgspec.Meta(pattern=r"\A([0-9a-f]{40}|[0-9a-f]{64})\Z")]


class PullRequest(msgspec.Struct):
    base: CommitRef
    head: CommitRef


class User(msgspec.Struct):
    login: str = ""
    type: str = ""


class PullReview(msgspec.Struct):
    body: str | None = None
    user: User | None = None


class GitHubError(RecuseError):
    def __init__(self, response: httpx2.Response) -> None:
        self.status = response.status_code
        cure = ""
        if self.status in (401, 403, 404):
            cure = "Set GH_TOKEN to a token that has access, and GITHUB_API_URL for a server of your own."
        said = " ".join(response.text.split())[:300]
        super().__init__(f"GitHub answered {self.status} to {response.request.url}: {said}", cure)


def pull_request(url: str) -> PullRequest:
    try:
        return _read(_call("GET", url), PullRequest)
    except GitHubError as error:
        raise BadInput(str(error)) if error.status == 404 else error from None


def own_reviews(pull: str) -> list[str]:
    """The bodies of the reviews, oldest first. Other people's are left out, since they could imitate ours."""
    reviews: list[PullReview] = []
    for page in count(1):
        reviews += _read(_call("GET", f"{pull}/reviews?per_page={_PAGE}&page={page}"), list[PullReview])
        if len(reviews) < page * _PAGE:
            break
    people = {review.user.login for review in reviews if review.user and review.user.type == "User"}
    others = people and people - {_login(pull.partition("/repos/")[0])}
    return [review.body or "" for review in reviews if not (review.user and review.user.login in others)]


def create_review(pull: str, review: dict[str, Any]) -> None:
    _call("POST", f"{pull}/reviews", review)


def _login(root: str) -> str:
    try:
        return _read(_call("GET", f"{root}/user"), User).login
    except GitHubError as error:
        if error.status != 403:  # the answer to an app's token, such as that of a workflow
            raise
        return ""


def _call(method: str, url: str, content: dict[str, Any] | None = None) -> httpx2.Response:
    """Make one request. Only a rate limit is tried again: after any other failure, a post may have been taken."""
    headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
    if token := token_for(url):
        if not (token.isascii() and token.isprintable()):  # the library's own error would quote it
            raise BadInput("The GitHub token holds characters that no token has.")
        headers["Authorization"] = f"Bearer {token}"  # the library drops it on a redirect to another host
    for attempt in range(_TRIES):
        try:
            response = httpx2.request(
                method, url, json=content, headers=headers, timeout=_TIMEOUT, follow_redirects=True
            )
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise RecuseError(f"{url} did not answer: {error}") from error
        if response.is_success and response.request.method == method:  # a redirect can make a POST a GET
            return response
        wait = _wait(response, attempt)
        if wait is None or wait > _LONGEST_WAIT or attempt == _TRIES - 1:
            break
        progress.step(f"Waiting {wait:.0f} s for GitHub's rate limit")
        time.sleep(wait)
    raise GitHubError(response)


def _wait(response: httpx2.Response, attempt: int) -> float | None:
    """The seconds that GitHub's documentation asks for. None if this is no rate limit."""
    if response.status_code not in (403, 429):
        return None
    after, reset = (response.headers.get(name, "") for name in ("retry-after", "x-ratelimit-reset"))
    if after.isdecimal():
        return int(after)
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), 1)
    return 60 << attempt if response.status_code == 429 or "rate limit" in response.text else None


def _read(response: httpx2.Response, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(response.content, type=shape)
    except msgspec.DecodeError as error:
        raise RecuseError(f"{response.url} did not answer as GitHub does: {error}") from error
