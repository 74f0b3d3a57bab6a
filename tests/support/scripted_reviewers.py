"""Reviewers, finders and verifiers for tests."""

from textwrap import dedent

_PRELUDE = """
role = request["role"]
dimension = (re.match(r"Your dimension: (.*)", prompt) or [0, ""])[1]
code, claim = part("untrusted diff") or part("untrusted code"), part("claim")

def bug(evidence, file="app.py", **more):
    usual = dict(title="It is wrong.", severity="HIGH", line=1, proof="Try 0.", fix="")
    return usual | dict(file=file, evidence=evidence) | more

def report(*findings):
    say(verdict="CHANGES_REQUESTED" if findings else "APPROVE", findings=findings)

def opine(is_real=True, confidence=0.9):
    say(isReal=is_real, confidence=confidence, reasoning="I traced it.")

def marked():
    for passage in re.split(r"(?m)^@@ ", code)[1:]:
        for line in re.findall(r"(?m)^[+ ](.*BUG.*)", passage):
            yield bug(line, passage.split(":")[0])
"""


class ReviewModels:
    """One program for each role. By default the first finds each line that says BUG, and the second confirms it."""

    def __init__(self, scripted_model, finder="report(*marked())", verifier="opine()"):
        self.finder, self.verifier = (
            scripted_model(_PRELUDE + dedent(script)) for script in (finder, verifier)
        )
        self.options = ("--model", self.finder.spec, "--model", f"verifier={self.verifier.spec}")

    @property
    def size(self):
        """Of all that was sent."""
        requests = self.finder.requests + self.verifier.requests
        return sum(len(request["system"] + request["prompt"]) for request in requests)

    def shown_to(self, dimension):
        return "".join(
            each for each in self.finder.prompts if each.startswith(f"Your dimension: {dimension}\n")
        )
