"""The optional libraries, and the command that installs those that are missing."""

import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

from recuse.core.errors import BadInput

_MODULES = {
    "models": ("pydantic_ai", "genai_prices", "anthropic", "openai", "google", "google.genai"),
    "mcp": ("mcp",),
    "dask": ("distributed",),
}


def require_extra(extra: str, needed_by: str) -> None:
    """Raise `BadInput` unless this extra of pyproject.toml is installed. None of its libraries is loaded."""
    if not all(map(find_spec, _MODULES[extra])):
        raise BadInput(
            f"{needed_by} needs Recuse's extra `{extra}`, which is not installed.",
            f"Install it with: {shlex.join(_install_command(extra))}",
        )


def _install_command(extra: str) -> list[str]:
    """The command that adds the extra's libraries to the environment in which Recuse runs.

    It names the libraries, since `recuse[EXTRA]` would ask a package index, where that name is not ours.
    """
    from importlib.metadata import distribution

    recuse = distribution("recuse")
    requirements = (line.partition(";") for line in recuse.requires or ())
    libraries = [library.strip() for library, _, marker in requirements if extra in marker]
    if Path(sys.prefix, "pipx_metadata.json").exists():  # without --force, it refuses a library that is there
        return ["pipx", "inject", "--force", Path(sys.prefix).name, *libraries]
    if (recuse.read_text("INSTALLER") or "").strip() == "uv":  # its environments have no pip
        return ["uv", "pip", "install", "--python", sys.executable, *libraries]
    return [sys.executable, "-P", "-m", "pip", "install", *libraries]  # -P: no `pip` from the repository
