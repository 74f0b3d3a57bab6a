"""The whole loop on a real model. It runs only when LOCAL_MODEL_URL names an OpenAI-compatible server."""

import os

import pytest
from shop import DISCOUNT, TAX, diverge

URL = os.environ.get("LOCAL_MODEL_URL")


@pytest.mark.skipif(not URL, reason="LOCAL_MODEL_URL is not set")
def test_a_real_model_loses_nothing_and_is_paid_once(fork, configure):
    configure(f"""
        server = [{{ name = "local", url = "{URL}" }}]
        default.model = "local:{os.environ.get("LOCAL_MODEL_NAME", "any")}"
        limits = {{ answer_tokens = 500, rounds = 2, timeout = 900 }}
    """)
    outcome = diverge(fork).json("merge", "upstream", "--allow-same-vendor")
    (hearing,) = outcome.report["hearings"]
    print(*(f"{turn['speaker']}: {turn['text']}" for turn in hearing["turns"]), hearing["why"], sep="\n")
    assert outcome.report["stats"]["models"]["executor"]["output_tokens"] > 0
    assert (outcome.status == 0) == (hearing["ending"] == "settled")
    is_adapted = any(decision["adapted"] for decision in outcome.report["decisions"])
    assert is_adapted or all(line.strip() in fork.read("shop.py") for line in (TAX, DISCOUNT))
    if hearing["ending"] != "unfinished":
        assert fork.json("resume", "--max-calls", "0").status == outcome.status
