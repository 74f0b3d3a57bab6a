"""Who may call the server, and what becomes of an answer that it has taken."""

import socket
import subprocess
import time

import psutil
from support import model_conflicts
from support.repositories import RECUSE

from recuse.git.repository import Repository
from recuse.runs.store import Store

WHEN = "2020-01-01T00:00:00+00:00"


def test_nothing_is_served_without_the_token_or_to_another_site(fork, serve):
    served = serve(model_conflicts.diverge(fork))
    query, port = served.address.query, served.address.port
    assert served.address.hostname == "127.0.0.1"
    page = served.request(f"/?{query}")
    policy = page.getheader("Content-Security-Policy")
    assert (page.status, policy.startswith("default-src 'none'"), "unsafe" in policy) == (200, True, False)
    for target in ("/", "/api/recent", "/nothing"):
        for refused in (
            served.request(target),
            served.request(target, "{}"),
            served.request(f"{target}?{query[:-1]}"),
            served.request(f"{target}?token=%C3%A9", "{}"),
            served.request(f"{target}?{query}", "{}", Host=f"example.test:{port}"),
            served.request(f"{target}?{query}", "{}", Origin=f"http://127.0.0.1:{port + 1}"),
            served.request(f"{target}?{query}", "{}", Origin="null"),
        ):
            assert refused.status == 403
    assert served.request(f"/api/state?{query}", "[").status == 400
    assert served.call("state", run="../../config", since="")[0] == 400
    assert served.call("detail", run=None, finding="nothing", both=False) == (
        400,
        {"error": "No finding has the id 'nothing'."},
    )
    taken = fork.recuse("ui", "--no-browser", "--port", str(port))
    assert (taken.status, f"Port {port}" in taken.err) == (2, True)


def test_ctrl_c_leaves_no_process_and_no_traceback_whatever_a_client_does(fork, serve, capfd):
    served = serve(model_conflicts.diverge(fork))  # with no run stored
    address = served.address
    half = (
        f"POST /api/state?{address.query} HTTP/1.1\r\nHost: {address.netloc}\r\nContent-Length: 9\r\n\r\n{{"
    )
    with socket.create_connection((address.hostname, address.port)) as broken_off:
        broken_off.sendall(half.encode())
    with socket.create_connection((address.hostname, address.port)) as stalled:
        stalled.sendall(half.encode())
        assert served.call("post", run="", act="resume", when=WHEN, replies=[], seen={})[0] == 200
        children = psutil.Process(served.process.pid).children(recursive=True)
        assert (bool(children), served.stop()) == (True, 130)
    assert [child for child in children if child.is_running()] == []
    assert "Traceback" not in capfd.readouterr().err


def test_a_command_waits_while_answers_are_being_recorded(fork):
    model_conflicts.diverge(fork).recuse("merge", "upstream")
    command = [*RECUSE, "decide", "ours", "--glob", "*", "--scripted"]
    with Repository(fork.root) as repo, Store(repo).journal_lock(), Store(repo).lock():
        process = subprocess.Popen(command, cwd=fork.root, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        assert process.stderr.readline().startswith(b"Waiting until the answers")
    process.communicate()
    assert (process.returncode, fork.read("shop.py")) == (
        0,
        model_conflicts.TEMPLATE.format(model_conflicts.TAX),
    )


def test_an_answer_outlives_a_busy_checkout_and_a_killed_server(fork, serve):
    model_conflicts.diverge(fork).recuse("merge", "upstream")
    served = serve(fork)
    view = served.call("state", run=None, since="")[1]["view"]
    (item,) = view["items"]
    action = {"run": view["run"], "act": "answer", "when": WHEN, "seen": {item["id"]: item["stamp"]}}
    with Repository(fork.root) as repo, Store(repo).lock():
        assert served.call("post", replies=[{"finding": item["id"], "choice": "ours"}], **action)[0] == 200
        state = served.call("state", run=None, since="")[1]
        assert (state["doing"], len(state["actions"]), state["view"]["decisions"]) == ("Working", 1, [])
        served.process.kill()
        served.process.communicate()
    for _ in range(1200):
        if not any((fork.root / ".git/recuse/outbox").iterdir()):
            break
        time.sleep(0.05)
    assert [(each["choice"], each["when"]) for each in fork.json("status").report["decisions"]] == [
        ("ours", WHEN)
    ]
    assert fork.read("shop.py") == model_conflicts.TEMPLATE.format(model_conflicts.TAX)
