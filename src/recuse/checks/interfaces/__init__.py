"""One side changed an interface, and the other side's code still uses the old one.

A use is at fault only if it resolves in the parent that wrote it and does not in the result. What this
package cannot understand, it fails to understand in both, and so says nothing.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from string import Template

from recuse.checks.interfaces.carried import LEFT_BEHIND, carried
from recuse.checks.interfaces.changes import changes
from recuse.checks.interfaces.contracts import implementers, unimplemented
from recuse.checks.interfaces.found import Target
from recuse.checks.interfaces.imports import broken_imports
from recuse.checks.interfaces.modules import Module
from recuse.checks.interfaces.overrides import stale_overrides
from recuse.checks.interfaces.project import Project, Sources, Unreadable
from recuse.checks.interfaces.resolver import Resolver
from recuse.checks.interfaces.suspects import dropped, suspects
from recuse.checks.interfaces.uses import broken_uses
from recuse.checks.interfaces.views import GONE, Fault, View, Views
from recuse.checks.scene import Scene
from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.report import Unchecked
from recuse.core.sides import Side
from recuse.syntax.paths import is_vendored

JUDGES = (broken_imports, broken_uses, stale_overrides)


class Faults(dict[tuple[str, bytes, str], list[tuple[Side, Fault]]]):
    """By path, name and kind, each with the side that wrote the use."""

    def collect(self, path: str, user: Side, faults: Iterator[Fault]) -> None:
        with suppress(Unreadable):
            for fault in faults:
                self.setdefault((path, fault.name, fault.kind), []).append((user, fault))


def check(scene: Scene) -> list[Finding | Unchecked]:
    """Any file can break any other, so only the very same result is spared the work."""
    key = "interfaces", [(file.result_path, file.result) for file in scene.files], sorted(scene.open)
    return scene.sides.memo.get(key, lambda: list(_check(scene)))


def _check(scene: Scene) -> Iterator[Finding | Unchecked]:
    sources = Sources(scene.sides.repo.blobs, scene.sides.ours.changed | scene.sides.theirs.changed)
    result = Project(sources, scene.result, scene.open)
    resolver = Resolver(result)
    parents = {side: Resolver(Project(sources, scene.sides[side].tree)) for side in Side}
    unseen = {side: changes(scene, result, side) for side in Side}
    paths = {file.path: file.paths for file in scene.files}

    def views(path: str, user: Side) -> Views:
        own, other = (View(parents[s], paths[path][s] if path in paths else path) for s in (user, user.other))
        return Views(View(resolver, path), View(Resolver(result, thorough=True), path), own, other)

    found = Faults()
    everywhere = list(dropped(result, unseen[Side.OURS], unseen[Side.THEIRS]))
    for user in Side:
        own, foreign = unseen[user.other], unseen[user]
        for suspect in (*suspects(own, foreign), *everywhere):
            for judge in JUDGES:
                found.collect(suspect.path, user, judge(views(suspect.path, user), suspect))
        for change, interfaces in implementers(result, own, foreign).items():
            found.collect(change.path, user, unimplemented(views(change.path, user), change, interfaces))
    for (path, _, _), faults in sorted(found.items()):
        user = faults[0][0]
        yield _blamed(scene, result, path, user, views(path, user).user.path, [it for _, it in faults])
    for user in Side:
        for origin, suspect in carried(unseen[user.other], scene.sides[user]):
            path, moved = suspect.path, Faults()
            moved.collect(
                path, user, broken_uses(views(path, user)._replace(user=View(parents[user], origin)), suspect)
            )
            for key in sorted(moved.keys() - found.keys()):
                found[key] = moved[key]
                yield _left_behind(scene, result, path, user, origin, [it for _, it in moved[key]])
    yield from sources.unchecked()


def finding(result: Project, path: str, faults: list[Fault], user: str, changer: str) -> Finding:
    """`user` and `changer` are the words that go before "code" and "change" in its title."""
    fault = max(faults, key=lambda it: it.sure)
    document = result.outline(path).document
    numbers = sorted({line for it in faults for line in it.lines})
    lines = tuple(document.lines[number] for number in numbers)
    origin, declaration = _declaration(fault.before)
    new_declaration = _declaration(fault.after)[1] if fault.after else []
    proof = f"Declared in {origin or 'a namespace'}" + (":\n" if declaration else ".")
    proof += quote(declaration, "- " if fault.after else "") + quote(new_declaration, "+ ")
    # A library that was deleted from the repository may come from a package manager instead.
    now_installed = origin not in result.tree and origin not in result.folders and is_vendored(origin)
    return Finding(
        id=fingerprint("interface", path, fault.name, fault.kind, *map(bytes.strip, lines)),
        rule="interface",
        title=Template(fault.title).safe_substitute(
            name=fault.name.decode(errors="replace"), user=user, changer=changer
        ),
        severity=Severity.HIGH if fault.sure and not now_installed else Severity.MEDIUM,
        file=path,
        line=numbers[0] + 1,
        entity=document.entity_name(numbers[0]),
        evidence=quote(lines),
        proof=proof.rstrip(),
        lines=lines,
    )


def _blamed(
    scene: Scene, result: Project, path: str, user: Side, user_path: str | None, faults: list[Fault]
) -> Finding:
    found = finding(result, path, faults, user.whose, user.other.whose)
    fault, changer = max(faults, key=lambda it: it.sure), scene.sides[user.other]
    origin, declaration = _declaration(fault.before)
    new_path, new_declaration = _declaration(fault.after) if fault.after else (None, [])
    inside = () if origin in result.tree else (it for it in changer.changed if it.startswith(f"{origin}/"))
    changed = [origin, new_path, *sorted(inside)]
    cause = changer.blame(changed, declaration + new_declaration) or changer.sole_author(changed)
    commits = scene.sides[user].blame([user_path], found.lines) + cause
    return replace(found, commits=commits, side=user)


def _left_behind(
    scene: Scene, result: Project, path: str, user: Side, origin: str, faults: list[Fault]
) -> Finding:
    faults = [it._replace(title=LEFT_BEHIND) if it.title == GONE else it for it in faults]
    found = finding(result, path, faults, user.whose, user.other.whose)
    commits = scene.sides[user].blame([origin], found.lines) + scene.sides[user.other].blame([path])
    return replace(found, proof=f"The code comes from {origin}. {found.proof}", commits=commits, side=user)


def _declaration(target: Target) -> tuple[str, list[bytes]]:
    """The path of a target, and the lines that declare it."""
    if isinstance(target, Module):
        return target.name, []
    return target.outline.path, [line.strip() for line in target.declaration.split(b"\n")]
