"""Work on many merges at once, through any `concurrent.futures.Executor`."""

import gc
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from recuse.core import parallel, progress
from recuse.core.errors import BadInput, RecuseError, cause_of
from recuse.core.extras import require_extra
from recuse.core.failure import Failure
from recuse.core.report import Report
from recuse.git.history import LoggedCommit
from recuse.git.repository import Repository
from recuse.runs.cache_files import stored_cache

MergeTask = Callable[[Repository, LoggedCommit], Report]

_CONNECT = 10  # seconds


def each_merge(
    step: str,
    work: MergeTask,
    repo: Repository,
    merges: Sequence[LoggedCommit],
    executor: Executor | None = None,
    is_portable: bool = True,
) -> Iterator[Report]:
    """The reports in order. A merge whose work fails, or whose worker dies, gives a failed step.

    Portable work can be pickled, and needs nobody at a terminal. With no executor it takes this machine's cores.
    """
    with ExitStack() as stack:
        if executor is None and is_portable and min(len(merges), parallel.cores()) > 1:
            executor = stack.enter_context(parallel.pool(len(merges)))
        if executor:
            futures = [executor.submit(_in_worker, work, repo.git_dir, repo.work_tree, it) for it in merges]
            stack.callback(_cancel, futures)
            outcomes: list[Callable[[], Report]] = [future.result for future in futures]
        else:
            outcomes = [partial(_run_and_collect, work, repo, commit) for commit in merges]
        for number, (commit, outcome) in enumerate(zip(merges, outcomes, strict=True), 1):
            progress.step(f"Merge {number} of {len(merges)}")
            try:
                report = outcome()
            except Exception as error:
                report = Report(failed=[Failure(f"{step} {commit.oid}", cause_of(error))])
            yield report


def _in_worker(work: MergeTask, git_dir: Path, work_tree: Path | None, commit: LoggedCommit) -> Report:
    """Do the work in a repository opened anew."""
    if not git_dir.is_dir():
        raise RecuseError(f"A worker cannot see {git_dir}.", "Give every worker the repository at that path.")
    with Repository.reopened(git_dir, work_tree) as repo, stored_cache(repo):
        return _run_and_collect(work, repo, commit)


def _run_and_collect(work: MergeTask, repo: Repository, commit: LoggedCommit) -> Report:
    """Do the work and collect garbage: a merge leaves few cycles, but they hold its texts and syntax trees."""
    try:
        return work(repo, commit)
    finally:
        gc.collect()


def _cancel(futures: list[Future[Report]]) -> None:
    for future in futures:
        future.cancel()


@contextmanager
def cluster(address: str | None) -> Iterator[Executor | None]:
    """The Dask cluster whose scheduler has this address. It gives a lost worker's merge to another."""
    if address is None:
        yield None
        return
    require_extra("dask", "--cluster")
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BadInput(
            f"No Dask scheduler answers at {address!r}: {error}", "Give tcp://HOST:PORT."
        ) from error
    with client:
        if not client.nthreads():
            raise BadInput(f"The Dask cluster at {address} has no worker.", "Start one with `dask worker`.")
        yield client.get_executor(pure=False)
