"""What stays open after the choice `port`: one question for each conflict, until its edit has landed."""

from collections.abc import Sequence
from dataclasses import replace

from recuse.core.conflicts import Conflict
from recuse.core.findings import PORT, Finding
from recuse.syntax.tokens import words
from recuse.workflows.merge.repair_losses import cause_of_edit, is_loss_in


def mark_ports(findings: list[Finding], ported: Sequence[Conflict]) -> list[Finding]:
    """The findings, with one cause for a ported edit that is missing and for what its port changed."""

    def marked(finding: Finding) -> Finding:
        for conflict in ported if finding.blocks else ():
            is_edit = finding.side is conflict.ported_side and is_loss_in(finding, conflict)
            if is_edit or _makes_room(finding, conflict):
                finding = _with_home(finding, conflict) if is_edit else finding
                return replace(finding, cause=cause_of_edit(conflict), labels=(*finding.labels, PORT))
        return finding

    return list(map(marked, findings))


def _with_home(loss: Finding, conflict: Conflict) -> Finding:
    homes = conflict.finding.homes
    homes = (
        tuple(each for each in homes if f"{each.path}:" in loss.proof) or homes
    )  # the ledger may know which
    place = f" It belongs in {', or '.join(map(str, homes))}." if homes else ""
    return replace(loss, homes=homes, proof=f"You chose to port it.{place}\n{loss.proof}", risk=loss.risk + 1)


def _makes_room(finding: Finding, conflict: Conflict) -> bool:
    """Whether it is a change to the other side's code, or to old code, where the ported edit belongs."""
    side = conflict.ported_side
    if finding.side is side or not (finding.is_loss or finding.rule in ("elided", "doubled")):
        return False
    if is_loss_in(finding, conflict) or any(
        (finding.file, finding.entity) == (home.path, home.entity) for home in conflict.finding.homes
    ):
        return True
    region = conflict.region
    brought = words([region[side]]) - words([region.base, region[side.other]]) if region and side else set()
    now = words([(finding.evidence + finding.proof.partition("\n")[2]).encode(errors="replace")])
    return not brought.isdisjoint(now - words(finding.lines))
