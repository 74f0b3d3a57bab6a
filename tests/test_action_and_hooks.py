"""The GitHub Action's script and the pre-commit hooks' commands, run as their hosts run them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parent.parent
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
HOOKS = {
    hook["id"]: hook["entry"].split()[1:]
    for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
}


@pytest.fixture
def diverged(fork):
    return fork.diverge({"a.txt": "x\n"}, {"a.txt": "x\n::error::ours\n"}, {"other": "y\n"})


def run_action(fork, **given):
    step, temp = ACTION["runs"]["steps"][-1], fork.root.parent
    runner = {"RUNNER_TEMP": str(temp), "GITHUB_OUTPUT": str(temp / "outputs")}
    defaults = {"BIN": str(Path(sys.executable).parent), "FORMAT": "text", "MODEL": "none\n"}
    env = os.environ | dict.fromkeys(step["env"], "") | runner | defaults | given
    command = ["bash", "-eo", "pipefail", "-c", step["run"]]
    done = subprocess.run(command, cwd=fork.root, env=env, capture_output=True, text=True)
    assert (temp / "outputs").read_text().endswith(f"status={done.returncode}\n")
    return done


def test_no_expression_reaches_a_script():
    assert [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")] == []


@pytest.mark.parametrize(
    ("given", "installed"),
    [
        ({"MODEL": ""}, "action"),
        ({"MODEL": "none\njudge=none\n"}, "action"),
        ({"MODEL": "none\njudge=openai:x\n"}, "action[models]"),
        ({"MODEL": "", "RECUSE_MODEL_JUDGE": "openai:x"}, "action[models]"),
    ],
)
def test_the_action_installs_the_vendors_libraries_only_for_a_model(tmp_path, given, installed):
    python = tmp_path / "recuse/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text('#!/bin/sh\necho "$@"\n')
    python.chmod(0o755)
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": os.devnull, "GITHUB_ACTION_PATH": "action"}
    env = {"PATH": os.environ["PATH"], "PYTHON": "true"} | runner | given
    command = ["bash", "-eo", "pipefail", "-c", ACTION["runs"]["steps"][1]["run"]]
    assert subprocess.check_output(command, env=env, text=True).split()[-1] == installed


def test_the_action_audits_what_was_pushed(diverged):
    diverged.merge_by_hand({"a.txt": "x\n"})
    done = run_action(diverged, COMMAND="audit", BEFORE="HEAD~", AFTER="HEAD")
    first, *report, last = done.stdout.splitlines()
    assert (done.returncode, last) == (1, f"::{first.removeprefix('::stop-commands::')}::")
    assert "::error::ours" in "".join(report)


def test_an_input_is_never_code_or_an_option(diverged):
    done = run_action(diverged, COMMAND="audit", TARGET="--help $(touch made)")
    assert (done.returncode, "names no commit" in done.stdout) == (2, True)
    assert not (diverged.root / "made").exists()


def test_the_audit_hook_stops_only_a_merge_that_loses_an_edit(diverged):
    assert diverged.recuse(*HOOKS["recuse-audit"]).status == 0
    diverged.git("merge", "--no-commit", "upstream")
    assert diverged.recuse(*HOOKS["recuse-audit"]).status == 0
    diverged.git("checkout", "upstream", "--", "a.txt")
    assert diverged.recuse(*HOOKS["recuse-audit"]).status == 1


def test_the_review_hook_and_the_action_stop_a_broken_call(fork):
    fork.commit({"lib.py": "def f():\n    pass\n", "app.py": "from lib import f\n\nf()\n"})
    fork.git("update-ref", "refs/remotes/origin/main", "HEAD")
    fork.write({"lib.py": "def g():\n    pass\n"})
    assert fork.recuse(*HOOKS["recuse-review"], "--model", "none").status == 0
    fork.git("add", "-A")
    assert fork.recuse(*HOOKS["recuse-review"], "--model", "none").status == 1
    branch = {"BEFORE": "0" * 40, "AFTER": fork.commit({}), "TRUNK": "main"}
    assert run_action(fork, COMMAND="review", FORMAT="gitlab", OUTPUT="the report", **branch).returncode == 1
    assert {item["location"]["path"] for item in json.loads(fork.read("the report"))} == {"app.py"}
