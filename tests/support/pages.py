"""What the owner does on the pages that show results, and what no page may say."""

import re

from support.projects import JUDGE

# An option, a name in backticks, a command, a state's code, or pydantic's own words.
NOT_FOR_A_PAGE = re.compile(
    r"(?<![\w-])--[a-z]|`\w+`|[Rr]un: |the command again|Input should|Field required|String should"
    r"|below_minimum|out_of_date|no_final_test"
)


def visit(page, name, judge=JUDGE):
    origin = "/".join(page.url.split("/")[:3])
    page.goto(origin + (name if name.startswith("/") else f"/judges/{judge}/{name}"))


def click(page, name):
    """Presses a form's button, and waits for its answer and for any run that it starts."""
    before = page.query_selector("main")
    page.get_by_role("button", name=name, exact=isinstance(name, str)).first.click()
    page.wait_for_function(
        """old => old.isConnected ? old.querySelector('.problem')
                                  : !document.querySelector('[data-poll]')""",
        arg=before,
    )


def text_of(page, selector="main"):
    return " ".join(page.locator(selector).first.inner_text().split())


def estimate(page, path, **boxes):
    visit(page, "production")
    page.get_by_label("The file", exact=True).set_input_files(path)
    for name, value in boxes.items():
        page.locator(f"[name={name}]").fill(str(value))
    click(page, "Estimate the rate")


def assert_fits(page):
    """Nothing is wider than the window, and no plot has text too small to read."""
    assert page.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0
    heights = page.locator("svg.plot:visible text").evaluate_all(
        "all => all.map(one => one.getBoundingClientRect().height)"
    )
    assert heights and min(heights) >= 11
