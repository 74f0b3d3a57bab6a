"""Build a small fork, merge upstream into it, and watch Recuse catch what would have been lost."""

import contextlib
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

BASE = {
    "config.py": """\
import json


def parse(text):
    rows = [json.loads(line) for line in text.splitlines()]
    limit = 10
    return rows[:limit]
""",
    "net.py": "def connect(host, port):\n    return f'{host}:{port}'\n",
    "requirements.txt": "click==8.1\nrequests==2.31\n",
}
UPSTREAM = {
    "Keep 20 rows, and skip blank lines": {
        "config.py": BASE["config.py"].replace("= 10", "= 20").replace("splitlines()", "splitlines() if line")
    },
    "Rename connect to dial": {"net.py": BASE["net.py"].replace("connect", "dial")},
    "Update requests": {"requirements.txt": "click==8.1\nrequests==2.32\n"},
}
FORK = {
    "Raise the row limit": {"config.py": BASE["config.py"].replace("= 10", "= 500")},
    "Add single sign-on": {"sso.py": "from net import connect\n\nIDP = connect('idp.example', 443)\n"},
    "Update click": {"requirements.txt": "click==8.2\nrequests==2.31\n"},
}
ENV = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
ENV |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(*args):
    subprocess.run(["git", *args], env=ENV, check=True, capture_output=True)


def commit(commits):
    for message, files in commits.items():
        for name, text in files.items():
            Path(name).write_text(text)
        git("add", "--all")
        git("commit", "--message", message)


def recuse(story, *args, expect):
    print(f"\n# {story}\n$ recuse {shlex.join(args)}", flush=True)
    status = subprocess.run([sys.executable, "-m", "recuse", *args], env=ENV).returncode
    if status != expect:
        sys.exit(f"Expected exit status {expect}, and got {status}.")


def main():
    git("init", "--initial-branch=upstream")
    git("config", "user.name", "Maintainer")
    git("config", "user.email", "maintainer@example.com")
    commit({"Start": BASE})
    git("branch", "main")
    commit(UPSTREAM)
    git("switch", "main")
    commit(FORK)

    recuse(
        "A rule settles one conflict. Another is real, and git would not notice that sso.py breaks.",
        "merge",
        "upstream",
        expect=1,
    )
    git("checkout", "--theirs", "config.py")
    recuse(
        "Someone hurries, and runs `git checkout --theirs config.py`. The loss is caught.", "resume", expect=1
    )
    Path("config.py").write_text(Path("config.py").read_text().replace("= 20", "= 500"))
    recuse(
        "They restore the limit, and take the suggested rename.",
        "decide",
        "suggestion",
        "--rule",
        "rename",
        "--scripted",
        expect=1,
    )
    recuse(
        "Upstream's limit of 20 is now gone. Only a person may say that this is meant.",
        "decide",
        "accept",
        "--rule",
        "lost",
        "--why",
        "The fork needs 500 rows",
        "--scripted",
        expect=0,
    )
    recuse("The merge is committed, with that decision in its message.", "resume", "--commit", expect=0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="recuse-demo-") as folder, contextlib.chdir(folder):
        main()
