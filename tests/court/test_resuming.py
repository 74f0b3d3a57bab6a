"""A run that is killed, out of budget or waiting for its caller goes on without paying twice."""

import json
import os
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from support.model_conflicts import (
    BOTH_ADD,
    CONFIRM,
    DISCOUNT,
    KEEP_BOTH,
    TAX,
    TEMPLATE,
    broken_call,
    diverge,
    merge,
    models,
    repairing,
)
from support.repositories import RECUSE, allow_ctrl_c

PATHS = ("a.py", "b.py")
posix = pytest.mark.skipif(os.name == "nt", reason="signals")


def signalling(number, at):
    """The start of a script that signals Recuse in place of giving the answer to one call of the run."""
    return f"""
        folder = os.path.dirname(sys.argv[0])
        logs = [os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(".log")]
        if sum(len(open(log).readlines()) for log in logs) == {at}:
            open(os.path.join(folder, "pid"), "w").write(str(os.getpid()))
            os.kill(os.getppid(), {number})
            sys.exit(time.sleep({0 if number == 9 else 600}))
    """


@posix
@pytest.mark.parametrize("at", [1, 2, 3, 4])
def test_killed_during_any_call(fork, scripted_model, configure, at):
    configure("limits.parallel = 1")
    executor, judge = (
        scripted_model(f"{signalling(9, at)}    {script}") for script in (KEEP_BOTH, "approve()")
    )
    before = diverge(fork, paths=PATHS).state()
    command = ["merge", "upstream", *models(executor, judge)]
    assert subprocess.run([*RECUSE, *command], cwd=fork.root).returncode == -signal.SIGKILL
    assert fork.state() == before and "recuse resume" in fork.recuse("status").out
    assert fork.json(*(command if at % 2 else ["resume"])).status == 0
    assert executor.calls + judge.calls == 4 + 1  # the call that was cut off gave no answer to keep


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_model_too(fork, scripted_model, tmp_path, number):
    executor, judge = scripted_model(KEEP_BOTH), scripted_model(f"{signalling(int(number), 2)}    approve()")
    done = subprocess.run(
        [*RECUSE, "merge", "upstream", *models(executor, judge)],
        cwd=diverge(fork).root,
        preexec_fn=allow_ctrl_c,
    )
    assert done.returncode == 130 and not psutil.pid_exists(int((tmp_path / "pid").read_text()))
    assert (fork.json("resume").status, executor.calls) == (0, 1)


def test_the_budget_ends_a_run_as_incomplete_and_resumable(fork, scripted_model, configure):
    configure("limits.parallel = 1")
    executor, judge = scripted_model(KEEP_BOTH), scripted_model("approve()")
    outcome = merge(diverge(fork, paths=PATHS), executor, judge, "--max-calls", "3")
    assert outcome.status == 3 and "budget of 3 calls" in outcome.report["failed"][0]["error"]
    assert fork.unmerged() == ["b.py"]
    outcome = fork.json("resume")
    assert (outcome.status, executor.calls, judge.calls) == (0, 2, 2)
    assert outcome.report["stats"]["models"]["executor"]["calls"] == 2


def test_two_conflicts_of_one_file_are_each_paid_for_once(fork, scripted_model, configure):
    configure("limits.parallel = 1")
    template = TEMPLATE.replace("    return len", "{1}    return len").replace("{}", "{0}")
    pairs = ("", ""), (TAX, "    order.check()\n"), (DISCOUNT, "    order.load()\n")
    fork.diverge(*({"shop.py": template.format(*pair)} for pair in pairs))
    executor, judge = scripted_model(KEEP_BOTH), scripted_model("approve()")
    assert merge(fork, executor, judge, "--max-calls", "3").status == 3
    assert (fork.json("resume").status, executor.calls, judge.calls) == (0, 2, 2)


def test_repairs_wait_until_the_conflicts_are_finished(fork, scripted_model):
    broken_call(fork, *({"shop.py": TEMPLATE.format(text)} for text in BOTH_ADD))
    executor = scripted_model(f"{repairing()} if part('faults') else {KEEP_BOTH}")
    assert merge(fork, executor, scripted_model("sys.exit(1)")).status == 3 and executor.calls == 1
    assert fork.json("resume", *models(executor, scripted_model(CONFIRM))).status == 0 and executor.calls == 2


def test_a_person_can_decide_what_a_broken_model_left(fork, scripted_model):
    assert merge(diverge(fork), scripted_model("sys.exit(1)"), scripted_model("approve()")).status == 3
    assert fork.json("decide", "ours", "--rule", "conflict", "--scripted").status == 0


def test_a_merge_that_would_be_refused_costs_nothing(fork, scripted_model):
    executor = scripted_model(KEEP_BOTH)
    diverge(fork).write({"shop.py": "uncommitted\n"})
    assert fork.recuse("merge", "upstream", "--model", executor.spec).status == 2 and executor.calls == 0


def pending(fork):
    return fork.json("answer").report["pending"]


def test_handoff(fork, tmp_path):
    outcome = diverge(fork).recuse("merge", "upstream", "--model", "handoff", "--allow-same-vendor")
    assert outcome.status == 3 and "recuse answer" in outcome.out
    (request,) = pending(fork)
    assert request["role"] == "executor" and TAX in json.loads(Path(request["file"]).read_text())["prompt"]
    assert request["about"] == "shop.py:7" and "shop.py" in fork.recuse("answer").out
    assert [row["handler"] for row in fork.json("status").report["plan"]] == ["models"]
    assert DISCOUNT in fork.recuse("answer", request["id"][:6], "--show").out
    refused = fork.recuse("answer", request["id"], stdin='{"resolution": "x"}')
    assert refused.status == 2 and "reason" in refused.err
    assert fork.json("resume").report["stats"]["pending"] == [request["id"]]

    (file := tmp_path / "answer.json").write_text(
        json.dumps({"resolution": DISCOUNT + TAX, "reason": "Both."})
    )
    assert fork.recuse("answer", request["id"], str(file)).status == 0
    assert fork.json("resume").status == 3
    (request,) = pending(fork)
    assert request["role"] == "judge"
    fork.recuse("answer", request["id"], "-", stdin='{"verdict": "APPROVE", "findings": []}')
    assert fork.json("resume").status == 0 and fork.read("shop.py") == TEMPLATE.format(DISCOUNT + TAX)
    assert pending(fork) == [] and fork.recuse("answer", request["id"], "--show").status == 2
