"""`--format html`, from each workflow."""

import pytest
from playwright.sync_api import expect
from support import model_conflicts
from support.page_layout import assert_presentable
from support.scripted_reviewers import ReviewModels
from support.terminal import at_terminal
from support.work_project import FIX, PROJECT, Crew

NASTY = "</script></pre></noscript></title><!--<img src=x onerror=alert(1)>"
NAME = "<img src=x onerror=alert(1)>&amp;.py"
AROUND = "def total(order):"


def conflicted(fork, scripted_model):
    model_conflicts.diverge(fork, ("", f"    note = {NASTY!r}\n", model_conflicts.DISCOUNT), paths=[NAME])
    return "merge", "upstream", "--dry-run"


def audited(fork, scripted_model):
    conflicted(fork, scripted_model)
    fork.merge_by_hand({NAME: model_conflicts.TEMPLATE.format(model_conflicts.DISCOUNT)})
    return ("audit",)


def replayed(fork, scripted_model):
    audited(fork, scripted_model)
    return ("replay",)


def reviewed(fork, scripted_model):
    fork.commit({NAME: model_conflicts.TEMPLATE.format("")})
    fork.commit({NAME: model_conflicts.TEMPLATE.format(f"    note = {NASTY!r}  # BUG\n")}, NASTY)
    return "review", "HEAD~..HEAD", *ReviewModels(scripted_model).options


def swept(fork, scripted_model):
    return "sweep", NASTY, *reviewed(fork, scripted_model)[2:]


def worked(fork, scripted_model):
    fork.commit(PROJECT)
    plan = {"summary": NASTY, "tasks": [{"title": NASTY, "files": ["cart.py"]}]}
    return "work", "fix", NASTY, "--model", Crew(fork, scripted_model).script(plan=plan, **FIX).model.spec


@pytest.mark.parametrize("workflow", [conflicted, audited, replayed, reviewed, swept, worked])
def test_a_finding_is_shown_in_its_code_and_all_stays_text(fork, scripted_model, page, tmp_path, workflow):
    html = fork.recuse(*workflow(fork, scripted_model), "--format", "html").out
    assert "<img" not in html
    (file := tmp_path / "report.html").write_text(html, "ascii")
    page.goto(f"{file.as_uri()}#queue")
    expect(page.locator(".finding")).to_contain_text(NASTY)
    if workflow is not worked:
        expect(page.locator(".finding h2")).to_contain_text(NAME)
        expect(page.locator(".context", has_text=AROUND).first).to_be_visible()
    page.keyboard.press("1")
    expect(page.locator(".verdict")).to_be_visible()
    expect(page.locator("img")).to_have_count(0)
    assert_presentable(page)


@pytest.mark.parametrize(
    ("path", "neighbour", "is_shown"),
    [
        ("a.txt", "hunter2", True),
        (".env", "hunter2", False),
        ("vault/a.txt", "hunter2", False),
        ("a.txt", "hunter2 AKIA" + "Q" * 16, False),
    ],
)
def test_no_more_of_a_secret_file_is_passed_on_than_a_finding_quotes(fork, path, neighbour, is_shown):
    base, ours, theirs = ({path: f"{neighbour}\nlimit={value}\n"} for value in ("low", "mine", "high"))
    fork.diverge(base | {"recuse.toml": '[fork]\nsecret = ["vault/"]\n'}, ours, theirs)
    assert ("hunter2" in fork.recuse("merge", "upstream", "--format", "html").out) == is_shown


def test_the_policy_lets_no_other_script_run(browser, fork, tmp_path):
    fork.diverge({"a": "x\n"}, {"a": "y\n"}, {"a": "z\n"})
    added = (
        '<script>ran = 1</script><script type="module" src="data:text/javascript,window.ran = 2"></script>'
    )
    file = tmp_path / "report.html"
    file.write_text(
        fork.recuse("merge", "upstream", "--format", "html").out.replace("<body>", f"<body>{added}")
    )
    with browser.new_page() as page:
        page.goto(file.as_uri())
        page.locator(".finding").wait_for()
        assert page.evaluate("window.ran") is None


@pytest.mark.parametrize("form", ["html", "markdown", "sarif", "rdjson", "gitlab", "text", "json"])
def test_only_a_report_at_a_terminal_quotes_a_secret_file(fork, form):
    base, ours, theirs = (
        {".env": f"PASS=hunter{n}\n", "a.txt": f"AKIA{str(n) * 16} hunter\n"} for n in (2, 3, 4)
    )
    fork.diverge(base, ours, theirs)
    done = fork.recuse(*(command := ("merge", "upstream", "--dry-run", "--format", form)))
    assert (done.status, ".env" in done.out, "hunter" in done.out) == (1, True, False)
    if form == "text":
        assert "hunter" in at_terminal(fork, *command, typed="\n")
