"""Keys, clicks and tabs that used to label the wrong thing, and a reviewer's whole visit."""

import pytest
from playwright.sync_api import expect

from truerate import Project
from truerate.settings import edit_settings

from support.browser import follow, press, read, shown
from support.projects import MODE, ids
from support.studio import serving


def labels(bench):
    query = "SELECT trace_id, label, reason, close_call FROM current_labels"
    return {trace_id: tuple(rest) for trace_id, *rest in bench.sql(query)}


@pytest.fixture
def desk(bench, studio, open_page):
    """The Label page, with time standing still except while a trace is read."""
    bench.add_traces(ids("a", 2, 2))
    page = open_page(studio.address.replace("/?", "/label?"))
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 5"))
    return page


def during_the_wait(page, key, typed):
    """Types while the request that the key starts is held up."""
    before, held = page.query_selector("main"), []
    page.route("**/label?*", lambda route: held.append(route), times=1)
    read(page)
    page.keyboard.press(key)
    page.keyboard.type(typed)
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    before.wait_for_element_state("hidden")


def test_keys_pressed_during_a_save_are_kept_and_label_nothing_unread(bench, desk):
    first, why = shown(desk), desk.get_by_role("textbox", name="Why")
    during_the_wait(desk, "p", "wfails to ")
    desk.keyboard.type("pass up")
    expect(why).to_have_value("fails to pass up")
    desk.keyboard.press("Enter")
    second = shown(desk)

    during_the_wait(desk, "f", "crops off")
    third = shown(desk)
    for key in "puffs":
        desk.clock.fast_forward(400)
        desk.keyboard.press(key)
    expect(desk.get_by_text("To type a reason, press W first")).to_be_visible()
    expect(desk.get_by_label("Close call")).not_to_be_checked()
    assert shown(desk) == third

    during_the_wait(desk, "b", "fpw, sadly")
    expect(why).to_have_value("fails to pass up, sadly")
    assert labels(bench) == {
        first: ("pass", None, False),
        second: ("fail", "fails to pass up", False),
    }


def test_a_word_that_begins_with_an_answers_key_labels_nothing(bench, desk):
    first = shown(desk)
    during_the_wait(desk, "p", "rice is off")
    expect(desk.get_by_text("Undone. The label no longer counts.")).to_be_visible()
    expect(desk.get_by_text("That key began a word")).to_be_visible()
    assert (shown(desk), labels(bench)) == (first, {})

    press(desk, "f")
    desk.clock.fast_forward(600)
    desk.keyboard.type("too late")
    press(desk, "b")
    during_the_wait(desk, "f", "ar off")
    expect(desk.get_by_text("Those keys were not taken")).to_be_visible()
    assert labels(bench) == {first: ("fail", None, False)}, "the second F stored nothing to undo"


def test_no_failure_passes_every_mode_for_good(bench, desk):
    bench.ok("init", "--mode", "tone", "--definition", "It is rude.", *bench.model_flags)
    desk.reload()
    press(desk, "g")
    edit_settings(bench.root / "truerate.toml", {("modes", "tone"): {"definition": "It is curt."}})
    desk.keyboard.press("1")
    read(desk)
    desk.keyboard.press("f")
    expect(desk.get_by_role("alert")).to_contain_text("The definition changed")
    assert bench.sql("SELECT label FROM current_labels") == 2 * [("pass",)]
    assert Project(bench.root).label("tone", queue="recheck").to_go() == 0


def test_a_slow_double_click_labels_one_trace(bench, desk):
    before = desk.query_selector("main")
    box = desk.get_by_role("button", name="Pass").bounding_box()
    desk.mouse.click(box["x"] + 9, box["y"] + 9)
    before.wait_for_element_state("hidden")
    desk.clock.fast_forward(700)
    desk.mouse.click(box["x"] + 9, box["y"] + 9)
    second = shown(desk)
    press(desk, "f")
    assert (len(labels(bench)), labels(bench)[second][0]) == (2, "fail")


def test_edits_after_back_are_kept_by_carrying_on_and_by_going_further_back(bench, desk):
    first = shown(desk)
    press(desk, "p")
    second = shown(desk)
    press(desk, "f")
    third = shown(desk)
    press(desk, "b")
    desk.keyboard.press("c")
    press(desk, "b")
    desk.keyboard.type("wOn time\n")
    press(desk, "s")
    assert shown(desk) == third
    assert labels(bench) == {first: ("pass", "On time", False), second: ("fail", None, True)}
    press(desk, "b")
    press(desk, "s")
    assert bench.sql("SELECT count(*) FROM labels") == [(4,)], "no edit, so no new label"


def test_back_among_skipped_traces_opens_the_last_one_and_only_waiting_ones_count(desk):
    skipped = []
    for _ in range(4):
        skipped.append(shown(desk))
        press(desk, "s")
    press(desk, "b")
    press(desk, "p")
    desk.get_by_role("button", name="Show the 3 skipped traces").click()
    expect(desk.locator(".trace header code")).to_have_text(skipped[0])
    press(desk, "b")
    assert shown(desk) == skipped[3]


