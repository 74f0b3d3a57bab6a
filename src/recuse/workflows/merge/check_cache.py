"""Carry what the checks worked out from one command of a merge to the next.

The memo's keys hold all that an answer takes from a result, and the stamp of its file holds everything else. So
an answer is never stale. The file only saves time: if it cannot be read or written, the work is done again.
"""

from contextlib import suppress

import msgspec

from recuse.core.config import Config
from recuse.core.sides import Side, Versions
from recuse.git.repository import Repository
from recuse.merging.inputs import MergeInputs
from recuse.runs.paths import Paths
from recuse.runs.plain_data import from_plain, to_plain
from recuse.runs.stamped_files import read_stamped, write_stamped


def cached_inputs(repo: Repository, commits: Versions[str], config: Config | None = None) -> MergeInputs:
    """The inputs of a merge, with the answers that `save_cache` stored."""
    return load_cache(MergeInputs(repo, commits, config))


def load_cache(inputs: MergeInputs) -> MergeInputs:
    with suppress(Exception):
        if content := read_stamped(Paths(inputs.repo).check_cache, _rests_on(inputs)):
            answers = msgspec.msgpack.decode(content, type=dict[bytes, object])
            inputs.memo.answers = {key: from_plain(answer) for key, answer in answers.items()}
    return inputs


def save_cache(inputs: MergeInputs) -> None:
    """Store the memo's plain answers. Not in a partial clone, where one may change whenever git fetches a blob."""
    if inputs.repo.is_partial:
        return
    answers = {}
    for key, answer in inputs.memo.answers.items():
        with suppress(TypeError, OverflowError, RecursionError):
            answers[key] = msgspec.Raw(msgspec.msgpack.encode(to_plain(answer)))
    content = msgspec.msgpack.encode(answers)
    with suppress(OSError):
        write_stamped(Paths(inputs.repo).check_cache, _rests_on(inputs), content)


def _rests_on(inputs: MergeInputs) -> object:
    """All that the answers rest on, including git's idea of renames and absent blobs."""
    absent = sorted(inputs.repo.blobs.absent(inputs.ours.blobs | inputs.theirs.blobs))
    seen = [(inputs[side].renames, list(inputs[side].history.commits)) for side in Side]
    return inputs.commits, inputs.config, absent, seen
