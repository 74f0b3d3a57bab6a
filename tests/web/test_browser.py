"""The page, in real Chromium."""

import os
import re
import tomllib
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import model_conflicts
from support.browsing import go_to, limits, press, record, recorded
from support.page_layout import assert_presentable
from support.scripted_reviewers import ReviewModels
from support.work_project import FIX, PROJECT, Crew

from recuse.git.repository import Repository
from recuse.models.settings import settings_file
from recuse.runs.answer_journal import Journal, JournalEntry
from recuse.runs.store import Store

NASTY = "</script><img src=x onerror=alert(1)>"
ODD_NAME = "__proto__/<img src=x onerror=alert(1)> \"'`&\n\u202e.txt"


def decisions(fork):
    return [
        (each["file"], each["choice"], each["source"]) for each in fork.json("status").report["decisions"]
    ]


def test_a_merge_from_its_first_conflict_to_its_commit(fork, serve, page):
    base = {
        "shop.py": model_conflicts.TEMPLATE.format(""),
        ODD_NAME: "one\n",
        "old.txt": "old\n",
        "net.py": "def connect(): ...\n",
    }
    ours = {
        "shop.py": model_conflicts.TEMPLATE.format(model_conflicts.TAX),
        ODD_NAME: f"{NASTY} ours\n",
        "old.txt": "mended\n",
    }
    theirs = {
        "shop.py": model_conflicts.TEMPLATE.format(model_conflicts.DISCOUNT),
        ODD_NAME: b"theirs \xff\x1b[2J\n",
        "old.txt": None,
    }
    fork.start(base).commit(theirs | {"net.py": "def dial(): ...\n"}, NASTY)
    fork.commit(ours | {"sso.py": "from net import connect\n\nconnect()\n"}, "Fork work", on="main")
    fork.recuse("merge", "upstream")
    page.goto(serve(fork).url)
    expect(page.locator(".choice[aria-pressed=true]")).to_have_count(0)

    go_to(page, "<img")
    expect(page.locator(".finding h2")).to_contain_text("alert(1)> \"'`&\\n\\u202e.txt")
    expect(page.locator(".pane.ours .row.ours")).to_have_text(f"{NASTY} ours")
    expect(page.locator(".pane.theirs")).to_contain_text(f"{NASTY}onetheirs \\udcff\\x1b[2J")
    press(page, "Enter", "t")  # with nothing chosen, Enter does nothing
    expect(page.locator(".struck")).to_have_text(f"{NASTY} ours")
    expect(page.locator(".outcome")).to_contain_text("Drops 1 edit of ours", ignore_case=True)
    assert_presentable(page)
    press(page, "Enter")

    go_to(page, "shop.py")
    press(page, "o", "e")
    expect(page.get_by_label("Your text")).to_have_value(model_conflicts.TAX)
    page.get_by_label("Your text").fill("    amount *= (order.tax_rate\n")
    expect(page.locator(".outcome")).to_contain_text("syntax error")
    expect(page.locator(".struck").last).to_contain_text("order.discount")
    expect(page.get_by_label("Your text")).to_be_in_viewport()
    assert_presentable(page)
    page.get_by_label("Your text").fill(model_conflicts.DISCOUNT + model_conflicts.TAX)
    expect(page.locator(".outcome")).to_contain_text("No edit is lost")
    press(page, "Control+Enter")

    go_to(page, "old.txt")
    expect(page.locator(".pane.theirs")).to_contain_text("No such file")
    record(page, "t")

    go_to(page, "sso.py")
    expect(page.locator(".pane.place .focus")).to_contain_text("connect")
    record(page, "p")
    page.get_by_label("Filter").fill("")
    page.get_by_role("button", name="Commit the merge").click()
    expect(page.locator(".viewer")).to_contain_text("The merge is committed")
    press(page, "1")
    expect(page.locator(".map .squares > *")).to_have_count(5)
    assert_presentable(page)

    assert fork.git("log", "-1", "--format=%P").count(" ") == 1
    assert fork.read("shop.py") == model_conflicts.TEMPLATE.format(
        model_conflicts.DISCOUNT + model_conflicts.TAX
    )
    assert (fork.root / ODD_NAME).read_bytes() == theirs[ODD_NAME]
    assert (fork.blob("HEAD", "old.txt"), fork.read("sso.py")) == (None, "from net import dial\n\ndial()\n")
    assert (fork.git("status", "--porcelain"), fork.audit().status, page.locator("img").count()) == ("", 0, 0)