def test_shortcuts_work_on_a_russian_layout(bench, desk):
    first, keyboard = shown(desk), desk.context.new_cdp_session(desk)
    for key, code in (
        ("\N{CYRILLIC SMALL LETTER ES}", "KeyC"),
        ("\N{CYRILLIC SMALL LETTER A}", "KeyF"),
    ):
        keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code})
    expect(desk.locator(".trace header code")).not_to_have_text(first)
    assert labels(bench) == {first: ("fail", None, True)}


def test_a_trace_that_was_forgotten_meanwhile_takes_no_label(bench, desk):
    bench.ok("forget", shown(desk))
    desk.keyboard.press("f")
    expect(desk.get_by_role("alert")).to_contain_text("forgotten")
    press(desk, "s")
    press(desk, "b")
    expect(desk.get_by_text("This trace was forgotten")).to_be_visible()
    assert labels(bench) == {}


def test_each_tab_keeps_its_name_and_the_last_one_outlasts_a_restart(bench, open_page):
    bench.add_traces(ids("a", 2, 2))

    def rename(tab, name):
        tab.get_by_text("Labelling as").click()
        tab.get_by_label("Your name").fill(name)
        tab.get_by_role("button", name="Change").click()
        expect(tab.get_by_text(f"Labelling as {name}")).to_be_visible()

    with serving(bench.root, reviewer=None) as studio:
        one = open_page(studio.address.replace("/?", "/label?"))
        rename(one, "Zoë")
        other = one.context.new_page()
        other.goto(one.url)
        rename(other, "ben")
        press(one, "p")
        press(other, "f")
        follow(one, "Label")
        expect(one.get_by_text("Labelling as Zoë")).to_be_visible()
    assert set(bench.sql("SELECT reviewer, label FROM labels")) == {
        ("Zoë", "pass"),
        ("ben", "fail"),
    }
    with serving(bench.root, reviewer=None) as studio:
        again = open_page(studio.address.replace("/?", "/label?"))
        expect(again.get_by_text("Labelling as ben")).to_be_visible()
        rename(again, "cai")
        Project(bench.root).invite("Cai")
        again.reload()
        again.wait_for_function("() => sessionStorage.reviewer === 'Cai'")


def test_the_buttons_stay_in_sight_under_long_definitions(bench, desk):
    long = {("modes", mode): {"definition": "It is wrong. " * 200} for mode in (MODE, "tone")}
    edit_settings(bench.root / "truerate.toml", long)
    origin = desk.url.partition("/label")[0]
    for link in (f"{origin}/label?mode=tone", Project(bench.root).invite("ana").link):
        desk.goto(link)
        for width, height in ((390, 700), (800, 600), (1024, 640), (1440, 800)):
            desk.set_viewport_size({"width": width, "height": height})
            for button in desk.locator(".actions button").all():
                box = button.bounding_box()
                assert box["y"] + box["height"] <= height and box["x"] + box["width"] <= width


def test_conflicts_of_another_mode_are_found_and_settling_one_has_an_undo(bench, desk):
    bench.ok("init", "--mode", "tone", "--definition", "It is rude.", *bench.model_flags)
    for reviewer, label in (("first", "pass"), ("third", "fail")):
        bench.label(["a-fail-0"], label, mode="tone", reviewer=reviewer)
    desk.goto(desk.url.partition("?")[0] + f"?tab=conflicts&mode={MODE}")
    expect(desk.get_by_role("heading", name=f"No conflicts in {MODE}")).to_be_visible()
    expect(desk.get_by_role("link", name="Conflicts 1")).to_be_visible()
    follow(desk, "1 conflict in tone")
    press(desk, "f")
    assert labels(bench)["a-fail-0"][0] == "fail"
    press(desk, "u")
    assert (shown(desk), labels(bench)["a-fail-0"][0]) == ("a-fail-0", None)


def test_the_owner_invites_from_a_page_and_the_link_works_from_a_message(bench, page, open_page):
    bench.add_traces(ids("a", 2, 2))
    follow(page, "Team")
    page.get_by_label("Their name").fill("<b>Ana</b>")
    page.get_by_role("button", name="Make a link").click()
    link = page.get_by_label("The link", exact=True).input_value()

    ana = open_page("about:blank")
    ana.route(
        "http://127.0.0.2/",
        lambda route: route.fulfill(content_type="text/html", body=f'<a href="{link}">Open</a>'),
    )
    ana.goto("http://127.0.0.2/")
    ana.get_by_role("link").click()
    expect(ana.get_by_text("Labelling as <b>Ana</b>")).to_be_visible()
    ana.wait_for_load_state()
    assert "token" not in ana.url
    assert ana.reload().status == 200
    press(ana, "f")
    assert bench.sql("SELECT reviewer FROM labels") == [("<b>Ana</b>",)]

    follow(page, "Team")
    expect(page.get_by_text("1 trace labelled")).to_be_visible()
    assert link not in page.content()
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("no longer works")).to_be_visible()
    read(ana)
    ana.keyboard.press("p")
    expect(ana.get_by_role("alert")).to_contain_text("ask the project's owner")
    assert len(labels(bench)) == 1
