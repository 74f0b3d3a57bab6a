"""Models for tests: real programs that follow a script, and log what they were asked."""

import json
import shlex
import sys
from pathlib import Path
from textwrap import dedent

_PRELUDE = """
import json, os, re, sys, time
request = json.load(sys.stdin)
prompt = request["prompt"]
with open(sys.argv[0] + ".log", "a") as log:
    log.write(json.dumps(request) + "\\n")
calls = len(open(sys.argv[0] + ".log").readlines())

def part(label):
    found = re.search(rf"^\\[BEGIN {label} (\\w+)\\]\\n(.*?)^\\[END {label} \\1\\]$", prompt, re.M | re.S)
    return found[2] if found else ""

def say(**answer):
    print(json.dumps(answer))
    sys.exit()

def resolve(text, **more):
    say(resolution=text, reason="My own reasoning.", **more)

def approve(**more):
    say(verdict="APPROVE", findings=[], **more)

def reject(title="The fork's feature is weakened.", **more):
    point = dict(title=title, severity="HIGH", file="", line=None, evidence="x", proof="y", fix=None)
    say(verdict="CHANGES_REQUESTED", findings=[point | more])

if "directive" in request["schema"]["properties"] and "META" in sys.argv:
    say(reason="They talk past each other.", directive="Look at the caller.")
"""


class ScriptedModel:
    def __init__(self, folder: Path, name: str, script: str, *arguments: str):
        self.file = folder / f"{name}.py"
        self.file.write_text(_PRELUDE + dedent(script))
        self.spec = "command:" + shlex.join([sys.executable, "-I", "-S", str(self.file), *arguments])

    @property
    def requests(self):
        log = Path(f"{self.file}.log")
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    @property
    def prompts(self):
        return [request["prompt"] for request in self.requests]

    @property
    def calls(self):
        return len(self.requests)
