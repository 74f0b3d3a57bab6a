"""Make merges of real commits, in which one side changes declarations and the other writes code for the old ones.

Usage: CORPUS=DIR python benchmarks/split_commits.py OUT LANGUAGE COUNT OWNER/NAME ...

Take the functions whose body a commit changed, and whose header it did not:

    base     the commit's parent, with a stub for each of those bodies
    ours     the commit's parent, so our side writes the old bodies
    theirs   the commit, with the same stubs
    merge    the commit, with the old bodies

COUNT commits of each repository are used, in the order of their ids. OUT becomes a corpus that borrows the objects
of DIR, and OUT/merges.tsv its manifest for oracles.py.
"""

import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import tree_sitter_java
import tree_sitter_rust
import tree_sitter_typescript
from corpus import objects_of
from tree_sitter import Language, Node, Parser

from recuse.git.repository import Repository
from recuse.git.trees import Tree

LANGUAGES = {
    "TypeScript": (".ts", tree_sitter_typescript.language_typescript, b"return undefined as any;"),
    "Java": (".java", tree_sitter_java.language, b"throw new Error();"),
    "Rust": (".rs", tree_sitter_rust.language, b"loop {}"),
}
FUNCTIONS = {
    *("function_declaration", "method_definition", "function_expression", "arrow_function"),
    *("method_declaration", "constructor_declaration", "function_item"),
}
MOST_FILES = 12

Bodies = dict[tuple[bytes, ...], range]


def functions(node: Node, lines: list[bytes], outer: tuple[bytes, ...]) -> Iterator[tuple[tuple, range]]:
    """Each outermost function's header, after the names around it, and the lines between its braces."""
    body = node.child_by_field_name("body")
    if body and node.type in FUNCTIONS:
        first, last = body.start_point.row, body.end_point.row
        if (
            lines[first].rstrip().endswith(b"{")
            and lines[last].lstrip().startswith(b"}")
            and last > first + 1
        ):
            yield (*outer, *lines[node.start_point.row : first + 1]), range(first + 1, last)
        return
    if body:
        outer += tuple(
            part.text for field in ("name", "trait", "type") if (part := node.child_by_field_name(field))
        )
    for child in node.named_children:
        yield from functions(child, lines, outer)


def bodies(parser: Parser, lines: list[bytes]) -> Bodies:
    found = list(functions(parser.parse(b"\n".join(lines)).root_node, lines, ()))
    times = Counter(header for header, _ in found)
    return {header: span for header, span in found if times[header] == 1}


def replaced(lines: list[bytes], spans: Bodies, texts: dict[tuple, list[bytes]]) -> bytes:
    lines = lines.copy()
    for header in sorted(texts, key=lambda header: -spans[header].start):
        lines[spans[header].start : spans[header].stop] = texts[header]
    return b"\n".join(lines)


def split(repo: Repository, commit: str, parent: str, language: str) -> tuple[str, str, str] | None:
    """The merge, ours and theirs; None if either side would be empty, or git would not merge them as meant."""
    ending, grammar, stub = LANGUAGES[language]
    changed = repo.text("diff-tree", "-r", "--name-only", parent, commit, "--", f"*{ending}").splitlines()
    if not 1 <= len(changed) <= MOST_FILES:
        return None
    parser, before, after = Parser(Language(grammar())), Tree.load(repo, parent), Tree.load(repo, commit)
    base, theirs, result = {}, {}, {}
    for path in changed:
        old, new = ((tree.read(path) or b"").split(b"\n") for tree in (before, after))
        was, now = bodies(parser, old), bodies(parser, new)
        shared = {header: old[span.start : span.stop] for header, span in was.items() if header in now}
        edited = {key: text for key, text in shared.items() if text != new[now[key].start : now[key].stop]}
        if edited:
            stubs = {header: [stub] for header in edited}
            base[path] = before.entry_for(path, replaced(old, was, stubs))
            theirs[path] = after.entry_for(path, replaced(new, now, stubs))
            result[path] = after.entry_for(path, replaced(new, now, edited))
    if not base or all(path in base and base[path] == theirs[path] for path in changed):
        return None
    root = repo.commit_tree(repo.tree_of(before.changed(base).write()))
    sides = [repo.commit_tree(repo.tree_of(tree), root) for tree in (parent, after.changed(theirs).write())]
    meant = repo.tree_of(after.changed(result).write())
    done = repo.call("merge-tree", "--write-tree", *sides)
    if done.returncode or done.stdout.decode().strip() != meant:
        return None
    return repo.commit_tree(meant, *sides), *sides


def merges(out: Path, name: str, language: str) -> Iterator[tuple[str, ...]]:
    objects, folder = objects_of({"repo": name}), out / name.replace("/", "+")
    subprocess.run(["git", "init", "--quiet", "--bare", folder], check=True)
    (folder / "objects/info/alternates").write_text(f"{objects}\n")
    command = [
        "git",
        "--git-dir",
        objects.parent,
        "rev-list",
        "--parents",
        "--no-merges",
        "--min-parents=1",
        "HEAD",
    ]
    with Repository(folder) as repo:
        for line in sorted(subprocess.check_output(command, text=True).splitlines()):
            commit, parent = line.split()
            if made := split(repo, commit, parent, language):
                yield name, *made, language, commit


def main(out: str, language: str, count: str, *names: str) -> None:
    manifest = Path(out, "merges.tsv").resolve()
    if not manifest.exists():
        manifest.parent.mkdir(parents=True, exist_ok=True)
        manifest.write_text("repo\tmerge\tours\ttheirs\tlanguage\tcommit\n")
    for name in names:
        rows = list(islice(merges(manifest.parent, name, language), int(count)))
        with manifest.open("a") as file:
            file.writelines("\t".join(row) + "\n" for row in rows)
        print(name, len(rows))


if __name__ == "__main__":
    if len(sys.argv) < 5 or sys.argv[2] not in LANGUAGES or "CORPUS" not in os.environ:
        sys.exit(__doc__)
    main(*sys.argv[1:])
