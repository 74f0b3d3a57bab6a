"""The jobs of GitHub and GitLab workflows, the services of Compose files and the stages of Dockerfiles."""

import re
from collections.abc import Iterator
from posixpath import dirname

from recuse.checks.references.kind import Kind, Mention, Scope, keys_under
from recuse.checks.references.written_paths import DOCKERFILE
from recuse.syntax.document import Document

_GITHUB = r"(?:^|/)\.(?:github|gitea|forgejo)/workflows/[^/]+\.ya?ml$"
_GITLAB = r"(?:\.gitlab-ci[^/]*|(?:^|/)\.gitlab(?:-ci)?/.*)\.ya?ml$"
_COMPOSE = r"(?:^|/)(?:docker-)?compose[^/]*\.ya?ml$"
_ITEM_START = re.compile(rb"""(?:^|[\[,]|[:-]\s)\s*["']?$""")
_ITEM_END = re.compile(rb"""["']?\s*(?:[\],}#]|:(?:\s|$)|$)""")


def _is_item(mention: Mention, keys: str) -> bool:
    """Whether the name is a whole value, item or key, under keys that match the pattern."""
    is_whole = _ITEM_START.search(mention.before) and _ITEM_END.match(mention.after)
    return bool(is_whole and re.fullmatch(keys, mention.line.keys_at(mention.column)))


def _github_job(mention: Mention) -> Scope | None:
    if not re.search(_GITHUB, mention.path):
        return None
    is_read = re.search(rb"\b(?:needs|jobs)\.$", mention.before) and mention.after.startswith(b".")
    return Scope([mention.path]) if is_read or _is_item(mention, r"jobs/[^/]+/needs") else None


def _gitlab_job(mention: Mention) -> Scope | None:
    if not re.search(_GITLAB, mention.path):
        return None
    is_copied = re.search(rb"""!reference\s*\[\s*["']?$""", mention.before) and _ITEM_END.match(mention.after)
    if not is_copied and not _is_item(mention, r".+/(?:needs(?:/job)?|dependencies|extends)"):
        return None
    changed = (file.path for file in mention.merge.files if file.path.endswith((".yml", ".yaml")))
    files = [path for path in mention.tree if re.search(_GITLAB, path)]
    texts = b"\n".join(map(mention.read, files))
    files += (path for path in changed if path.encode(errors="replace") in texts)  # included from elsewhere
    near = b"".join(mention.line.document.lines[mention.line.number : mention.line.number + 3])
    is_open = (
        re.search(rb"(?m)^[\s-]*(?:remote|project|template|component):", texts) or b"optional: true" in near
    )
    return Scope([mention.path, *files], not is_open)


def _service(mention: Mention) -> Scope | None:
    if not re.search(_COMPOSE, mention.path):
        return None
    is_shared = re.search(rb"""_mode:\s*["']?service:$""", mention.before) and _ITEM_END.match(mention.after)
    if not is_shared and not _is_item(
        mention, r"services/[^/]+/(?:depends_on(?:/[^/]+)?|links|volumes_from)"
    ):
        return None
    beside = [it for it in mention.tree if re.search(_COMPOSE, it) and dirname(it) == dirname(mention.path)]
    return Scope([mention.path, *beside], not re.search(rb"(?m)^include:", mention.read(mention.path)))


def _stages(document: Document) -> Iterator[tuple[bytes, int]]:
    return ((it.name, it.start) for it in document.definitions)


def _stage(mention: Mention) -> Scope | None:
    """Docker takes an unknown stage for an image, and tries to pull it."""
    is_named = re.search(rb"(?i)(?:^\s*FROM\s+(?:--\S+\s+)*|(?:--|,)from=)$", mention.before)
    is_whole = re.match(rb"[\s,]|$", mention.after)
    if not (is_named and is_whole and re.search(DOCKERFILE, mention.path)):
        return None
    in_any_case = rb"(?im)^\s*FROM\s.*\sAS\s+%b\s*$" % re.escape(mention.name)
    is_kept = mention.tree is mention.merge.result and re.search(in_any_case, mention.read(mention.path))
    return None if is_kept else Scope([mention.path])


KINDS = (
    Kind("stage", DOCKERFILE, _stages, _stage),
    Kind("job", _GITHUB, keys_under("jobs"), _github_job),
    Kind("job", _GITLAB, keys_under(""), _gitlab_job),
    Kind("service", _COMPOSE, keys_under("services"), _service),
)
