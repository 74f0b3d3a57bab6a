"""The ledger: what became of each edit that either side made since the merge base.

A file that only one side changed is accounted for by object id (`entries`). Any other text is cut into
chunks between the lines that all four versions share (`chunks`). Where a chunk of the result is not simply
one side's, each side claims the tokens of the lines that it expects (`stretch`, `pool`, `claims`, `fit`). A
line with no claim is missing, and tokens that nobody claims are either old code or foreign (`books`), or
a second copy (`repeats`). What still seems lost is looked for in moved code and in history (`elsewhere`).
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from recuse.core.findings import Finding
from recuse.core.report import Edit, Observation, Outcome
from recuse.ledger import entries, wording
from recuse.ledger.account import Account
from recuse.ledger.elsewhere import follow_moves, look_in_history
from recuse.ledger.texts import Texts
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergedFile, MergeResult

_SOUGHT = 2000  # missing edits in one file. The search for them is quadratic, so any more stay lost


def enter(accounts: dict[MergedFile, Account], merge: MergeResult, file: MergedFile) -> Iterator[Observation]:
    """The account of a text is kept for `close`, since an edit may have moved to any other file."""
    inputs = merge.inputs
    if (observations := entries.existence(inputs, file)) is not None:
        yield from observations
    elif texts := Texts.of(inputs, file):
        accounts[file] = texts.account(inputs)
        if texts.markers and (marked := inputs.documents.document(file.path, file.result)):
            yield wording.markers(file, marked, texts.markers)
    else:
        yield from entries.whole_content(inputs, file)


def rehearse(account: Account, merge: MergeResult, file: MergedFile) -> Iterator[Observation]:
    """Close one account by itself, while its texts are parsed. `close` then finds the slow steps in the memo."""
    return _conclude(merge.inputs, file, _amended({file: account}, merge)[file])


def _amended(entered: Mapping[MergedFile, Account], merge: MergeResult) -> dict[MergedFile, Account]:
    accounts = {file: account.copy() for file, account in entered.items()}
    for file, account in accounts.items():
        doubtful = [item for item in account.items if item.contested or item.outcome is Outcome.LOST]
        if sum(item.outcome is Outcome.LOST for item in doubtful) > _SOUGHT:
            doubtful = [item for item in doubtful if item.outcome is not Outcome.LOST]
        for item in doubtful:
            follow_moves(merge, file, item, accounts)
        for item in doubtful:
            if item.outcome is Outcome.LOST:
                look_in_history(merge.inputs, file, item, account)
    return accounts


def close(
    files: Iterable[MergedFile], entered: Mapping[MergedFile, Account], merge: MergeResult
) -> Iterator[Observation]:
    accounts = _amended(entered, merge)
    for file in files:
        if merge.is_open(file):
            yield from (Edit(file.path, side, Outcome.OPEN) for side in entries.changers(file))
            continue
        yield from entries.name_and_mode(merge, file)
        if file in accounts:
            yield from _conclude(merge.inputs, file, accounts[file])
        elif file.is_copied:
            yield from (Edit(file.path, side, Outcome.KEPT) for side in entries.changers(file))


def _conclude(inputs: MergeInputs, file: MergedFile, account: Account) -> Iterator[Observation]:
    for item in account.items:
        note = item.remark if item.outcome is Outcome.LOST else item.note
        yield Edit(file.path, item.side, item.outcome, item.chunk.lines[item.side].start + 1, note)
    for side in sorted(set(entries.changers(file)) - {item.side for item in account.items}):
        yield Edit(file.path, side, Outcome.KEPT, note="Only its layout, name or mode changed.")
    lost = [item for item in account.items if item.outcome is Outcome.LOST]
    if not account.is_clean:
        faults = Account(lost, account.surpluses)
        yield from inputs.memo.get(("worded", file, repr(faults)), lambda: _worded(inputs, file, faults))


def _worded(inputs: MergeInputs, file: MergedFile, faults: Account) -> list[Finding]:
    texts = Texts.again(inputs, file)
    findings = [wording.lost(inputs, file, texts, item) for item in faults.items]
    findings += [
        each
        for surplus in faults.surpluses
        for each in wording.surplus_findings(inputs, file, texts, surplus)
    ]
    return [
        each if file.result else replace(each, proof=f"The file is gone. {each.proof}") for each in findings
    ]
