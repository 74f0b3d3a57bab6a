"""The text that keeps both sides is fetched once it is chosen, so it can come late or not at all."""

import pytest
from playwright.sync_api import expect
from support.browsing import press


@pytest.fixture
def held(fork, serve, page):
    """Choose both sides of a conflict, and hold back the request for their text."""
    fork.diverge(*({"a.py": f"start()\n{call}()\n"} for call in ("old", "ours", "theirs")))
    fork.recuse("merge", "upstream")
    page.goto(serve(fork).url)
    page.wait_for_selector(".choices")
    routes = []
    page.route(
        "**/api/detail*",
        lambda it: routes.append(it) if it.request.post_data_json["both"] else it.continue_(),
    )
    press(page, "h")
    while not routes:
        page.wait_for_timeout(10)
    return routes[0]


def test_the_editor_starts_from_a_text_that_comes_late(page, held):
    press(page, "e")
    held.continue_()
    expect(page.get_by_label("Your text")).to_have_value("ours()\ntheirs()\n")


def test_a_text_that_comes_late_does_not_replace_what_was_typed(page, held):
    press(page, "e")
    page.get_by_label("Your text").fill("mine()\n")
    with page.expect_response("**/api/detail*"):
        held.continue_()
    expect(page.get_by_role("button", name="Record")).to_be_enabled()
    expect(page.get_by_label("Your text")).to_have_value("mine()\n")


def test_a_text_that_did_not_come_cannot_be_recorded_until_it_does(page, held):
    held.abort()
    page.unroute_all()
    expect(page.locator(".outcome")).not_to_contain_text("Checking")
    expect(page.get_by_role("button", name="Record")).to_be_disabled()
    press(page, "h")
    expect(page.get_by_role("button", name="Record")).to_be_enabled()
    expect(page.locator(".pane.result")).to_contain_text("theirs()")
