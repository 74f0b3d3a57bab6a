"""Time one dry run through the command, the Python API and MCP. Usage: front_ends.py [FILES [ROUNDS]]

The fork is that of speed.py. The API is already imported, and the server already runs. Times are medians.
"""

import asyncio
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from generated import Shape, build
from mcp import Client, StdioServerParameters

import recuse

RECUSE = [sys.executable, "-m", "recuse"]


def by_command(repo):
    words = [*RECUSE, "merge", "upstream", "--dry-run", "--format", "json"]
    start, out = time.perf_counter(), subprocess.run(words, cwd=repo, capture_output=True).stdout
    return time.perf_counter() - start, len(json.loads(out)["blocking"]), len(out)


def by_api(repo):
    start, report = time.perf_counter(), recuse.merge("upstream", dry_run=True, repo=repo)
    return time.perf_counter() - start, len(report.blocking), 0


async def by_mcp(repo):
    async with Client(
        StdioServerParameters(command=RECUSE[0], args=[*RECUSE[1:], "mcp", str(repo)])
    ) as client:
        start = time.perf_counter()
        result = await client.call_tool("merge", {"theirs": "upstream", "dry_run": True})
        seconds = time.perf_counter() - start
    return seconds, result.structured_content["total"]["blocking"], len(result.content[0].text)


def main(files=10_000, rounds=3):
    ways = {"command": by_command, "API": by_api, "MCP": lambda repo: asyncio.run(by_mcp(repo))}
    with tempfile.TemporaryDirectory() as folder:
        build(repo := Path(folder, "fork"), Shape(files, files // 200))
        by_api(repo)
        runs = [{name: way(repo) for name, way in ways.items()} for _ in range(rounds)]
    for name in ways:
        seconds, blocking, size = (
            statistics.median(values) for values in zip(*(run[name] for run in runs), strict=True)
        )
        print(f"{name:<8}{seconds:7.2f} s{blocking:6} blocking{size:10,} bytes")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
