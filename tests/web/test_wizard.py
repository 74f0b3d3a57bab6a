"""The wizard in a real browser, over a configuration that exists."""

import tomllib
import webbrowser
from threading import Thread

from playwright.sync_api import expect

from recuse.git.repository import Repository
from recuse.models.settings import settings_file
from recuse.web.app import App

OWN = "[judge]  # mine\nmodel = 'anthropic:big'\nkeys = ['TEAM_1', 'TEAM_2']\nfallback = ['google:spare']\n"


def save(page):
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".done")).to_contain_text("Recuse is set up")


def test_saving_changes_only_what_was_changed(fork, configure, serve, page):
    fork.commit({"a.txt": "a\n"})
    configure(OWN)
    page.goto(serve(fork).url + "#setup")
    expect(page.locator(".sent")).to_contain_text("after a failure, to Google's API")
    configure(edited := OWN.replace("big", "bigger"))  # while the page is open
    save(page)
    assert settings_file().read_text() == edited

    page.reload()
    page.get_by_label("Judge", exact=True).fill("openai:other")
    expect(page.get_by_label("Judge's key variable")).to_have_value("")
    save(page)
    judge = {"model": "openai:other", "fallback": ["google:spare"]}
    assert tomllib.loads(settings_file().read_text()) == {"judge": judge}


def test_the_browser_reaches_the_page_with_no_token_on_its_command_line(fork, page, monkeypatch):
    fork.commit({"a.txt": "a\n"})
    opened = []
    monkeypatch.chdir(fork.root)
    monkeypatch.setattr(webbrowser, "open", opened.append)
    monkeypatch.setattr("gc.set_threshold", lambda count: None)
    with Repository() as repo:
        app = App(repo, ends_with_setup=True)
        app.open("#setup")
        (thread := Thread(target=app.run, daemon=True)).start()
        page.goto(opened[0])
        save(page)
        thread.join()
    assert app.server.url.partition("token=")[2] not in opened[0]
