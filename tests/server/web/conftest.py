"""A real browser, and a board filled with played games."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.boards import threaded_board
from tests.server.web.filling import INGEST_KEY, fill

_QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
_OWN = ("http://127.0.0.1:", "blob:")


@pytest.fixture(scope="package")
def site():
    """`.url`, and `.runs`: the replies to its submissions, by name. Tests must not add to it."""
    with threaded_board(ingest_key=INGEST_KEY) as client:
        yield fill(client)


@pytest.fixture(scope="package")  # Its event loop stops `asyncio.run`, so it must not outlive the browser tests.
def tab():
    """One tab for all tests, since opening one takes longer than most of them. The site keeps nothing in a browser."""
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("no browser: install Chromium, or name one in CHROMIUM")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path, args=_QUIET).new_page()
        page.problems = problems = []
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("dialog", lambda dialog: problems.append(f"a dialog: {dialog.message}") or dialog.dismiss())
        page.on("request", lambda sent: sent.url.startswith(_OWN) or problems.append(sent.url))
        yield page


@pytest.fixture
def page(tab):
    """A blank page that fails the test on a console error, a script from a hostile name, or a request to another host.

    A test that provokes an error on purpose takes it out of `page.problems`.
    """
    tab.set_viewport_size({"width": 1280, "height": 900})
    tab.problems.clear()
    yield tab
    assert tab.problems == []


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item):
    """Leave the page before any fixture stops its board, or the page's event stream would fail to reconnect."""
    if page := (item.funcargs or {}).get("page"):
        if page.locator("[data-hostile]").count():
            page.problems.append("a hostile name became markup")
        page.goto("about:blank")
        page.unroute_all(behavior="ignoreErrors")
