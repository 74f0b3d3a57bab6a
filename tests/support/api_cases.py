"""Small cases for the front ends that programs call, and an agent's answers to `handoff`."""

CONFLICT = ({"app.py": "limit = 1\n"}, {"app.py": "limit = 2\n"}, {"app.py": "limit = 3\n"})
GATED = ({"a": "a\n"}, {"recuse.toml": '[[gate]]\nname = "check"\nrun = "echo noise && cat"\n'}, {"b": "b\n"})
BUGGY = {"app.py": "def last(items):\n    return items[len(items)]\n"}


def reply(role):
    if role == "verifier":
        return {"isReal": True, "confidence": 0.9, "reasoning": "The index is one too high."}
    finding = {
        "title": "It reads past the end.",
        "severity": "HIGH",
        "file": "app.py",
        "line": 2,
        "evidence": "return items[len(items)]",
        "proof": "last([1]) raises IndexError.",
        "fix": "Use items[-1].",
    }
    return {"verdict": "CHANGES_REQUESTED", "findings": [finding]}