def test_the_members_of_a_cause_are_decided_together_and_taken_back(fork, serve, page):
    fork.diverge(
        *({"a.py": limits(n), "b.py": limits(n, 1), "c.py": limits(n, 1)} for n in ("LOW", "OURS", "HIGH"))
    )
    fork.recuse("merge", "upstream")
    before = fork.state()
    page.goto(serve(fork).url)
    expect(page.locator(".members h3").first).to_contain_text("3 findings with this cause")
    page.locator(".member", has_text="c.py").get_by_role("checkbox").uncheck()
    press(page, "o")
    expect(page.locator(".made")).to_have_text("drops 3 edits of theirs")
    assert_presentable(page)
    press(page, "Enter")
    expect(page.locator(".finding h2")).to_contain_text("c.py")
    recorded(page)
    assert decisions(fork) == [("a.py", "ours", "BATCH_HUMAN"), ("b.py", "ours", "BATCH_HUMAN")]
    assert (fork.read("a.py"), fork.unmerged()) == (limits("OURS"), ["c.py"])
    press(page, "u")
    expect(page.locator(".rows a.cause")).to_have_count(1)
    recorded(page)
    assert (fork.state(), decisions(fork)) == (before, [])


def test_the_command_line_and_the_page_see_each_other_and_the_older_loses(fork, serve, page):
    fork.diverge(*({"a.py": limits(n, 1), "b.py": limits(n, 1)} for n in ("LOW", "OURS", "HIGH")))
    fork.recuse("merge", "upstream")
    page.goto(serve(fork).url)
    expect(page.locator(".finding h2")).to_contain_text("a.py")
    page.route("**/api/state*", lambda route: route.abort())
    expect(page.get_by_role("alert")).to_contain_text("Recuse has stopped")
    fork.recuse("decide", "ours", "--glob", "a.py", "--scripted")
    with page.expect_response("**/api/post*"):
        record(page, "t")
    page.unroute("**/api/state*")
    expect(page.get_by_role("alert")).to_contain_text("Tester <tester@example.com> has chosen ours")
    assert (fork.read("a.py"), decisions(fork)) == (limits("OURS", 1), [("a.py", "ours", "BATCH_HUMAN")])
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_role("alert")).to_have_count(0)
    fork.recuse("decide", "theirs", "--glob", "b.py", "--scripted")
    expect(page.locator(".viewer")).to_contain_text("Nothing blocks")


def test_a_gate_runs_only_once_it_is_allowed(fork, serve, page):
    gate = {"recuse.toml": '[[gate]]\nname = "smoke"\nrun = "git --version"\n'}
    fork.diverge({"a.py": limits("LOW", 1)} | gate, {"a.py": limits("OURS", 1)}, {"a.py": limits("HIGH", 1)})
    fork.recuse("merge", "upstream")
    page.goto(serve(fork).url)
    page.wait_for_selector(".choices")
    record(page, "o")
    expect(page.get_by_role("alert")).to_contain_text("git --version")
    assert fork.json("status").status == 3
    page.get_by_role("button", name="Allow in this clone").click()
    expect(page.locator(".viewer")).to_contain_text("Nothing blocks")
    assert fork.json("status").report["stats"]["gates"] == {"smoke": "passed"}


def test_the_html_format_is_the_same_view_with_nothing_to_decide(fork, scripted_model, page, tmp_path):
    model_conflicts.diverge(fork, ("", f"    note = {NASTY!r}\n", model_conflicts.DISCOUNT))
    judge = scripted_model(f"reject({NASTY!r})")
    model_conflicts.merge(fork, scripted_model(model_conflicts.KEEP_BOTH), judge)
    file = tmp_path / "report.html"
    file.write_text(fork.recuse("status", "--format", "html").out, "utf-8")
    assert NASTY not in file.read_text("utf-8")
    page.goto(file.as_uri())
    expect(page.locator(".pane.ours")).to_contain_text(NASTY)
    expect(page.locator(".pane.ours .context").last).to_have_text("def count(order):")
    expect(page.locator(".pane.result .row.theirs")).to_contain_text("order.discount")
    expect(page.locator(".turn", has_text="Judge").first).to_contain_text(NASTY)
    expect(page.locator(".choices, img")).to_have_count(0)
    press(page, "1")
    expect(page.locator(".card", has_text="Cost by role")).to_contain_text("Executor")


