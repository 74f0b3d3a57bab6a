"""A small project with real tests, and a model that plays every role in a piece of work on it."""

import json
import shlex
import sys

PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {shlex.quote(sys.executable)} -m pytest -q -p no:cacheprovider"

CART = "def total(prices):\n    return sum(prices[1:])\n\n\ndef count(prices):\n    return len(prices)\n"
TESTS = """\
import cart


def test_empty():
    assert cart.total([]) == 0


def test_count():
    assert cart.count([1, 2]) == 2
    assert cart.count([]) == 0
"""
PROJECT = {
    "cart.py": CART,
    "tests/test_cart.py": TESTS,
    "notes.txt": "Notes\n",
    "pyproject.toml": '[project]\nname = "cart"\n\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\n',
    "recuse.toml": f'[[gate]]\nname = "tests"\nrun = {json.dumps(PYTEST)}\n',
}


def edit(file, old="", new="", **more):
    return {"file": file, "old": old, "new": new, **more}


def in_tests(old, new):
    return edit("tests/test_cart.py", old, new)


def new_test(body, name="test_total"):
    return in_tests("", f"\n\ndef {name}():\n    {body}\n")


REGRESSION = new_test("assert cart.total([1, 2]) == 3")
MEND = edit("cart.py", "prices[1:]", "prices")
FIX = {"red": [[REGRESSION]], "green": [[MEND]]}

_CREW = """
script = json.load(open(sys.argv[0] + ".json"))
role = request["role"]
if "directive" in request["schema"]["properties"]:
    say(reason="Stuck.")
if role == "planner":
    say(**script.get("plan", dict(summary="Count every price.", tasks=[dict(title="Mend it", files=["cart.py"])])))
if role == "executor":
    step = re.search(r"This is the (\\w+) step", prompt)[1]
    turn = sum(f"This is the {step} step" in line for line in open(sys.argv[0] + ".log")) - 1
    answers = script.get(step, [[]])
    answer = answers[min(turn, len(answers) - 1)]
    say(summary="My own reasoning.", **(answer if isinstance(answer, dict) else dict(edits=answer)))
if role == "verifier":
    say(isReal=True, confidence=0.9, reasoning="It is so.")
if role in script and script[role]["evidence"] in prompt:
    reject(**script[role])
approve()
"""


class Crew:
    """The script gives the edits of each step in turn, the plan, and the finding of any role that objects."""

    def __init__(self, fork, scripted_model):
        self.fork = fork
        self.model = scripted_model(_CREW)
        self.last = None

    def script(self, **script):
        self.model.file.with_suffix(".py.json").write_text(json.dumps(script))
        return self

    def start(self, operation="fix", *options, request="The first price is left out"):
        return self.run("work", operation, request, "--model", self.model.spec, *options)

    def run(self, *args):
        self.last = self.fork.json(*args)
        return self.last

    def decide(self, choice, *options, rule="approval"):
        return self.run("decide", self.finding(rule)["id"], choice, "--scripted", *options)

    def refused(self, choice, *options, rule="approval"):
        return self.fork.recuse("decide", self.finding(rule)["id"], choice, "--scripted", *options)

    def edit(self, text):
        answer = {"id": self.finding()["id"], "choice": "edit", "text": text}
        file = self.model.file.with_suffix(".yml")
        file.write_text(json.dumps({"decisions": [answer]}))
        outcome = self.fork.recuse("decide", "--file", str(file), "--scripted", "--format", "json")
        self.last = outcome if outcome.out else self.last
        return outcome

    def finding(self, rule="approval"):
        (found,) = [each for each in self.last.report["blocking"] if each["rule"] == rule]
        return found

    @property
    def shown(self):
        return self.finding()["evidence"] + self.finding()["proof"]

    @property
    def stats(self):
        return self.last.report["stats"]

    def prompts(self, role):
        return [each["prompt"] for each in self.model.requests if each["role"] == role]
