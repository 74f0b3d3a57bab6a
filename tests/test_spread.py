"""Work gives the same report wherever it is done, and a lost worker never makes it approve."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest
from support.repositories import RECUSE

import recuse
from recuse.core import parallel

RANGE = "start..main"
posix = pytest.mark.skipif(sys.platform == "win32", reason="a shell script stands in for git")


@pytest.fixture
def synced(fork):
    """Four syncs with a conflict, of which the last drops upstream's edit."""
    fork.start({"limits.py": "a = 0\nb = 0\n"}).git("tag", "start")
    for number in range(1, 5):
        fork.commit({"limits.py": f"a = 0\nb = {number}\n"}, on="upstream")
        fork.git("checkout", "-q", "main")
        ours = f"a = {number}\n{fork.read('limits.py').splitlines()[1]}\n"
        fork.commit({"limits.py": ours})
        fork.merge_by_hand({"limits.py": f"a = {number}\nb = {number}\n" if number < 4 else ours})
    return fork


def deadly_git(folder):
    """A PATH whose git kills the first process that calls it."""
    script = folder / "bin" / "git"
    script.parent.mkdir()
    script.write_text(
        f'#!/bin/sh\nmkdir "{folder}/killed" 2>/dev/null && kill -9 $PPID\nexec "{shutil.which("git")}" "$@"\n'
    )
    script.chmod(0o755)
    return f"{script.parent}{os.pathsep}{os.environ['PATH']}"


@pytest.mark.parametrize("workflow", ["audit", "replay"])
def test_any_executor_gives_the_report_of_one_core(synced, workflow, monkeypatch):
    run = getattr(recuse, workflow)
    with ThreadPoolExecutor(2) as threads:
        reports = [run(RANGE, repo=synced.root, executor=threads)]
    for cores in (1, 2):
        monkeypatch.setattr(parallel, "cores", lambda cores=cores: cores)
        reports.append(run(RANGE, repo=synced.root))
    assert reports[0] == reports[1] == reports[2]
    assert [finding.merge for finding in reports[0].findings] == [synced.git("rev-parse", "main")]


@posix
def test_a_killed_process_makes_the_audit_incomplete(synced, tmp_path):
    with ProcessPoolExecutor(
        1, get_context("spawn"), exec, (f"import os; os.environ['PATH'] = {deadly_git(tmp_path)!r}",)
    ) as pool:
        report = recuse.audit(RANGE, repo=synced.root, executor=pool)
    assert (report.exit_status, len(report.failed)) == (3, 4)


@posix
@pytest.mark.slow
def test_a_dask_cluster_outlasts_a_killed_worker(synced, tmp_path):
    distributed = pytest.importorskip("distributed")
    expected, loopback = synced.json("audit", RANGE), "127.0.0.1:0"
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": loopback},
        worker_dashboard_address=loopback,
        local_directory=tmp_path,
        env={"PATH": deadly_git(tmp_path)},
    ) as cluster:
        outcome = synced.json("audit", RANGE, "--cluster", cluster.scheduler_address)
        replayed = synced.json("replay", RANGE, "--cluster", cluster.scheduler_address)
        refused = synced.recuse("audit", RANGE, "--gates", "--cluster", cluster.scheduler_address)
    assert (tmp_path / "killed").exists()
    assert (outcome.status, outcome.report) == (1, expected.report)
    assert replayed.report["blocking"] == expected.report["blocking"]
    assert (refused.status, "neither gates" in refused.err) == (2, True)


def test_a_cluster_without_dask_names_the_extra(synced, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    outcome = synced.recuse("replay", "--cluster", "tcp://127.0.0.1:1")
    assert (outcome.status, "extra `dask`" in outcome.err) == (2, True)


WITHOUT_FORK = """
import sys
from recuse.cli import main
from recuse.core import parallel

def pool(*arguments, usual=parallel.pool):
    print("spawned", file=sys.stderr)
    return usual(*arguments)

parallel.FORKS, parallel._MANY_ITEMS, parallel.pool, parallel.cores = False, 2, pool, lambda: 2
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only there are workers forked")
def test_a_large_merge_has_one_report_on_any_cores_and_under_any_hash_seed(fork):
    def files(a, b, name="load"):
        return {
            f"m{n}.py": f"def {name}{n}():\n    pass\n\n\na = {a}\nb = {b if n % 3 else a + b}\n"
            for n in range(40)
        }

    fork.diverge(
        files(0, 0), files(1, 0) | {"use.py": "from m1 import load1\nload1()\n"}, files(0, 2, "read")
    )
    arguments = ["merge", "upstream", "--dry-run", "--format", "markdown", "--all"]
    every = os.sched_getaffinity(0)
    one, forked, spawned = (
        subprocess.run(
            [*program, *arguments],
            cwd=fork.root,
            env=os.environ | {"PYTHONHASHSEED": str(seed)},
            preexec_fn=lambda cores=cores: os.sched_setaffinity(0, cores),
            capture_output=True,
        )
        for seed, (program, cores) in enumerate(
            [(RECUSE, {min(every)}), (RECUSE, every), ([sys.executable, "-c", WITHOUT_FORK], every)]
        )
    )
    assert (one.returncode, b"load1" in one.stdout) == (1, True)
    assert one.stdout == forked.stdout == spawned.stdout
    assert spawned.stderr.count(b"spawned") >= 4
