"""Steps that tests of the page share."""

from playwright.sync_api import expect


def limits(value, count=2):
    return "".join(f"def part{n}():\n    limit = {value}\n    return limit\n\n\n" for n in range(count))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def record(page, key):
    press(page, key)
    expect(page.get_by_role("button", name="Record")).to_be_enabled()
    press(page, "Enter")


def go_to(page, words):
    press(page, "/")
    page.get_by_label("Filter").fill(words)
    press(page, "Enter")
    expect(page.locator(".finding h2")).to_contain_text(words)


def recorded(page):
    expect(page.get_by_role("status")).to_have_text("All recorded")
    expect(page.locator(".viewer[inert]")).to_have_count(0)  # keys do nothing while a finding loads
