"""Kill each command at every one of its steps, and check that nothing is lost.

Usage: kills.py [SCENARIO ...] [--disk DIR] [--every N]

With --disk, the repository is put in DIR, and that file system is filled at each step instead. Give it a small one
of its own: `mount -t tmpfs -o size=2m tmpfs DIR`. After one step the user goes on, and after the next they give up.
"""

import argparse
import os
import shlex
import sys
import tempfile
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.fault_injection import KILL, SCENARIOS, Trial

_MOST_ROOM = 64 * 2**20


def failures(name: str, disk: Path | None, every: int, swap: bool) -> int:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory(dir=disk) as place:
        trial = Trial(SCENARIOS[name], Path(folder), Path(place))
        filler = Path(place, "filler")
        mishap = f"cat /dev/zero > {shlex.quote(str(filler))}" if disk else KILL
        struck = failed = 0
        for number, step in enumerate(trial.steps[::every], swap):
            status = trial.strike(step, mishap)
            struck += filler.exists() if disk else status == -9
            filler.unlink(missing_ok=True)
            check = trial.check_giving_up if number % 2 else trial.check_going_on
            try:
                check()
            except AssertionError as error:
                failed += 1
                line = traceback.extract_tb(error.__traceback__)[-1].line
                print(f"  FAILED at {step}, {check.__name__}: {line} {error}")
        print(
            f"{name}: struck {struck} times, {failed} failed, {trial.locks_named} locks of git's were named"
        )
    return failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS), help=", ".join(SCENARIOS))
    parser.add_argument("--disk", type=Path)
    parser.add_argument("--every", type=int, default=1, help="Take only every Nth step.")
    parser.add_argument("--swap", action="store_true", help="Give up first, and go on second.")
    options = parser.parse_args()
    if options.disk and (room := os.statvfs(options.disk)).f_blocks * room.f_frsize > _MOST_ROOM:
        parser.error(f"{options.disk} is on a large file system, which this would fill.")
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1", RECUSE_MODEL="none")
    for role in ("AUTHOR", "COMMITTER"):
        os.environ.update({f"GIT_{role}_NAME": "Tester", f"GIT_{role}_EMAIL": "tester@example.com"})
    sys.exit(any([failures(name, options.disk, options.every, options.swap) for name in options.scenarios]))  # noqa: C419


if __name__ == "__main__":
    main()
