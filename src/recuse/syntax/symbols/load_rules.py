"""What must be said of a language so that a cycle of imports can be judged."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class LoadRules:
    """How modules are loaded. Each pattern is matched at the start of an import's line."""

    eager: bytes  # an import that is followed whenever its file is loaded
    refuses_cycles: bool = False  # otherwise a cycle fails only if a name is needed before it is defined

    copying: bytes = rb"(?!)"  # an import that needs its names at once, and not when they are used
    hoisted: bytes = rb"(?!)"  # an import that is followed before any code of its file runs
    package_file: str = ""  # is loaded before any module in its folder or below
    deferred: frozenset[str] = frozenset()  # node types, besides scopes, whose code may not run on loading
    erased: frozenset[str] = frozenset()  # node types that the compiler drops, with imports used only there

    is_member: Callable[[str, bytes], bool] = lambda path, text: True  # the file is built with its module
    is_imported: Callable[[str, bytes], bool] = lambda path, text: True  # and also for the module's importers