def test_the_wizard(fork, scripted_model, serve, page, monkeypatch):
    fork.diverge({"go.mod": "module x\n", "gone.txt": "x\n"}, {"gone.txt": None}, {"new.txt": "y\n"})
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-first-secret")
    monkeypatch.setenv("WORK_OPENAI_KEY", "sk-second-secret")
    page.goto(serve(fork).url + "#setup")
    expect(page.get_by_label("Upstream's branch")).to_have_value("upstream")
    expect(page.get_by_label("No models")).to_be_checked()
    page.get_by_label("An executor and a judge").check()
    expect(page.locator(".sent")).to_contain_text("OpenAI's API, with the key in $WORK_OPENAI_KEY")
    assert "-secret" not in page.content()

    page.get_by_label("Judge's key variable").fill("sk-second-secret")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("not the name of a variable")
    assert not settings_file().exists()

    executor, judge = scripted_model("resolve('apple')"), scripted_model("approve()")
    page.get_by_label("Judge's key variable").fill("")
    page.get_by_label("Executor", exact=True).fill(executor.spec)
    page.get_by_label("Judge", exact=True).fill(judge.spec)
    page.get_by_role("button", name="Test these models").click()
    expect(page.locator(".tried .tag")).to_have_text(["ok", "ok", "ok"])
    assert_presentable(page)
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".done")).to_contain_text("Recuse is set up")

    project, own = tomllib.loads(fork.read("recuse.toml")), tomllib.loads(settings_file().read_text())
    assert (project["fork"]["removed"], project["gate"]) == (
        ["/gone.txt"],
        [{"name": "go", "run": "go test ./..."}],
    )
    assert (own["executor"], own["judge"]) == ({"model": executor.spec}, {"model": judge.spec})
    assert Path(os.environ["HOME"]) in settings_file().parents


def test_a_sweep_shows_its_curve_and_a_finding_is_dismissed_in_its_code(fork, scripted_model, serve, page):
    fork.commit({"db.py": "import os\n\n\ndef find(name):\n    return run('select ' + name)  # BUG\n"})
    models = ReviewModels(
        scripted_model, "report(*(each | dict(replacement='    return ask(name)') for each in marked()))"
    )
    fork.recuse("sweep", NASTY, *models.options)
    page.goto(serve(fork).url)
    expect(page.locator(".place .focus")).to_contain_text("select")
    expect(page.locator(".place .context").first).to_have_text("import os")
    expect(page.locator(".result .row.new")).to_have_text("return ask(name)")
    expect(page.locator(".claim")).to_contain_text("I traced it.")
    assert_presentable(page)
    expect(page.locator("[data-choice=accept]")).to_contain_text("Dismiss")
    press(page, "a", "Enter")  # a reason is needed
    page.keyboard.type("It is a constant\n")
    expect(page.locator(".viewer")).to_contain_text("Nothing blocks")
    assert fork.json("status").report["decisions"][0]["why"] == "It is a constant"
    press(page, "u")
    expect(page.locator(".finding .tags")).to_contain_text("confirmed")
    recorded(page)
    assert fork.json("status").report["blocking"][0]["status"] == "confirmed"
    press(page, "1")
    expect(page.locator(".curve b")).to_have_text(["1", "0", "0"])


@pytest.mark.slow
def test_work_goes_through_both_gates(fork, scripted_model, serve, page):
    fork.commit(PROJECT, "Start")
    Crew(fork, scripted_model).script(**FIX).start()
    page.goto(serve(fork).url)
    expect(page.locator(".finding h2")).to_contain_text("Gate 1")
    record(page, "a")
    expect(page.locator(".finding h2")).to_contain_text("Gate 2")
    expect(page.locator(".evidence .row.gone")).to_have_text("return sum(prices[1:])")
    assert_presentable(page)
    press(page, "e")
    page.get_by_label("Your text").fill("Count the first price")
    expect(page.get_by_role("button", name="Record")).to_be_enabled()
    press(page, "Control+Enter")
    expect(page.locator(".about")).to_contain_text("Count the first price")
    refused = JournalEntry(id="1", run=fork.json("status").report["run"], error="It was refused.")
    Journal(Repository(fork.root)).add(refused)
    expect(page.get_by_role("alert")).to_contain_text("Not recorded")
    record(page, "a")
    expect(page.locator(".viewer")).to_contain_text("Committed as")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert fork.git("log", "-1", "--format=%s") == "Count the first price"


