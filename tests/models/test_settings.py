"""Choosing models, and `recuse doctor`."""

import subprocess
import sys

import pytest

from recuse.core.errors import BadInput
from recuse.core.model_log import ModelOptions
from recuse.models.settings import select_models


def cast(*flags):
    return {
        role: [model.spec for model in role_models.models]
        for role, role_models in select_models(ModelOptions(flags)).assigned.items()
    }


def vendor(spec):
    return select_models(ModelOptions((spec,))).assigned["judge"].models[0].vendor


def test_a_key_in_the_environment_chooses_no_model(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "some-key-0123456789")
    assert cast() == {}


def test_flags_outrank_the_environment_which_outranks_the_file(configure, monkeypatch):
    configure('executor = { model = "claude", fallback = ["codex"] }\njudge.model = "codex"')
    assert cast()["executor"] == cast()["planner"] == ["claude", "codex"]
    assert cast()["judge"] == cast()["plan_judge"] == ["codex"]
    monkeypatch.setenv("RECUSE_MODEL_JUDGE", "handoff")
    assert cast()["judge"] == ["handoff"]
    chosen = cast("judge=command:check --level=2", "claude")
    assert (chosen["judge"], chosen["executor"]) == (["command:check --level=2"], ["claude"])
    assert "judge" not in cast("judge=none") and cast("none") == {}


def test_vendors(configure):
    configure('server = [{ name = "gateway", url = "x" }, { name = "own", url = "y", vendor = "Mistral" }]')
    assert vendor("claude") == vendor("anthropic:any") == vendor("gateway:anthropic/claude-opus")
    assert vendor("codex") == vendor("openai:any") == vendor("gateway:gpt-5") != vendor("google:any")
    assert (vendor("gateway:qwen"), vendor("own:any")) == ("gateway", "mistral")
    assert vendor("command:run  'a'") == vendor("command:run a") != vendor("command:run b")


@pytest.mark.parametrize("flag", ["gpt-5", "openai:", "command:", "command:'a", "jury=claude", "judge=", ""])
def test_a_bad_flag_is_refused(flag):
    with pytest.raises(BadInput):
        cast(flag)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[exector]\nmodel = "claude"', "Did you mean `executor`"),
        ("limits.parallel = 0", "limits.parallel"),
        ('judge.keys = ["sk-pasted-here"]', "name of a variable"),
    ],
)
def test_a_bad_file_is_refused(configure, text, message):
    configure(text)
    with pytest.raises(BadInput, match=message) as refusal:
        cast()
    assert "sk-pasted" not in str(refusal.value)


def test_the_heavy_libraries_wait_for_the_first_call():
    script = "import sys, recuse.workflows.setup.doctor; print([m for m in sys.modules if 'pydantic' in m])"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"[]"


def test_doctor_tries_each_model_once_and_sends_no_code(fork, scripted_model):
    fork.commit({"app.py": "private = 1\n"})
    executor, judge = scripted_model("resolve('apple')"), scripted_model("approve()")
    outcome = fork.recuse("doctor", "--model", f"executor={executor.spec}", "--model", f"judge={judge.spec}")
    assert outcome.status == 0 and "share no vendor" in outcome.out and "git version" in outcome.out
    assert (executor.calls, judge.calls) == (1, 1) and "private" not in executor.prompts[0]


@pytest.mark.parametrize("role", ["reviewer", "finder", "verifier", "planner", "plan_judge"])
def test_doctor_tries_a_model_that_has_only_one_role(fork, scripted_model, role):
    model = scripted_model(
        "say(verdict='APPROVE', findings=[], isReal=False, confidence=1, summary='', tasks=[])"
    )
    outcome = fork.recuse("doctor", "--model", f"{role}={model.spec}")
    assert (outcome.status, model.calls) == (0, 1)


def test_doctor_names_what_is_wrong(fork, scripted_model):
    fork.write({"recuse.toml": "[frok]\n"})
    outcome = fork.json("doctor", "--model", scripted_model("sys.exit('no licence')").spec)
    failed = {row["subject"]: row["text"] for row in outcome.report["checks"] if row["state"] == "FAIL"}
    assert outcome.status == 1 and "no licence" in failed["judge"] and "frok" in failed["recuse.toml"]
    assert outcome.report["checks"][-1]["state"] == "note"
