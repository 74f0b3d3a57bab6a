"""Give a scratch checkout the user's dependencies, and neither their work tree nor their secrets."""

import os
import re
import shutil
from collections.abc import Container, Mapping, Sequence
from pathlib import Path

from recuse.core.globs import matches

_WITHHELD = re.compile(
    r"(^|_)((API|ACCESS)?KEYS?|(AUTH)?TOKENS?|SECRETS?|PASSWORD|PASSWD|CREDENTIALS?|PAT|JWT|ASKPASS)(_|$)"
    r"|^(ANTHROPIC|OPENAI|CLAUDE|CODEX|GEMINI|RECUSE|ACTIONS)_|^GIT_(?!AUTHOR_|COMMITTER_)"
    r"|^(SSH_AUTH_SOCK|CI_REPOSITORY_URL|SYSTEM_ACCESSTOKEN|GITHUB_(ENV|PATH|OUTPUT|STATE))$",
    re.IGNORECASE,
)
_SEARCH_PATHS = ("PATH", "PYTHONPATH", "MYPYPATH", "NODE_PATH", "VIRTUAL_ENV")
_PYTHON_PROJECT = ("pyproject.toml", "setup.py", "setup.cfg")

# The files in which a virtual environment names its own place, or that of an editable install.
_SELF_REFERENCES = (
    "bin/*",
    "Scripts/*",
    *(
        f"{site}/site-packages/{name}"
        for site in ("lib/*", "Lib")
        for name in ("*.pth", "*.egg-link", "__editable__*.py", "_editable_*.py", "*/direct_url.json")
    ),
)


def copy_dependencies(work_tree: Path, untracked: Sequence[str], globs: Sequence[str], folder: Path) -> None:
    """Copy the work tree's untracked files that match into the folder.

    Through a link, `npm ci` would empty the user's folder, and a workspace would lead back out.
    """
    named = [glob.strip("/") for glob in globs]  # git does not list what is inside an untracked folder
    for path in sorted({*named, *(path.rstrip("/") for path in untracked if matches(path, globs))}):
        source, target = work_tree / path, folder / path
        if not source.exists() or os.path.lexists(target) or not target.resolve().is_relative_to(folder):
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, target, symlinks=True)
            _relocate(target, work_tree, folder)
        else:
            shutil.copy2(source, target)


def environment(work_tree: Path | None, folder: Path, keys: Container[str] = ()) -> dict[str, str]:
    """The variables for a command: without secrets, and with search paths that lead into the folder."""
    env = {name: value for name, value in os.environ.items() if not (_WITHHELD.search(name) or name in keys)}
    for name in _SEARCH_PATHS:
        if work_tree and env.get(name):
            env[name] = os.pathsep.join(_counterpart(each, work_tree, folder) for each in _split(env, name))
    if any((folder / name).is_file() for name in _PYTHON_PROJECT):
        # An editable install in an environment kept elsewhere would import the work tree. This comes first.
        source = folder / "src"
        is_root = any(source.rglob("*.py")) and not (source / "__init__.py").exists()
        env["PYTHONPATH"] = os.pathsep.join([str(source if is_root else folder), *_split(env, "PYTHONPATH")])
    return env | {"PWD": str(folder), "NO_COLOR": "1"}


def _split(env: Mapping[str, str], name: str) -> list[str]:
    return env[name].split(os.pathsep) if env.get(name) else []


def _counterpart(place: str, work_tree: Path, folder: Path) -> str:
    """The same place in the scratch checkout, if it is in the work tree and has one."""
    if Path(place).is_absolute() and (real := Path(place).resolve()).is_relative_to(work_tree):
        there = folder / real.relative_to(work_tree)
        return str(there) if there.exists() else place
    return place


def _relocate(copy: Path, work_tree: Path, folder: Path) -> None:
    """Make what points into the work tree point into the scratch checkout."""
    for parent, folders, files in os.walk(copy):
        for link in (Path(parent, name) for name in (*folders, *files)):
            if link.is_symlink() and (target := link.readlink()).is_relative_to(work_tree):
                link.unlink()
                link.symlink_to(folder / target.relative_to(work_tree))
    if (copy / "pyvenv.cfg").is_file():
        old = re.compile(re.escape(os.fsencode(work_tree)) + rb"(?![\w.-])")
        for file in (file for pattern in _SELF_REFERENCES for file in copy.glob(pattern)):
            is_own = file.is_file() and file.resolve() == file  # never write through a link
            if is_own and b"\0" not in (text := file.read_bytes()) and old.search(text):
                file.write_bytes(old.sub(lambda _: os.fsencode(folder), text))
