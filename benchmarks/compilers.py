"""The errors that the type checkers of TypeScript, Java and Rust find in a tree.

No code is generated or run, and no third-party package is read. `typescript` must be on NODE_PATH.
"""

import json
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from recuse.git.trees import Tree

HERE = Path(__file__).parent
TSC = ("node", str(HERE / "tsc" / "check.js"))
JAVAC = ("java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", str(HERE / "javac" / "Check.java"))


class Error(NamedTuple):
    file: str
    line: int
    message: str


@contextmanager
def written(tree: Tree, *endings: str) -> Iterator[Path]:
    """A temporary folder that holds the tree's files with these endings."""
    with tempfile.TemporaryDirectory() as folder:
        for path in tree:
            if path.endswith(endings) and not path.endswith("module-info.java"):
                file = Path(folder, path)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(tree.read(path) or b"")
        yield Path(folder)


@cache
def server(command: tuple[str, ...]) -> subprocess.Popen[str]:
    """One process serves every tree, so that it starts once."""
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def ask(command: tuple[str, ...], ending: str, tree: Tree, paths: set[str]) -> Iterator[Error]:
    if not any(path.endswith(ending) for path in paths):
        return
    with written(tree, ending) as folder:
        if files := sorted(path for path in paths if (folder / path).is_file()):
            checker = server(command)
            print(folder, *files, sep="\t", file=checker.stdin, flush=True)
            while (answer := checker.stdout.readline()) != "\n":
                if not answer:
                    raise SystemExit(f"{command[0]} stopped.")
                file, line, message = answer.rstrip("\n").split("\t")
                if file in paths:
                    yield Error(file, int(line), message)


def typescript_errors(tree: Tree, paths: set[str]) -> Iterator[Error]:
    return ask(TSC, ".ts", tree, paths)


def java_errors(tree: Tree, paths: set[str]) -> Iterator[Error]:
    return ask(JAVAC, ".java", tree, paths)


def rust_errors(tree: Tree, paths: set[str]) -> Iterator[Error]:
    """Checks each library that holds one of the paths, with its unit tests and default features."""
    if not any(path.endswith(".rs") for path in paths):
        return
    with written(tree, ".rs", "Cargo.toml") as folder:
        for manifest in sorted(folder.rglob("Cargo.toml")):
            root = manifest.parent.relative_to(folder) / "src" / "lib.rs"
            if not (folder / root).exists() or not any(root.parent in Path(path).parents for path in paths):
                continue
            settings = tomllib.loads(manifest.read_text())
            edition = settings.get("package", {}).get("edition", "2015")
            command = ["rustc", root, "--test", "--emit=metadata", "--error-format=json", "--cap-lints=allow"]
            command += ["--edition", edition if isinstance(edition, str) else "2021"]
            command += [f'--cfg=feature="{name}"' for name in settings.get("features", {}).get("default", [])]
            for line in subprocess.run(command, cwd=folder, capture_output=True).stderr.splitlines():
                error = json.loads(line) if line.startswith(b"{") else {"spans": []}
                span = next((span for span in error["spans"] if span["is_primary"]), None)
                if span and error["level"] == "error" and span["file_name"] in paths:
                    code = (error["code"] or {}).get("code", "")
                    message = f"{code} {error['message']}"
                    if code == "E0308":  # "mismatched types" alone would make all of a file's errors one
                        message += f": {span['label']}"
                    yield Error(span["file_name"], span["line_start"], message)
