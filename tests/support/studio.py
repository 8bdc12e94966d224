"""A real studio on a loopback port, and a visitor who fills in its forms without a browser."""

import threading
import time
from contextlib import contextmanager
from html.parser import HTMLParser

import httpx

from truerate.app.studio.server import Studio


@contextmanager
def serving(root, reviewer="second", port=0, **options):
    with Studio(root, reviewer, port, **options) as studio:
        thread = threading.Thread(target=studio.run, daemon=True)
        thread.start()
        try:
            yield studio
        finally:
            studio.stop()
            thread.join()


class Page(HTMLParser):
    """A response's visible text, its links, and each form's values as a browser would send them."""

    def __init__(self, response):
        super().__init__()
        self.status, self.html, self.path = response.status_code, response.text, response.url.path
        self.links, self.forms, self._words = [], {}, []
        self._form = self._box = None
        self.feed(self.html)
        self.text = " ".join(" ".join(self._words).split())

    def link(self, part):
        return next(link for link in self.links if part in link)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "a":
            self.links.append(given["href"])
        elif tag == "form":
            self._form = self.forms[given.get("action", self.path)] = {}
        elif self._form is None or "name" not in given:
            return
        elif tag == "textarea":
            self._box = given["name"]
            self._form[self._box] = ""
        elif tag == "input" and given["type"] in ("checkbox", "radio"):
            if "checked" in given:
                self._form.setdefault(given["name"], []).append(given.get("value", "on"))
        elif tag == "input" and given["type"] != "file":
            self._form[given["name"]] = given.get("value", "")

    def handle_data(self, data):
        self._words.append(data)
        if self._box:
            self._form[self._box] += data

    def handle_endtag(self, tag):
        if tag == "textarea" and self._box:
            self._form[self._box] = self._form[self._box].removeprefix("\n").replace("\n", "\r\n")
            self._box = None
        elif tag == "form":
            self._form = None


class Visitor:
    def __init__(self, studio, link=None):
        """The owner, or whoever was given the link."""
        self.origin = studio.address.partition("/?")[0]
        self.client = httpx.Client(
            base_url=self.origin, follow_redirects=True, trust_env=False, timeout=120
        )
        self.first = self.open(link or studio.address)

    def open(self, address):
        return Page(self.client.get(address))

    def submit(self, page, path, file=None, **values):
        """Sends the page's form that posts to `path`, with these values changed."""
        action = next(action for action in page.forms if action.partition("?")[0] == path)
        files = {"file": file} if file else None
        return Page(self.client.post(action, data=page.forms[action] | values, files=files))

    def wait(self, page):
        """Follows a job to wherever it ends."""
        while "data-poll" in page.html:
            time.sleep(0.05)
            page = self.open("/run")
        return page
