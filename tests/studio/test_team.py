"""Invited reviewers: what their links reach, and many of them at once."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
from fastapi import FastAPI

from truerate import Project, init
from truerate.app.api.team import Roster
from truerate.app.studio.address import Address
from truerate.app.studio.guard import FOR_REVIEWERS
from truerate.app.studio.pages import ROUTERS
from truerate.labels import Queue, queued_traces, record_shown
from truerate.settings import edit_settings

from support.model_server import verdict_reply
from support.projects import JUDGE, MODE, MODEL, ids, trace_id_in, truth
from support.studio import Visitor, serving


def get(address, **headers):
    return httpx.get(address, headers=headers, trust_env=False)


def every_route():
    app = FastAPI()
    for router in ROUTERS:
        app.include_router(router)
    return {(method.upper(), path) for path, at in app.openapi()["paths"].items() for method in at}


def test_a_link_lasts_across_restarts_and_ends_with_a_revoke(bench):
    bench.add_traces(ids("a", 1, 1))
    with serving(bench.root) as studio:
        link = bench.ok("studio", "--invite", " Ana  Lee ")["link"]
        ana = Visitor(studio, link)
    token, cookie = link.partition("token=")[2], next(iter(ana.client.cookies.values()))
    with closing(ana.client), serving(bench.root, port=httpx.URL(link).port):
        ana.submit(ana.open("/label"), "/label", answer="fail")
        stored = b"".join(one.read_bytes() for one in bench.root.rglob("*") if one.is_file())
        assert token.encode() not in stored and cookie.encode() not in stored
        assert token not in cookie
        assert get(link.replace(token, cookie)).status_code == 403

        page = ana.open("/label")
        assert bench.ok("studio", "--revoke", "ana lee") == {"revoked": "Ana Lee"}
        assert ana.submit(page, "/label", answer="fail").status == 403
        assert get(link).status_code == 403
        replaced = bench.ok("studio", "--invite", "Ana Lee")["link"]
        assert ana.open("/label").status == 403
        newest = bench.ok("studio", "--invite", "ana lee")["link"]
        assert (get(replaced).status_code, get(newest).status_code) == (403, 200)
    assert bench.sql("SELECT reviewer FROM labels") == [("Ana Lee",)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--invite", " "], "give one"),
        (["--invite", "a\x1b[2J"], "printable"),
        (["--revoke", "ana"], "No reviewer named"),
        (["--invite", "ana", "--revoke", "ana"], "no effect"),
        (["--invite", "ana", "--url", "labels.example.com"], "--url takes"),
        (["--invite", "ana", "--url", "https://example.com/labels"], "no path"),
        (["--host", "127.0.0.2:80"], "--port"),
        (["--host", ""], "--host takes"),
    ],
)
def test_a_wrong_option_is_named(bench, arguments, cause):
    ran = bench.cli("studio", *arguments)
    assert (ran.code, cause in ran.err) == (2, True), ran.err


def test_a_reviewer_reaches_labelling_only_and_learns_nothing_there(bench, visitor, invited):
    bench.replies = {one: verdict_reply("Fail", "EXPLAINED") for one in ids("live", 8, 0)}
    bench.validate()
    bench.ok("audit", "--traces", bench.production(8, 40), "--labels", 10)
    bench.add_traces(ids("b", 1, 1))
    bench.label(["a-fail-0"], "pass", reviewer="third", reason="OTHERS-REASON")
    visitor.client.post("/team/overlap", data={"percent": 100}, follow_redirects=False)
    ana = invited("ana")

    routes = every_route()
    assert routes > FOR_REVIEWERS
    for method, path in routes - FOR_REVIEWERS - {("GET", "/")}:
        refused = ana.client.request(method, re.sub(r"\{.*?\}", JUDGE, path))
        assert (refused.status_code, refused.text[:26]) == (403, "Your link is for labelling"), path
    assert ana.open("/static/%2e%2e/templates/base.html").status == 404

    pages = [ana.first, *map(ana.open, ("/", "/label?tab=new", "/label?at=99", "/label?mode=x"))]
    pages += [ana.open(f"/label?tab={tab}") for tab in ("conflicts", "recheck", "reserve", "x")]
    pages.append(ana.submit(ana.first, "/label", answer="fail", for_tuning="on"))
    bench.prompt_path.unlink()
    pages.append(ana.open("/label"))
    (settings := bench.root / "truerate.toml").write_text(f"{settings.read_text()}\nSECRET = 1")
    pages.append(ana.open("/label"))
    assert [one.status for one in pages] == [200] * 3 + [400] * 6 + [200, 200, 400]
    hidden = ["EXPLAINED", "OTHERS-REASON", "third", MODEL, "judge", "Saved", " of 50", "Reserve"]
    hidden += ["truerate.toml", "prompts/", "SECRET", str(bench.root), "Conflicts"]
    for page in pages:
        assert [word for word in hidden if word in page.html] == []
        assert all(one.startswith("/label") for one in (*page.links, *page.forms))
    settings.write_text(settings.read_text().removesuffix("SECRET = 1"))
    assert bench.sql("SELECT for_tuning FROM labels WHERE reviewer = 'ana'") == [(False,)]
    assert "Saved." in visitor.open("/team").text, "the owner's notice waited for the owner"


def test_a_reviewers_label_is_blind_whatever_the_owner_has_read(bench, visitor, invited):
    bench.add_traces(ids("a", 2, 0))
    ana, owners = invited("ana"), visitor.open("/label")
    record_shown(
        bench.project, MODE, [one for (one,) in bench.sql("SELECT content_hash FROM traces")]
    )
    ana.submit(ana.first, "/label", answer="fail")
    visitor.submit(owners, "/label", answer="fail")
    assert dict(bench.sql("SELECT reviewer, verdict_seen FROM labels")) == {
        "ana": False,
        "second": True,
    }


def test_twenty_at_once_lose_and_duplicate_nothing(bench, invited):
    bench.add_traces(ids("a", 30, 30))
    edit_settings(bench.root / "truerate.toml", {("project",): {"overlap": 0.2}})
    team = {f"reviewer {number}": invited(f"reviewer {number}") for number in range(20)}

    def work(name):
        page, said = team[name].open("/label"), []
        while "Does this failure happen?" in page.text:
            trace_id = trace_id_in(page.text)
            page = team[name].submit(page, "/label", answer=truth(trace_id), why=name)
            said.append((trace_id, truth(trace_id), name, name))
        assert page.status == 200
        return said

    with ThreadPoolExecutor(20) as pool:
        said = [one for theirs in pool.map(work, team) for one in theirs]
    # The last answers can put a trace up for its second reading when the others have gone.
    said += work("reviewer 0") + work("reviewer 1")
    assert sorted(bench.sql("SELECT trace_id, label, reviewer, reason FROM labels")) == sorted(said)
    assert len(set(said)) == len(said)
    readings = Counter(trace_id for trace_id, *_ in said)
    twice = sum(count == 2 for count in readings.values())
    assert (len(readings), max(readings.values())) == (60, 2)
    # A fifth of them, within three standard errors, and none of that share is left.
    assert twice == pytest.approx(12, abs=9)
    assert Project(bench.root).label(reviewer="newcomer").to_go() == 0
    assert f"Unanimous on {twice}" in " ".join(dict(Roster(bench.root).agreement())[MODE])


def test_one_reading_of_a_weekly_trace_labels_every_mode_in_its_drawn_order(daily, bench, invited):
    bench.ok("init", "--mode", "tone", "--definition", "It is rude.", *bench.model_flags)
    bench.label(ids("a", 50, 50), mode="tone")
    bench.ok("tune", "tone")
    bench.ok("final", "tone", "--yes")
    daily.set(schedule="0 0 * * 0", labels=8)
    daily.live(6, 12, 48)

    def waiting():
        queues = {m: queued_traces(bench.project, m, Queue.AUDIT, 99) for m in (MODE, "tone")}
        return {mode: [one.trace_id for one in queue] for mode, queue in queues.items()}

    drawn, ana, read = waiting(), invited("ana"), []
    page = ana.first
    assert all(drawn.values())
    assert f"{len({*drawn[MODE], *drawn['tone']})} traces to go" in page.text
    while "Which failures happen?" in page.text:
        read.append(trace_id_in(page.text))
        page = ana.submit(page, "/label", answer="marked", failing=["tone"])
    assert "No weekly or audit labels are waiting" in page.text
    assert drawn == {mode: [one for one in read if one in drawn[mode]] for mode in drawn}
    given = "SELECT mode, label, count(*) FROM labels WHERE reviewer = 'ana' GROUP BY ALL"
    assert set(bench.sql(given)) == {("tone", "fail", len(read)), (MODE, "pass", len(read))}


def test_host_opens_that_address_and_keeps_the_checks(bench):
    with serving(bench.root, host="127.0.0.2") as studio:
        link = Project(bench.root).invite("ana").link
        assert link.startswith("http://127.0.0.2:")
        assert get(link).status_code == get(studio.address).status_code == 200
        assert "Secure" not in get(link).headers["set-cookie"]
        assert get(link, Host="other.example").status_code == 403
        assert get(link, Origin="http://other.example").status_code == 403


def test_on_every_address_only_the_machines_own_names_are_answered():
    everywhere = Address("0.0.0.0", 8720)
    assert everywhere.origins("10.0.0.5:8720", "10.0.0.5") == {"http://10.0.0.5:8720"}
    assert everywhere.origins(everywhere.url.removeprefix("http://"), "10.0.0.5")
    for host in ("other.example:8720", "10.0.0.6:8720", "0.0.0.0:8720", "10.0.0.5.other.example"):
        assert not everywhere.origins(host, "10.0.0.5")


def test_behind_a_tls_proxy_the_public_origin_is_the_only_one(bench):
    public = "https://labels.example.com"
    with serving(bench.root, url=f"{public}/") as studio:
        link = Project(bench.root).invite("ana").link
        assert link.startswith(f"{public}/label?token=")
        behind = link.replace(public, f"http://127.0.0.1:{studio.port}")
        for proxy in ({"Host": "labels.example.com"}, {"X-Forwarded-Proto": "https"}):
            assert get(behind, **proxy, Origin=public).headers["set-cookie"].endswith("; Secure")
            for origin in ("http://labels.example.com", "https://other.example"):
                assert get(behind, **proxy, Origin=origin).status_code == 403
        assert get(behind, Host="other.example", Origin=public).status_code == 403


def test_a_folder_with_no_project_leads_to_the_start_page_until_it_has_one(tmp_path):
    with serving(tmp_path) as studio, closing((owner := Visitor(studio)).client):
        assert owner.open("/team").path == owner.first.path == "/start"
        assert list(tmp_path.iterdir()) == []
        project = init(tmp_path, mode="tone", definition="It is rude.", model=MODEL)
        assert "Invite a reviewer" in owner.open("/team").text
        assert get(project.invite("ana").link).status_code == 200
