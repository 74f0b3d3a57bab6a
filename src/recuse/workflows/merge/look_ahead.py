"""Begin the checks of a merge on an idle core, while its conflicts are still being worked on."""

from contextlib import AbstractContextManager, nullcontext

from recuse.checks import inspect
from recuse.core import parallel
from recuse.merging.result import MergeResult
from recuse.resolve.carry_in_merged_lines import unfollowed_conventions

_MANY_CHANGES = 60  # files; fewer are checked in the time that a process takes to start and answer


def checking_ahead(guess: MergeResult) -> AbstractContextManager[None]:
    """Check a likely result until the block ends, only to fill the caches.

    Their keys hold all that an answer takes from a result, so a wrong guess costs time and changes nothing.
    """
    inputs = guess.inputs
    if inputs.repo.is_partial or len(inputs.ours.changed | inputs.theirs.changed) < _MANY_CHANGES:
        return nullcontext()
    return parallel.ahead(lambda: (inspect(guess), unfollowed_conventions(guess, [])), *inputs.caches)
