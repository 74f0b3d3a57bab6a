"""The ledger: what became of each edit that either side made since the merge base.

A file that only one side changed is accounted for by object id (`whole_files`). Any other text goes through:

1. `chunks` cuts it where the four versions differ. A chunk that is simply one side's text is done.
2. `edits` aligns the base with each side, to learn what that side wrote, moved and removed.
3. `matching` aligns each side with the result, and explains differences by the other side's edits and rewrites.
4. `placement`, with `conditions`, `owners` and `own_order`, checks that each line is in its place and can run.
5. `compare` makes an account of that, and `elsewhere` looks for what is missing in other files and in history.
6. `causes` ranks and groups the faults, and `wording` makes findings of them.
"""

from collections.abc import Iterable, Iterator, Mapping

from recuse.core.findings import Finding
from recuse.core.report import Edit, Observation, Outcome
from recuse.ledger import causes, whole_files, wording
from recuse.ledger.account import Account
from recuse.ledger.causes import RankedFinding, split
from recuse.ledger.elsewhere import follow_moves, look_in_history
from recuse.ledger.texts import Texts
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergedFile, MergeResult
from recuse.syntax.file_kinds import is_lock_file

_SOUGHT_IN_LOCK = 10  # a lockfile is long, and is one question however many it has
_SOUGHT = 2000  # missing edits in one file. The search for them is quadratic, so any more stay lost


def account_for(
    accounts: dict[MergedFile, Account], merge: MergeResult, file: MergedFile
) -> Iterator[Observation]:
    """The account of a text is kept for `conclude`, since an edit may have moved to any other file."""
    inputs = merge.inputs
    if (observations := whole_files.existence(inputs, file)) is not None:
        yield from observations
    elif texts := Texts.of(inputs, file):
        accounts[file] = texts.account(inputs, file.path)
        if texts.markers and (marked := inputs.documents.document(file.path, file.result)):
            yield wording.markers(file, marked, texts.markers)
    else:
        yield from whole_files.whole_content(inputs, file)


def warm_memo(account: Account, merge: MergeResult, file: MergedFile) -> Iterator[Observation]:
    """Close one account by itself, while its texts are parsed. `conclude` then finds the slow steps in the memo."""
    account = _amended({file: account}, merge)[file]
    return (fault.finding for fault in _faults(merge.inputs, file, account))


def _amended(entered: Mapping[MergedFile, Account], merge: MergeResult) -> dict[MergedFile, Account]:
    accounts = {file: account.copy() for file, account in entered.items()}
    for file, account in accounts.items():
        doubtful = [item for item in account.items if item.contested or item.is_lost]
        if sum(item.is_lost for item in doubtful) > (_SOUGHT_IN_LOCK if is_lock_file(file.path) else _SOUGHT):
            doubtful = [item for item in doubtful if not item.is_lost]
        for item in doubtful:
            follow_moves(merge, file, item, accounts)
        for item in doubtful:
            if item.is_lost:
                look_in_history(merge.inputs, file, item, account)
    return accounts


def conclude(
    files: Iterable[MergedFile],
    entered: Mapping[MergedFile, Account],
    of_files: Iterable[Observation],
    merge: MergeResult,
) -> Iterator[Observation]:
    """The ledger's rows and findings, once edits have been looked for in moved code and in history.

    `of_files` is what was found file by file. It is passed on, its losses with their causes.
    """
    accounts, found = _amended(entered, merge), list(of_files)
    faults: list[RankedFinding] = []
    for file in files:
        if merge.is_open(file):
            found += (Edit(file.path, side, Outcome.OPEN) for side in whole_files.changers(file))
            continue
        found += whole_files.name_and_mode(merge, file)
        if file in accounts:
            found += _rows(file, accounts[file])
            faults += _faults(merge.inputs, file, accounts[file])
        elif file.is_copied:
            found += (Edit(file.path, side, Outcome.KEPT) for side in whole_files.changers(file))
    whole: list[RankedFinding] = []
    for each in found:
        if isinstance(each, Finding) and each.is_loss:
            whole.append(RankedFinding(each, (each.cause,) if each.cause else ()))
        else:
            yield each
    yield from causes.with_causes([*whole, *causes.with_extent(merge, faults)])


def _rows(file: MergedFile, account: Account) -> Iterator[Edit]:
    for item in (part for whole in account.items for part in split(whole)):
        note = item.remark if item.is_lost else item.note
        yield Edit(file.path, item.side, item.outcome, item.chunk.lines[item.side].start + 1, note)
    for side in sorted(set(whole_files.changers(file)) - {item.side for item in account.items}):
        yield Edit(file.path, side, Outcome.KEPT, note="Only its layout, name or mode changed.")


def _faults(inputs: MergeInputs, file: MergedFile, account: Account) -> list[RankedFinding]:
    if account.is_clean:
        return []
    open_items = Account([item for item in account.items if item.is_lost], account.surpluses)
    return inputs.memo.get(
        ("faults", file, repr(open_items)),
        lambda: list(causes.faults(inputs, file, Texts.again(inputs, file), open_items)),
    )
