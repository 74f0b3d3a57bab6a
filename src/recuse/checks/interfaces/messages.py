"""Make findings of faults."""

from dataclasses import replace
from string import Template

from recuse.checks.interfaces.candidate_lines import LEFT_BEHIND
from recuse.checks.interfaces.file_versions import GONE, BrokenUse
from recuse.checks.interfaces.lookup import Target
from recuse.checks.interfaces.project import Project
from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.sides import Side
from recuse.merging.inputs import MergeInputs
from recuse.syntax.file_kinds import is_vendored
from recuse.syntax.symbols.modules import Module


def finding(result: Project, path: str, faults: list[BrokenUse], user: str, changer: str) -> Finding:
    """One finding for the faults. `user` and `changer` go before "code" and "change" in its title."""
    fault = max(faults, key=lambda it: it.sure)
    document = result.outline(path).document
    numbers = sorted({line for it in faults for line in it.lines})
    lines = tuple(document.lines[number] for number in numbers)
    origin, declaration = _declaration(fault.before)
    new_declaration = _declaration(fault.after)[1] if fault.after else []
    proof = f"It was declared in {origin or 'a namespace'}" + (":\n" if declaration else ".")
    proof += quote(declaration, "- " if fault.after else "") + quote(new_declaration, "+ ")
    # A library that was deleted from the repository may come from a package manager instead.
    now_installed = origin not in result.paths and origin not in result.folders and is_vendored(origin)
    return Finding(
        id=fingerprint("interface", path, fault.name, fault.kind, *map(bytes.strip, lines)),
        cause=fingerprint("declaration", changer, origin or fault.name, *declaration, "", *new_declaration),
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
        names=(fault.name, *fault.related),
    )


def merge_finding(
    inputs: MergeInputs,
    result: Project,
    path: str,
    user: Side,
    user_path: str | None,
    faults: list[BrokenUse],
) -> Finding:
    found = finding(result, path, faults, user.whose, user.other.whose)
    fault, changer = max(faults, key=lambda it: it.sure), inputs[user.other]
    origin, declaration = _declaration(fault.before)
    new_path, new_declaration = _declaration(fault.after) if fault.after else (None, [])
    inside = () if origin in result.paths else (it for it in changer.changed if it.startswith(f"{origin}/"))
    changed = [origin, new_path, *sorted(inside)]
    cause = changer.blame(changed, declaration + new_declaration) or changer.sole_author(changed)
    commits = (inputs[user].blame([user_path], found.lines) or inputs[user].sole_author([user_path])) + cause
    return replace(found, commits=commits, side=user)


def moved_code_finding(
    inputs: MergeInputs, result: Project, path: str, user: Side, origin: str, faults: list[BrokenUse]
) -> Finding:
    faults = [it._replace(title=LEFT_BEHIND) if it.title == GONE else it for it in faults]
    found = finding(result, path, faults, user.whose, user.other.whose)
    commits = inputs[user].blame([origin], found.lines) + inputs[user.other].blame([path])
    return replace(found, proof=f"The code comes from {origin}. {found.proof}", commits=commits, side=user)


def _declaration(target: Target) -> tuple[str, list[bytes]]:
    """The path of a target, and the lines that declare it."""
    if isinstance(target, Module):
        return target.name, []
    return target.outline.path, [line.strip() for line in target.declaration.split(b"\n")]
