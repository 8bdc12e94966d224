import asyncio
import shutil
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect, sync_playwright

from truerate import Project

from support.studio import Visitor, serving

NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
QUIET += ["--disable-background-networking", "--disable-component-update"]
PATIENCE_MS = 90_000


@pytest.fixture
def studio(bench):
    with serving(bench.root) as running:
        yield running


@pytest.fixture
def visitor(studio):
    visiting = Visitor(studio)
    with closing(visiting.client):
        yield visiting


@pytest.fixture
def invited(bench, studio):
    """Invites a reviewer by name, and gives their visitor."""
    with ExitStack() as clients:

        def invite(name):
            visiting = Visitor(studio, Project(bench.root).invite(name).link)
            clients.callback(visiting.client.close)
            return visiting

        yield invite


@pytest.fixture(scope="session")
def _chromium():
    program = next(filter(None, map(shutil.which, NAMES)), None)
    if program is None:
        pytest.skip("There is no Chromium on PATH. Install it to run the studio's browser tests.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        loop = asyncio.get_running_loop()
        yield playwright.chromium.launch(executable_path=program, args=QUIET), loop
        asyncio._set_running_loop(loop)


@pytest.fixture
def browser(_chromium):
    """Playwright's loop counts as running between its calls, and other tests start their own."""
    launched, loop = _chromium
    asyncio._set_running_loop(loop)
    yield launched
    asyncio._set_running_loop(None)


@pytest.fixture
def open_page(browser):
    """Opens an address in a new profile, with no cookies. A script's error fails the test."""
    errors = []

    def opened(address, width=1280, height=720, **options):
        context = browser.new_context(viewport={"width": width, "height": height}, **options)
        contexts.enter_context(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda found: errors.append(found.error))
        # It keeps time as usual, and a test can move it on or stop it.
        context.clock.install()
        page = context.new_page()
        page.goto(address)
        return page

    with ExitStack() as contexts:
        yield opened
    assert not errors


@pytest.fixture
def page(studio, open_page):
    """The owner's browser, on the overview."""
    return open_page(studio.address)