@pytest.mark.slow
def test_a_draft_does_not_overwrite_a_later_hand_edit(fork, serve, page):
    caller = "from net import connect\n\nTRIES = 1\n"
    fork.diverge({"net.py": "def connect(): ...\n"}, {"sso.py": caller}, {"net.py": "X = 1\n"})
    fork.recuse("merge", "upstream")
    page.goto(serve(fork).url)
    page.wait_for_selector(".choices")
    press(page, "e")
    page.get_by_label("Your text").fill(caller.replace("connect", "X"))
    fork.write({"sso.py": (by_hand := caller.replace("1", "5"))})
    fork.recuse("resume")
    expect(page.locator(".pane.place")).to_contain_text("TRIES = 5")
    expect(page.get_by_label("Your text")).to_be_focused()
    expect(page.get_by_label("Your text")).to_have_value(by_hand)
    expect(page.get_by_label("Your earlier draft")).to_have_value(caller.replace("connect", "X"))
    expect(page.get_by_role("button", name="Record")).to_be_disabled()
    assert_presentable(page)
    page.get_by_label("Your text").fill(by_hand.replace("connect", "X"))
    page.get_by_role("button", name="Record").click()
    recorded(page)
    assert fork.read("sso.py") == "from net import X\n\nTRIES = 5\n"


@pytest.mark.parametrize("is_in_page", [True, False])
def test_a_preview_follows_the_other_decisions(fork, serve, page, is_in_page):
    def text(first, second):
        return f"{first}\n" + "".join(f"import pad{n}\n" for n in range(6)) + f"{second}\n"

    versions = ("import a", "import b"), ("import x", "import q"), ("import p", "import x")
    fork.diverge(*({"a.py": text(*each)} for each in versions))
    first, second = sorted(fork.json("merge", "upstream").report["blocking"], key=lambda each: each["line"])
    page.goto(f"{serve(fork).url}#queue/{second['id']}")
    ours = page.locator("[data-choice=ours] .summary")
    expect(ours).to_have_text("drops nothing")
    if is_in_page:
        with Store(Repository(fork.root)).lock():  # so the answer waits, and is not yet recorded
            press(page, "k")
            expect(page.locator(".finding")).to_have_attribute("data-id", first["id"])
            record(page, "t")
            expect(page.locator(".finding")).to_have_attribute("data-id", second["id"])
            expect(ours).to_have_text("drops 1 edit of theirs")
    else:
        fork.recuse("decide", first["id"], "theirs", "--scripted")
        expect(ours).to_have_text("drops 1 edit of theirs")


@pytest.mark.slow
def test_an_edit_keeps_a_latin_1_file_as_it_is(fork, serve, page):
    fork.diverge(*({"m.txt": b"\xe0\n\n\nname = Jos\xe9 %d\n" % n} for n in range(3)))
    fork.recuse("merge", "upstream")
    page.goto(serve(fork).url)
    page.wait_for_selector(".choices")
    press(page, "o", "e")
    page.keyboard.insert_text("€")
    expect(page.locator(".outcome")).to_contain_text("cannot be written in m.txt: its encoding is Latin-1")
    expect(page.get_by_role("button", name="Record")).to_be_disabled()
    press(page, "Backspace")
    page.keyboard.insert_text("ü")
    page.get_by_role("button", name="Record").click()
    expect(page.locator(".viewer")).to_contain_text("Nothing blocks")  # what it drops was in view
    assert (fork.root / "m.txt").read_bytes() == b"\xe0\n\n\n\xfcname = Jos\xe9 1\n"


