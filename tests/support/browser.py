"""What a person does on a page in Chromium. tests/studio/conftest.py has the fixtures."""


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
    page.wait_for_load_state()


def shown(page):
    """The id of the trace on the page."""
    return page.locator(".trace header code").inner_text()


def read(page):
    """Lets the time pass in which a new trace takes no answer."""
    page.clock.fast_forward(1000)


def press(page, key):
    """Presses a key that leads to another page, and waits until that one takes keys."""
    before = page.query_selector("main")
    read(page)
    page.keyboard.press(key)
    page.wait_for_function("old => !old.isConnected", arg=before)
