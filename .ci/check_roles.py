"""Fail any reviewing role whose code could write state, reach the writer or call a model.

It reads the syntax tree of each such role's module, and of every module of Recuse that this imports.
Usage: check_roles.py [FILE ...]. With no file, it checks the reviewing roles of the role table.
"""

import ast
import inspect
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from recuse.court.roles import ROLES

PURE = {"collections.abc", "dataclasses", "difflib", "enum", "itertools", "re", "textwrap", "typing"}
TRUSTED = {"recuse.court.role_access": {"RoleView"}, "recuse.core.findings": {"fingerprint", "Severity"}}
FOLLOWED = ("recuse.court.roles.", "recuse.court.fence", "recuse.court.answers", "recuse.core.sides")
BUILTINS = {"open", "print", "eval", "exec", "compile", "globals", "locals", "vars"}
BUILTINS |= {"getattr", "setattr", "delattr"}
MUTATORS = {"add", "append", "clear", "discard", "extend", "insert", "pop", "popitem", "remove", "reverse"}
MUTATORS |= {"setdefault", "sort", "update"}


def faults(file: Path, seen: set[Path]) -> Iterator[str]:
    if file in seen:
        return
    seen.add(file)
    for node in ast.walk(ast.parse(file.read_bytes())):
        if fault := _fault(node):
            yield f"{file}:{node.lineno}: {fault}"
        elif isinstance(node, ast.ImportFrom) and node.module.startswith(FOLLOWED):
            yield from faults(Path(find_spec(node.module).origin), seen)


def _fault(node: ast.AST) -> str | None:
    match node:
        case ast.Import(names=names) if any(alias.name not in PURE for alias in names):
            return f"imports {', '.join(alias.name for alias in names)}"
        case ast.ImportFrom() if not _may_import(node):
            return f"imports from {'.' * node.level}{node.module or ''}"
        case ast.Global() | ast.Nonlocal():
            return "writes a variable outside its function"
        case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
            return f"writes {ast.unparse(node)}"
        case ast.Attribute(attr=name) if name in MUTATORS or name.startswith("_"):
            return f"uses .{name}"
        case ast.Name(id=name) if name in BUILTINS or name.startswith("__"):
            return f"uses {name}"
    return None


def _may_import(node: ast.ImportFrom) -> bool:
    if node.level:
        return False
    is_trusted = {alias.name for alias in node.names} <= TRUSTED.get(node.module, set())
    return is_trusted or node.module in PURE or node.module.startswith(FOLLOWED)


def main(names: list[str]) -> int:
    files = names or [inspect.getfile(role.sections) for role in ROLES.values() if role.reviews]
    seen: set[Path] = set()
    found = [fault for file in files for fault in faults(Path(file), seen)]
    print(*found, f"Reviewing roles: {len(seen)} modules read, {len(found)} faults.", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
