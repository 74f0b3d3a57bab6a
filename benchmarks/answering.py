"""What the benchmarks of models share: borrowed clones, and requests that an agent answers through `handoff`."""

import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from recuse.git.repository import Repository
from recuse.models import handoff


def clone_of(name: str) -> Path:
    """Its git directory, in $CORPUS/owner+name."""
    folder = Path(os.environ["CORPUS"], name.replace("/", "+")).resolve()
    objects = [*folder.glob("objects"), *folder.glob("*/objects")] or sys.exit(f"{folder} holds no clone.")
    return objects[0].parent


def head_of(name: str) -> str:
    with Repository(clone_of(name)) as repo:
        return repo.resolve("HEAD")


def borrow(work: Path, name: str) -> Repository:
    """A bare repository with the clone's objects and none of its refs."""
    folder = work / "repos" / name.replace("/", "+")
    if not folder.exists():
        objects = clone_of(name) / "objects"
        subprocess.run(["git", "init", "-q", "--bare", folder], check=True)
        (folder / "objects/info/alternates").write_text(f"{objects}\n")
    return Repository(folder)


def publish(work: Path, waiting: Path) -> bool:
    """Write each request that waits to WORK/requests/ROLE, and say whether there is any."""
    shutil.rmtree(work / "requests", ignore_errors=True)
    slips = handoff.waiting(waiting)
    for slip in slips:
        (folder := work / "requests" / slip.role).mkdir(parents=True, exist_ok=True)
        (folder / f"{slip.id}.md").write_text(
            f"{slip.text}\nWrite that JSON object to {slip.answer}\n", "utf-8"
        )
    for role, count in Counter(slip.role for slip in slips).items():
        print(f"{count} requests wait in {work / 'requests' / role}")
    return bool(slips)
