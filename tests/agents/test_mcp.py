"""`recuse mcp`, through the official client over real standard input and output."""

import json
import os
import sys
from contextlib import asynccontextmanager

import anyio
import psutil
import pytest
from mcp import Client, MCPError, StdioServerParameters
from support.api_cases import BUGGY, CONFLICT, GATED, reply
from support.work_project import MEND, PROJECT, REGRESSION

import recuse
from recuse.gates.permit import Permit
from recuse.git.repository import Repository

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


class Agent:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def text(self, tool, is_error=False, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error == is_error, result.content
        return "\n".join(part.text for part in result.content)

    async def answer_all(self, result, reply=reply):
        while result["state"] == "waiting":
            assert result["verdict"] != "APPROVE"
            for request in (await self.call("requests"))["requests"]:
                assert "this schema" in await self.text("request", id=request["id"])
                await self.text("answer", is_error=True, id=request["id"], answer={})
                await self.call("answer", id=request["id"], answer=reply(request["role"]))
            result = await self.call("resume")
        return result


@asynccontextmanager
async def serving(fork, **options):
    command = {"command": sys.executable, "args": ["-P", "-m", "recuse", "mcp"]}
    with anyio.fail_after(300):
        async with Client(
            StdioServerParameters(**command, cwd=fork.root, env=dict(os.environ)), **options
        ) as client:
            yield Agent(client)


async def test_a_whole_review_and_a_whole_sweep_through_handoff(fork):
    fork.commit({"README": ""})
    fork.write(BUGGY)
    async with serving(fork) as agent:
        for tool, arguments in (("review", {}), ("sweep", {"question": "Bugs", "paths": ["app.py"]})):
            result = await agent.answer_all(await agent.call(tool, model="handoff", **arguments))
            assert (result["state"], result["incomplete"]) == ("blocked", False)
            (finding,) = result["blocking"]
            assert (finding["file"], finding["line"], finding["status"]) == ("app.py", 2, "confirmed")
        assert result["stats"]["converged"] is True


@pytest.mark.slow
async def test_work_waits_for_the_person_at_both_gates(fork):
    head = fork.commit(PROJECT)
    steps = iter([[REGRESSION], [MEND], []])

    def crew(role):
        if role == "planner":
            return {"summary": "Count every price.", "tasks": [{"title": "Mend", "files": ["cart.py"]}]}
        return (
            {"summary": "", "edits": next(steps)}
            if role == "executor"
            else {"verdict": "APPROVE", "findings": []}
        )

    async with serving(fork) as agent:
        result = await agent.call("work", operation="fix", request="A price is left out", model="handoff")
        for number in (1, 2):
            await agent.answer_all(result, crew)
            (gate,) = (await agent.call("resume"))["blocking"]
            assert f"Gate {number}" in gate["text"] and fork.git("rev-parse", "HEAD") == head
            recuse.decide(gate["id"], "approve", repo=fork.root)
            result = await agent.call("status")
    assert (result["state"], fork.git("rev-parse", "HEAD~")) == ("passed", head)
    assert "sum(prices)" in fork.read("cart.py")


@pytest.mark.slow
async def test_a_merge_is_paged_mended_committed_and_audited(fork):
    names = [f"file{number}.txt" for number in range(25)]
    sides = [dict.fromkeys(names, f"{word * 100}\n" * 60) for word in ("base", "ours", "theirs")]
    fork.diverge(*sides)
    fork.write({"pickle.py": "raise SystemExit('A module of the repository was imported.')"})
    steps = []

    async def note(progress, total, message):
        steps.append(message)

    async with serving(fork, mode="legacy") as agent:
        await agent.client.call_tool("merge", {"theirs": "upstream", "dry_run": True}, progress_callback=note)
        assert "Merging trees" in steps and fork.unmerged() == []
        page = result = await agent.call("merge", theirs="upstream")
        assert result["state"] == "blocked" and len(json.dumps(result)) < 25_000
        found = list(page["blocking"])
        while page["next_offset"]:
            page = await agent.call("findings", report=result["report"], offset=page["next_offset"])
            found += page["blocking"]
        assert sorted(each["file"] for each in found) == sorted(names) == fork.unmerged()
        assert len(await agent.text("finding", report=result["report"], id=found[0]["id"])) > 10_000
        fork.write({name: sides[1][name] + sides[2][name] for name in names})
        assert (await agent.call("resume", commit=True))["state"] == "passed"
        assert (await agent.call("audit"))["verdict"] == "APPROVE"
        assert (await agent.call("replay"))["title"] == "Replay of 1 merge"
        assert "Undid" in (await agent.call("undo"))["title"]


async def test_an_agent_can_neither_decide_nor_trust_nor_name_a_program(fork, scripted_model):
    fork.diverge(*CONFLICT)
    before, program = fork.state(), scripted_model("resolve('limit = 2')")
    async with serving(fork) as agent:
        tools = {tool.name: tool.input_schema for tool in (await agent.client.list_tools()).tools}
        assert (
            tools.keys() >= {"merge", "audit", "replay", "review", "sweep", "work"} and "decide" not in tools
        )
        arguments = {name for schema in tools.values() for name in schema["properties"]}
        assert not arguments & {"choice", "trust_commands", "trust_waivers", "base", "config", "repo", "test"}
        for extra in (
            {"model": program.spec},
            {"model": ["handoff"]},
            {"trust_commands": True},
            {"gate": "touch ran"},
            {"dryrun": True},
        ):
            assert next(iter(extra)) in await agent.text("merge", is_error=True, theirs="upstream", **extra)
        assert "names no commit" in await agent.text("merge", is_error=True, theirs="--help")
        assert "No report" in await agent.text("findings", is_error=True, report=9, offset=0)
        assert "No waiting" in await agent.text("request", is_error=True, id="../x")
    assert (fork.state(), program.calls) == (before, 0)


async def test_a_gate_needs_the_person_and_never_touches_the_protocol(fork):
    fork.diverge(*GATED)
    async with serving(fork) as agent:
        failure = json.loads(await agent.text("merge", is_error=True, theirs="upstream"))
        assert (failure["state"], failure["verdict"]) == ("failed", "CHANGES_REQUESTED")
        assert "nobody has confirmed" in failure["failed"][0]
        with Repository(fork.root) as repo:
            Permit(ask=lambda command: True).require("echo noise && cat", repo)
        assert (await agent.call("resume"))["state"] == "passed"


@pytest.fixture
def slow_model(scripted_model, tmp_path, monkeypatch):
    """Make it the user's model. Calling this waits for its next process."""
    started = tmp_path / "started"
    slow = scripted_model("os.makedirs(f'{sys.argv[1]}/{os.getpid()}'); time.sleep(400)", str(started))
    monkeypatch.setenv("RECUSE_MODEL", slow.spec)

    async def process():
        while not (folder := next(started.glob("*"), None)):
            await anyio.sleep(0.05)
        folder.rmdir()
        return psutil.Process(int(folder.name))

    return process


async def test_cancelling_ends_the_model_and_a_killed_worker_is_a_failure(fork, slow_model):
    fork.diverge(*CONFLICT)

    async def crash():
        assert "crashed or was killed" in await agent.text("resume", is_error=True)

    async with serving(fork) as agent:
        async with anyio.create_task_group() as group:
            group.start_soon(agent.client.call_tool, "merge", {"theirs": "upstream"})
            process = await slow_model()
            worker = process.parent()
            group.cancel_scope.cancel()
        while process.is_running() or worker.is_running():
            await anyio.sleep(0.05)
        async with anyio.create_task_group() as group:
            group.start_soon(crash)
            process = await slow_model()
            process.parent().kill()
            process.kill()
        assert (await agent.call("resume", model="none"))["state"] == "blocked"


async def test_ending_the_server_ends_the_model(fork, slow_model):
    fork.diverge(*CONFLICT)

    async def merge():
        with pytest.raises(MCPError):
            await agent.call("merge", theirs="upstream")

    async with serving(fork) as agent, anyio.create_task_group() as group:
        group.start_soon(merge)
        process = await slow_model()
        process.parent().parent().terminate()
        while process.is_running():
            await anyio.sleep(0.05)
    assert fork.unmerged() == []


async def test_an_agent_is_shown_no_code_of_a_secret_file(fork):
    fork.diverge(*({".env": f"PASS=hunter{n}\n"} for n in range(3)))
    async with serving(fork) as agent:
        result = await agent.call("merge", theirs="upstream", dry_run=True)
        whole = await agent.text("finding", report=result["report"], id=result["blocking"][0]["id"])
    assert (".env" in whole, "hunter" in whole + json.dumps(result)) == (True, False)


async def test_an_agent_syncs_and_lists_patches(fork):
    fork.diverge({"a.txt": "x\n"}, {"own.txt": "y\n"}, {"a.txt": "z\n"})
    async with serving(fork) as agent:
        assert (await agent.call("sync", upstream="upstream", branch="next"))["state"] == "passed"
        (patch,) = (await agent.call("patches"))["patches"]
    assert (fork.blob("next", "a.txt"), patch["status"], patch["files"]) == ("z\n", "carried", ["own.txt"])


async def test_an_agent_looks_things_up_under_the_options_of_the_command(fork):
    fork.diverge(*CONFLICT)
    async with serving(fork) as agent:
        options = {"model": "handoff", "judge": "handoff", "allow_same_vendor": True, "budget": {"calls": 9}}
        assert (await agent.call("merge", theirs="upstream", **options))["state"] == "waiting"
        (request,) = (await agent.call("requests", role="executor"))["requests"]
        assert request["about"].split(":")[0] in await agent.text("look", id=request["id"], pattern="limit")
        assert "judge" in await agent.text("resume", is_error=True, judge="command:touch ran")
