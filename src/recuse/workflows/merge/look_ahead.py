"""Begin the checks of a merge on an idle core, while its conflicts are still being worked on."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from recuse.checks import inspect
from recuse.core import parallel
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergeResult
from recuse.resolve.carry_in_merged_lines import unfollowed_conventions

_MANY_CHANGES = 60  # files; fewer are checked in the time that a process takes to start and answer


def checking_ahead(inputs: MergeInputs, guess: Callable[[], MergeResult]) -> AbstractContextManager[None]:
    """Check a likely result until the block ends, only to fill the caches. It is made on the idle core too.

    Their keys hold all that an answer takes from a result, so a wrong guess costs time and changes nothing.
    """
    if inputs.repo.is_partial or len(inputs.ours.changed | inputs.theirs.changed) < _MANY_CHANGES:
        return nullcontext()
    return parallel.ahead(lambda: _check(guess()), *inputs.caches)


def _check(merge: MergeResult) -> None:
    inspect(merge)
    unfollowed_conventions(merge, [])
