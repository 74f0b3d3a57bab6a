"""The ledger: what became of each edit that either side made since the merge base.

A file that only one side changed is accounted for by object id (`entries`). Any other text is cut into
chunks between the lines that all four versions share (`chunks`). Where a chunk of the result is not simply
one side's, each side claims the tokens of the lines that it expects (`stretch`, `pool`, `claims`, `fit`). A
line with no claim is missing, and tokens that nobody claims are either old code or foreign (`books`), or
a second copy (`repeats`). What still seems lost is looked for in moved code and in history (`elsewhere`).
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from recuse.checks.ledger import entries, wording
from recuse.checks.ledger.account import Account
from recuse.checks.ledger.elsewhere import follow_moves, look_in_history
from recuse.checks.ledger.texts import Texts
from recuse.checks.scene import File, Scene, Sides
from recuse.core.findings import Finding
from recuse.core.report import Edit, Observation, Outcome

_SOUGHT = 2000  # missing edits in one file. The search for them is quadratic, so any more stay lost


def enter(accounts: dict[File, Account], scene: Scene, file: File) -> Iterator[Observation]:
    """The account of a text is kept for `close`, since an edit may have moved to any other file."""
    sides = scene.sides
    if (observations := entries.existence(sides, file)) is not None:
        yield from observations
    elif texts := Texts.of(sides, file):
        accounts[file] = texts.account(sides)
        if texts.markers and (marked := sides.library.document(file.path, file.result)):
            yield wording.markers(file, marked, texts.markers)
    else:
        yield from entries.whole_content(sides, file)


def rehearse(account: Account, scene: Scene, file: File) -> Iterator[Observation]:
    """Close one account by itself, while its texts are parsed. `close` then finds the slow steps in the memo."""
    return _conclude(scene.sides, file, _amended({file: account}, scene)[file])


def _amended(entered: Mapping[File, Account], scene: Scene) -> dict[File, Account]:
    accounts = {file: account.copy() for file, account in entered.items()}
    for file, account in accounts.items():
        doubtful = [item for item in account.items if item.contested or item.outcome is Outcome.LOST]
        if sum(item.outcome is Outcome.LOST for item in doubtful) > _SOUGHT:
            doubtful = [item for item in doubtful if item.outcome is not Outcome.LOST]
        for item in doubtful:
            follow_moves(scene, file, item, accounts)
        for item in doubtful:
            if item.outcome is Outcome.LOST:
                look_in_history(scene.sides, file, item, account)
    return accounts


def close(files: Iterable[File], entered: Mapping[File, Account], scene: Scene) -> Iterator[Observation]:
    accounts = _amended(entered, scene)
    for file in files:
        if scene.is_open(file):
            yield from (Edit(file.path, side, Outcome.OPEN) for side in entries.changers(file))
            continue
        yield from entries.name_and_mode(scene, file)
        if file in accounts:
            yield from _conclude(scene.sides, file, accounts[file])
        elif file.is_copied:
            yield from (Edit(file.path, side, Outcome.KEPT) for side in entries.changers(file))


def _conclude(sides: Sides, file: File, account: Account) -> Iterator[Observation]:
    for item in account.items:
        note = item.remark if item.outcome is Outcome.LOST else item.note
        yield Edit(file.path, item.side, item.outcome, item.chunk.lines[item.side].start + 1, note)
    for side in sorted(set(entries.changers(file)) - {item.side for item in account.items}):
        yield Edit(file.path, side, Outcome.KEPT, note="Only its layout, name or mode changed.")
    lost = [item for item in account.items if item.outcome is Outcome.LOST]
    if not account.is_clean:
        faults = Account(lost, account.surpluses)
        yield from sides.memo.get(("worded", file, repr(faults)), lambda: _worded(sides, file, faults))


def _worded(sides: Sides, file: File, faults: Account) -> list[Finding]:
    texts = Texts.again(sides, file)
    findings = [wording.lost(sides, file, texts, item) for item in faults.items]
    findings += [
        each for surplus in faults.surpluses for each in wording.surplus_findings(sides, file, texts, surplus)
    ]
    return [
        each if file.result else replace(each, proof=f"The file is gone. {each.proof}") for each in findings
    ]
