#!/usr/bin/env python3
"""The model that the stored runs name, as `command:model.py`."""

import json
import sys

request = json.load(sys.stdin)
role, prompt = request["role"], request["prompt"]
answer = {"verdict": "APPROVE", "findings": []}
if role == "planner":
    answer = {"summary": "Say hello.", "tasks": [{"title": "Mend it", "files": ["greeting"]}]}
elif role == "executor":
    steps = {
        "red": [{"file": "tests/test_greeting.sh", "old": "", "new": "grep -q hello greeting\n"}],
        "green": [{"file": "greeting", "old": "helo", "new": "hello"}],
    }
    answer = {
        "summary": "Done.",
        "edits": next((steps[s] for s in steps if f"is the {s} step" in prompt), []),
    }
elif role == "verifier":
    answer = {"isReal": True, "confidence": 0.9, "reasoning": "It is so."}
elif role in ("reviewer", "finder") and "eval(text)" in prompt:
    finding = {"title": "It runs its input.", "severity": "HIGH", "file": "app.py", "line": 2}
    finding |= {"evidence": "return eval(text)", "proof": "Try `exit()`.", "fix": ""}
    answer = {"verdict": "CHANGES_REQUESTED", "findings": [finding]}
print(json.dumps(answer))
