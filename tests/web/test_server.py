"""Who may call the server, and what becomes of an answer that it has taken."""

import time

import shop

from recuse.git.repository import Repository
from recuse.runs.store import Store

WHEN = "2020-01-01T00:00:00+00:00"


def test_nothing_is_served_without_the_token_or_to_another_site(fork, serve):
    served = serve(shop.diverge(fork))
    query, port = served.address.query, served.address.port
    assert served.address.hostname == "127.0.0.1"
    page = served.request(f"/?{query}")
    policy = page.getheader("Content-Security-Policy")
    assert (page.status, policy.startswith("default-src 'none'"), "unsafe" in policy) == (200, True, False)
    for target in ("/", "/api/recent", "/nothing"):
        for refused in (
            served.request(target, "{}"),
            served.request(f"{target}?token=%C3%A9", "{}"),
            served.request(f"{target}?{query}", "{}", Host=f"example.test:{port}"),
            served.request(f"{target}?{query}", "{}", Origin=f"http://127.0.0.1:{port + 1}"),
            served.request(f"{target}?{query}", "{}", Origin="null"),
        ):
            assert refused.status == 403
    assert served.request(f"/api/state?{query}", "[").status == 400
    assert served.call("state", run="../../config", since="")[0] == 400
    assert served.call("detail", run=None, finding="nothing") == (
        400,
        {"error": "No finding has the id 'nothing'."},
    )
    taken = fork.recuse("ui", "--no-browser", "--port", str(port))
    assert (taken.status, f"Port {port}" in taken.err) == (2, True)
    assert served.stop() == 130


def test_an_answer_outlives_a_busy_checkout_and_a_killed_server(fork, serve):
    shop.diverge(fork).recuse("merge", "upstream")
    served = serve(fork)
    view = served.call("state", run=None, since="")[1]["view"]
    (item,) = view["items"]
    stroke = {"run": view["run"], "act": "answer", "when": WHEN, "seen": {item["id"]: item["stamp"]}}
    with Repository(fork.root) as repo, Store(repo).lock():
        assert served.call("post", replies=[{"finding": item["id"], "choice": "ours"}], **stroke)[0] == 200
        state = served.call("state", run=None, since="")[1]
        assert (state["doing"], len(state["strokes"]), state["view"]["decisions"]) == ("Working", 1, [])
        served.process.kill()
        served.process.communicate()
    for _ in range(1200):
        if not any((fork.root / ".git/recuse/outbox").iterdir()):
            break
        time.sleep(0.05)
    assert [(each["choice"], each["when"]) for each in fork.json("status").report["decisions"]] == [
        ("ours", WHEN)
    ]
    assert fork.read("shop.py") == shop.TEMPLATE.format(shop.TAX)
