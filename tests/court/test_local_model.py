"""The whole loop on a real model. It runs only when LOCAL_MODEL_URL names an OpenAI-compatible server."""

import os

import pytest
from support.model_conflicts import DISCOUNT, KEEP_BOTH, TAX, diverge

URL = os.environ.get("LOCAL_MODEL_URL")
pytestmark = pytest.mark.skipif(not URL, reason="LOCAL_MODEL_URL is not set")


@pytest.fixture
def merge(fork, configure):
    """Merge with the real model in each role that the options leave. It loses nothing, and is paid once."""
    configure(f"""
        server = [{{ name = "local", url = "{URL}" }}]
        default.model = "local:{os.environ.get("LOCAL_MODEL_NAME", "any")}"
        limits = {{ answer_tokens = 500, rounds = 2, timeout = 900 }}
    """)

    def run(*options):
        outcome = diverge(fork).json("merge", "upstream", *options)
        (record,) = outcome.report["hearings"]
        print(*(f"{turn['speaker']}: {turn['text']}" for turn in record["turns"]), record["why"], sep="\n")
        assert (outcome.status == 0) == (record["ending"] == "settled")
        is_adapted = any(decision["adapted"] for decision in outcome.report["decisions"])
        assert is_adapted or all(line.strip() in fork.read("shop.py") for line in (TAX, DISCOUNT))
        if record["ending"] != "unfinished":
            assert fork.json("resume", "--max-calls", "0").status == outcome.status
        return outcome.report

    return run


def test_a_real_model_in_both_roles(merge):
    assert merge("--allow-same-vendor")["stats"]["models"]["executor"]["output_tokens"] > 0


def test_a_real_judge_of_a_sound_answer(merge, scripted_model):
    """A small executor seldom gets past the tools, so a script stands in for it."""
    (record,) = merge("--model", f"executor={scripted_model(KEEP_BOTH).spec}")["hearings"]
    assert any(turn["speaker"] == "judge" and turn["model"].startswith("local:") for turn in record["turns"])
