"""Set a coding agent up to use Recuse, or take that back. Either every file changes, or none."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from recuse.agents import AGENTS
from recuse.agents.managed_sections import EditedByUser, FilePart, ImportSection, Uneditable
from recuse.core.errors import BadInput
from recuse.core.report import Report
from recuse.git.checkout import Checkout
from recuse.git.repository import Repository
from recuse.git.writer.files import put_files
from recuse.models.settings import VARIABLES
from recuse.workflows.sweep.rounds import Search

_PASSED_ON = (  # to a server, by an agent that passes on only what it is told to
    *VARIABLES,
    *("CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR", "CODEX_API_KEY", "CODEX_HOME"),
    *("GH_TOKEN", "GITHUB_TOKEN", "GITLAB_TOKEN", "SSH_AUTH_SOCK", "XDG_CONFIG_HOME"),
)
_DEFAULTS = {"dry_rounds": Search.dry_rounds, "max_rounds": Search.max_rounds, "variables": _PASSED_ON}
_UNCHANGED = "Nothing was changed."


def install(repo: Repository, agent: str) -> Report:
    root = Checkout(repo).root
    parts = _parts(root, agent)
    for file, (name, part) in list(parts.items()):
        if isinstance(part, ImportSection) and not any(
            (root / each).exists() for each in (name, *part.hidden_by)
        ):
            del parts[file]
        elif not _is_inside(root, file):
            raise BadInput(f"{name} leads through a link to {file}, outside the work tree.", _UNCHANGED)
    changed, notes = _apply(parts, remove=False)
    return Report(
        title=f"Set up {agent} to use Recuse" if changed else f"Already set up for {agent}",
        notes=notes,
        next_steps=[f"Commit these files to share them, and start {agent} again."] if changed else [],
    )


def remove(repo: Repository, agent: str) -> Report:
    """Take Recuse out of an agent's files, except those that another installed agent shares."""
    root = Checkout(repo).root
    layouts = {
        each: {file: it for file, it in _parts(root, each).items() if _is_inside(root, file)}
        for each in AGENTS
    }
    parts = layouts.pop(agent)
    for other in layouts.values():
        if any(_is_installed(file, *other[file]) for file in other.keys() - parts.keys()):
            parts = {file: it for file, it in parts.items() if file not in other}
    changed, notes = _apply(parts, remove=True)
    return Report(title=f"Took Recuse out of {agent}" if changed else f"Not set up for {agent}", notes=notes)


def _parts(root: Path, agent: str) -> dict[Path, tuple[str, FilePart]]:
    """Each part with its name, by the file that the name leads to. Of two names for one file, the first counts."""
    parts: dict[Path, tuple[str, FilePart]] = {}
    for name, part in AGENTS[agent](_DEFAULTS).items():
        parts.setdefault(Path(os.path.realpath(root / name)), (name, part))
    return parts


def _apply(parts: Mapping[Path, tuple[str, FilePart]], remove: bool) -> tuple[bool, list[str]]:
    """Put the parts in, or take them out. Returns whether a file changed, and a note on each."""
    contents, notes = {}, []
    for file, (name, part) in parts.items():
        try:
            old, new = _edited(file, name, part, remove)
        except EditedByUser:
            notes.append(f"kept     {name}, where you wrote or edited the text")
            continue
        if new != old:
            contents[file] = None if new is None else new.encode(errors="surrogateescape")
            notes.append(f"{_verb(old, new)}  {name}")
    put_files(contents)
    return bool(contents), notes


def _verb(old: str | None, new: str | None) -> str:
    if old is None:
        return "created"
    return "removed" if new is None else "changed"


def _edited(file: Path, name: str, part: FilePart, remove: bool) -> tuple[str | None, str | None]:
    """The file's text, before and after."""
    try:
        old = None
        with suppress(FileNotFoundError):
            old = file.read_bytes().decode(errors="surrogateescape")
        if old and "\0" in old:
            raise Uneditable("it is not UTF-8 text")
        return old, (old and part.take_out(old)) if remove else part.put_in(old)
    except (Uneditable, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise BadInput(
            f"{name} cannot be edited: {cause}.", f"Fix it, and try again. {_UNCHANGED}"
        ) from error


def _is_installed(file: Path, name: str, part: FilePart) -> bool:
    with suppress(EditedByUser, BadInput):
        old, new = _edited(file, name, part, remove=True)
        return old != new
    return False


def _is_inside(root: Path, file: Path) -> bool:
    root = root.resolve()
    return file.is_relative_to(root) and ".git" not in map(str.lower, file.relative_to(root).parts)