def test_a_file_that_each_side_renamed_is_one_question(fork, serve, page):
    fork.diverge({"a.py": limits(1)}, *({"a.py": None, name: limits(1)} for name in ("o.py", "t.py")))
    fork.recuse("merge", "upstream")
    page.goto(serve(fork).url)
    expect(page.locator(".rows a")).to_have_count(1)
    expect(page.locator(".pane.theirs")).to_contain_text("def part0")
    record(page, "t")
    expect(page.locator(".viewer")).to_contain_text("Nothing blocks")
    assert (fork.git("ls-files"), fork.read("t.py")) == ("t.py", limits(1))


def test_both_sides_are_kept_and_an_edit_is_ported(fork, serve, page):
    names = ("a.py", "b.py")
    fork.diverge(*(dict.fromkeys(names, f"start()\n{more}") for more in ("", "ours()\n", "theirs()\n")))
    fork.recuse("merge", "upstream")
    page.goto(serve(fork).url)
    go_to(page, "a.py")
    page.get_by_role("button", name="Theirs first").click()
    expect(page.locator(".pane.result")).to_contain_text(re.compile(r"theirs\(\).*ours\(\)", re.S))
    assert_presentable(page)
    press(page, "e")
    expect(page.get_by_label("Your text")).to_have_value("theirs()\nours()\n")
    press(page, "Escape")
    record(page, "f")
    go_to(page, "b.py")
    record(page, "m")
    expect(page.locator(".finding")).to_contain_text("You chose to port it")
    recorded(page)
    assert [fork.read(name) for name in names] == ["start()\ntheirs()\nours()\n", "start()\ntheirs()\n"]
    assert fork.unmerged() == ["b.py"]


def test_a_batch_of_proposals_leaves_out_those_that_drop_an_edit(fork, serve, page):
    code = "def pay(user):\n" + "".join(f"    step_{n}(user)\n" for n in range(4))
    ours = {"moved.py": code.replace("    step_2", "    verify(user)\n    step_2"), "gone.py": "x = 2\n"}
    theirs = {"moved.py": None, "gone.py": None, "new.py": code.replace("user", "buyer")}
    fork.diverge({"moved.py": code, "gone.py": "x = 1\n"}, ours, theirs).recuse("merge", "upstream")
    page.goto(serve(fork).url)
    expect(page.locator(".choices")).to_contain_text("2 alike")
    press(page, "b")
    expect(page.locator(".member")).to_have_count(2)
    press(page, "p")
    expect(page.locator(".made")).to_contain_text("1 left out")
    page.get_by_role("button", name="Record 1").click()
    expect(page.locator(".rows a")).to_have_count(1)
    recorded(page)
    assert fork.unmerged() == ["gone.py"]


def test_a_finding_of_an_audit_is_accepted_and_taken_back(fork, serve, page):
    fork.diverge(
        {"m.py": limits(1)}, {"other": "1\n"}, {"m.py": limits(2, 1) + limits(1)[len(limits(1, 1)) :]}
    )
    fork.merge_by_hand({"m.py": limits(1)}).commit({"m.py": None})
    assert fork.audit("HEAD^").status == 1
    page.goto(serve(fork).url)
    expect(page.locator(".finding")).to_contain_text("limit = 2")
    assert_presentable(page)
    press(page, "a", "Enter")  # a reason is needed
    page.keyboard.type("The fork needs 1\n")
    expect(page.locator(".viewer")).to_contain_text("Nothing blocks")
    recorded(page)
    assert "accept in m.py: The fork needs 1" in fork.git("notes", "--ref=recuse", "show", "HEAD^")
    press(page, "u")
    expect(page.locator(".finding h2")).to_be_visible()
    recorded(page)
    assert fork.audit("HEAD^").status == 1


@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_what_git_began_is_taken_over_and_answered(fork, serve, page, command):
    fork.diverge(*({"a.py": limits(n, 1)} for n in range(3))).git(command, "upstream", check=False)
    page.goto(serve(fork).url)
    expect(page.locator(".finding h2")).to_contain_text("a.py")
    record(page, "t")
    recorded(page)
    expect(page.get_by_text("git rebase --continue")).to_have_count(int(command == "rebase"))
    expect(page.get_by_role("button", name="Commit")).to_have_count(int(command == "merge"))
    fork.git("-c", "core.editor=true", command, "--continue")
    assert fork.blob("HEAD", "a.py") == limits(2 if command == "merge" else 1, 1)
