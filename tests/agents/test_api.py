"""The Python API, as a program would use it."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.api_cases import BUGGY, CONFLICT, GATED, reply
from support.repositories import Fork

import recuse
from recuse.core import parallel


def test_importing_loads_nothing_and_every_name_is_documented():
    script = (
        "import recuse, sys; print([name for name in sys.modules if name.startswith(('recuse.', 'click'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"[]"
    manual = (Path(__file__).parents[2] / "docs" / "api.md").read_text()
    for name in recuse.__all__:
        assert getattr(recuse, name).__name__ == name and re.search(rf"`(recuse\.)?{name}\b", manual)
    assert not hasattr(recuse, "nonsense") and "merge" in dir(recuse)


def test_a_dry_run_is_the_report_of_the_command(fork, capfd):
    fork.diverge(*CONFLICT)
    report = recuse.merge("upstream", dry_run=True, repo=fork.root)
    assert capfd.readouterr() == ("", "")
    assert json.loads(recuse.render(report, "json")) == fork.plan().report
    assert recuse.render(report) == fork.recuse("merge", "upstream", "--dry-run", "--all").out


@pytest.mark.parametrize("form", ["html", "markdown", "sarif", "rdjson", "gitlab"])
def test_a_format_that_is_passed_on_quotes_no_secret_file(fork, form, tmp_path, monkeypatch):
    base, ours, theirs = ({".env": f"A=hunter{n}\n", "vault/a": f"b=beaver{n}\n"} for n in (2, 3, 4))
    fork.diverge(base | {"recuse.toml": '[fork]\nsecret = ["vault/"]\n'}, ours, theirs)
    report = recuse.merge("upstream", dry_run=True, repo=fork.root)
    assert "beaver" in recuse.render(report) and "beaver" not in recuse.render(report, form, repo=fork.root)
    monkeypatch.chdir(tmp_path)
    assert ".env" in (shown := recuse.render(report, form)) and "hunter" not in shown


def test_merge_decide_commit_audit_replay_and_undo(fork, monkeypatch):
    monkeypatch.chdir(fork.diverge(*CONFLICT).root)
    before = fork.state()
    (conflict,) = recuse.merge("upstream").blocking
    assert recuse.status().blocking == [conflict]
    (decision,) = recuse.decide(conflict.id, "ours", why="Ours is right.").decisions
    assert decision.scripted and decision.by_person
    assert recuse.resume(commit=True).verdict == "APPROVE"
    assert ", scripted)" in fork.git("log", "-1")
    assert recuse.audit().exit_status == 0
    assert recuse.replay().title == "Replay of 1 merge"
    recuse.undo()
    assert fork.state() == before


@pytest.mark.parametrize(
    "workflow", [recuse.review, lambda **options: recuse.sweep("Bugs", "./app.py", **options)]
)
def test_handoff(fork, workflow):
    fork.commit({"README": ""})
    fork.write(BUGGY)
    report = workflow(model="handoff", repo=fork.root)
    assert report.exit_status == 3
    while waiting := recuse.requests(repo=fork.root):
        for request in waiting:
            assert (
                request == recuse.request(request.id[:8], repo=fork.root) and request.prompt in request.text
            )
            with pytest.raises(recuse.BadInput):
                recuse.answer(request.id, "{}", repo=fork.root)
            recuse.answer(request.id, reply(request.role), repo=fork.root)
        report = recuse.resume(repo=fork.root)
    assert [(each.file, each.line, each.status) for each in report.blocking] == [("app.py", 2, "confirmed")]
    assert not report.failed


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: recuse.merge("nowhere"), "names no commit"),
        (lambda: recuse.merge("a\0b"), "NUL"),
        (lambda: recuse.merge("upstream", dry_run=True, commit=True), "cannot commit"),
        (lambda: recuse.merge("upstream", model="nonsense"), "names no model"),
        (lambda: recuse.status(repo="absent"), "absent is not a folder"),
        (lambda: recuse.status(repo=".."), "inside a git repository"),
        (lambda: recuse.decide("7c1e", "maybe"), "no choice"),
        (lambda: recuse.sweep("Bugs", max_rounds=0), "at least 1"),
        (lambda: recuse.work("invent", "A wheel"), "no operation"),
        (lambda: recuse.review(diff="No diff."), "diff"),
        (lambda: recuse.render(recuse.Report(), "pdf"), "no format"),
    ],
)
def test_bad_input_is_an_exception(fork, monkeypatch, call, cause):
    monkeypatch.chdir(fork.diverge(*CONFLICT).root)
    with pytest.raises(recuse.BadInput, match=cause):
        call()


def test_the_folder_outranks_the_environment_of_a_hook(fork, tmp_path, monkeypatch):
    fork.diverge(*CONFLICT)
    monkeypatch.setenv("GIT_DIR", str(Fork.create(tmp_path / "other").root / ".git"))
    assert recuse.merge("upstream", dry_run=True, repo=fork.root).blocking


def test_gates_run_only_when_trusted_and_from_any_thread(tmp_path):
    forks = [Fork.create(tmp_path / name).diverge(*GATED) for name in "abc"]

    def merge(fork):
        return recuse.merge("upstream", trust_commands=fork is not forks[0], repo=fork.root).exit_status

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(merge, forks)) == [3, 0, 0]


def test_a_process_with_threads_is_never_forked():
    def processes():
        return set(parallel.each("Working", lambda item: os.getpid(), range(8), is_heavy=True))

    with ThreadPoolExecutor() as pool:
        assert pool.submit(processes).result() == processes() == {os.getpid()}
