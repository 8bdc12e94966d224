"""Chats logged a row a turn, duplicates and sessions: in the splits, and in every range."""

import shutil

import pytest

from truerate.stats import corrected_rate, plan_margin, share
from truerate.validation import reviewer_pairs

from support.projects import MODE, ids, record, truth, write_jsonl
from support.real_data import shared_file

CHATS = range(12)


def turns_of(chat, opening=(), turns=4):
    said = [*opening]
    for turn in range(turns):
        said += [f"Where is parcel [c{chat}-pass-{turn}] and when will it come?", f"Day {turn}."]
    return said


def row(chat, said, name="", system=None, **fields):
    messages = [{"role": "system", "content": system}] if system else []
    roles = ("user", "assistant")
    messages += [{"role": roles[at % 2], "content": text} for at, text in enumerate(said)]
    trace_id = f"c{chat}-{len(said) // 2}{name}"
    return {"id": trace_id, "messages": messages, "label": "pass", "visit": chat, **fields}


def logged(chat, said, **fields):
    return [row(chat, said[:end], **fields) for end in range(2, len(said) + 1, 2)]


def load(bench, rows, *options):
    path = write_jsonl(bench.root / "rows.jsonl", rows)
    return bench.ok("import", path, "--label", "label", *options)


def groups(bench):
    return {frozenset(one.trace_id for one in group) for group in bench.members.groups.values()}


def by_chat(rows):
    chats = {one["visit"] for one in rows}
    return {frozenset(one["id"] for one in rows if one["visit"] == chat) for chat in chats}


def with_steps(chat):
    """An agent's log has a row for each step, and later turns leave the steps out."""
    rows = logged(chat, turns_of(chat))
    call = {"id": "1", "type": "function", "function": {"name": "find", "arguments": "{}"}}
    steps = [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "In the van."},
    ]
    for one in rows:
        one["messages"][-1:-1] = steps
    return rows + [one | {"id": f"{one['id']}s", "messages": one["messages"][:-2]} for one in rows]


LOGS = {
    "plain": lambda chat: logged(chat, turns_of(chat)),
    "Hi": lambda chat: logged(chat, turns_of(chat, ["Hi", f"Hello, visitor {chat}."])),
    "a shared system prompt": lambda chat: logged(chat, turns_of(chat), system="Be kind."),
    "missing turns": lambda chat: logged(chat, turns_of(chat))[::3],
    "retries": lambda chat: [
        *logged(chat, turns_of(chat)),
        *(row(chat, [*turns_of(chat)[:end], "Soon."], "again") for end in (1, 3, 5, 7)),
    ],
    "an edit": lambda chat: [
        *logged(chat, turns_of(chat)),
        row(chat, [*turns_of(chat)[:2], "Never mind.", "Fine."], "edit"),
    ],
    "context for each turn": lambda chat: [
        row(chat, turns_of(chat)[:end], system=f"Page {end}", context=[f"Note {chat} {end}"])
        for end in (2, 4, 6)
    ],
    "tools": with_steps,
}


@pytest.mark.parametrize("log", LOGS)
def test_rows_that_extend_one_another_are_one_group(bench, log):
    rows = [one for chat in CHATS for one in LOGS[log](chat)]
    load(bench, rows[1::2])
    load(bench, rows[::2])
    assert groups(bench) == by_chat(rows)
    bench.ok("split")
    spread = "SELECT count(DISTINCT split) FROM splits GROUP BY split_part(trace_id, '-', 1)"
    assert set(bench.sql(spread)) == {(1,)}


@pytest.mark.parametrize("sessions", [(), ("--group", "visit")])
@pytest.mark.parametrize(
    ("question", "chats"), [("Hi", 12), ("Hi", 2), ("I have a question about one of my orders", 12)]
)
def test_a_stock_opening_ties_no_chats_together(bench, question, chats, sessions):
    logs = [logged(chat, turns_of(chat, [question, "How can I help?"])) for chat in range(chats)]
    load(bench, [one for log in logs for one in log], *sessions)
    openings = frozenset(log[0]["id"] for log in logs)
    if sessions and chats == 2:
        assert len(groups(bench)) == 1, "a duplicate still ties a few sessions"
    else:
        assert groups(bench) == {openings, *by_chat([one for log in logs for one in log[1:]])}


def test_only_labelled_rows_are_needed_and_forgetting_one_regroups_none(bench):
    rows = [one for chat in CHATS for one in logged(chat, turns_of(chat, ["Hi", "Hello."]))]
    labelled = [one for one in rows if one["id"][-1] in "35"]
    load(bench, [one if one in labelled else one | {"label": None} for one in rows])
    bench.ok("forget", "c0-3", "--yes")
    assert groups(bench) == by_chat(labelled)


def test_chats_stored_in_format_1_are_grouped(bench):
    rows = [one for chat in CHATS for one in LOGS["plain"](chat)]
    load(bench, rows)
    store = bench.project.store
    for file in (store.folder / "tables" / "traces").glob("*.parquet"):
        store.copy_to(bench.root / "old", f"SELECT * EXCLUDE (turns) FROM read_parquet('{file}')")
        shutil.move(bench.root / "old", file)
    (store.folder / "truerate.format").write_text("1\n")
    assert groups(bench) == by_chat(rows)


def test_rare_duplicates_do_not_chain_every_session_into_one_group(bench):
    rows = [
        record(f"text-pass-{text}", session_id=session, label="pass") | {"id": f"{session}/{text}"}
        for session in range(30)
        for text in (session, session + 1, f"{session}a", f"{session}b")
    ]
    load(bench, rows)
    assert {"7/7a", "7/7b"} in groups(bench) and {"6/7", "7/7"} in groups(bench)


def test_import_suggests_a_group_when_many_rows_share_a_question(bench):
    rows = [row(n % 10, [f"Question {n % 10}?", f"Answer {n}."], f"-{n}") for n in range(40)]
    assert "40 of these 40 traces share a question" in " ".join(load(bench, rows)["notes"])
    assert len(groups(bench)) == 40
    grouped = [one | {"id": f"{one['id']}g"} for one in rows]
    assert "share a question" not in " ".join(load(bench, grouped, "--group", "visit")["notes"])


def test_nq301_without_its_group_field_gets_the_suggestion(bench):
    rows = shared_file("data/nq301/data.jsonl").read_text().replace('"group":', '"asked":')
    (bench.root / "nq.jsonl").write_text(rows)
    assert "--group FIELD" in " ".join(bench.ok("import", bench.root / "nq.jsonl")["notes"])


def test_a_samples_chats_widen_its_range_as_its_sessions_do(bench):
    bench.validate()
    rows = [
        row(chat, [text.replace("pass", truth(one)) for text in turns_of(chat, turns=turn)])
        for chat, one in enumerate(ids("live", 8, 22))
        for turn in range(1, 7)
    ]
    sessions = [one | {"session_id": one["visit"]} for one in rows]
    unnamed, named = (
        bench.ok("estimate", "--traces", write_jsonl(bench.root / "live.jsonl", log))
        for log in (rows, sessions)
    )
    assert unnamed["design_effect"] == named["design_effect"] == pytest.approx(6)


def test_two_bad_sessions_do_not_make_a_judge_overfit(bench):
    bench.add(fails=320, passes=320, group=lambda one: one[:6] + str(int(one.split("-")[2]) // 8))
    bench.ok("tune")
    members = bench.members
    names = sorted({members.group_of[one] for one in bench.within("test", "fail")})
    bench.wrong = {one.trace_id for name in names[:2] for one in members.groups[name]}
    tested = bench.ok("final", "--yes")
    assert 0.8 < tested["catches"]["rate"] < 0.9
    assert tested["outcome"] == "validated"


def test_reviewers_who_differ_on_whole_sessions_have_a_wide_kappa(bench):
    labelled = bench.add(fails=40, passes=40, group=lambda one: one[:6] + str(int(one[7:]) // 8))
    rows = [{"id": one, "label": "pass" if int(one[7:]) < 8 else truth(one)} for one in labelled]
    load(bench, rows, "--labels-only", "--reviewer", "second")
    (pair,) = reviewer_pairs(bench.project, MODE)
    assert pair.kappa.value == pytest.approx(0.8)
    assert pair.kappa.low < 0.3, "nine sessions of ten agree, not 72 traces of 80"


def test_one_unsteady_session_is_little_evidence_of_the_flip_rate(bench):
    bench.add(fails=80, passes=80, group=lambda one: one[:6] + str(int(one[7:]) // 8))
    bench.ok("tune")
    members = bench.members
    bench.wrong = {m.trace_id for m in members.groups[members.group_of[bench.within("tuning")[0]]]}
    flips = bench.ok("tune", "--repeat", 1)["flips"]["verdicts"]
    assert flips["count"] == 8 and flips["high"] > 0.35


def test_an_audit_allows_for_failing_sessions_that_the_flags_do_not_show(bench):
    live = ids("live", 80, 240)
    bench.wrong = {one for at, one in enumerate(live) if (at % 8 == 0) != (at < 80)}
    rows = [record(one, session_id=at // 8) for at, one in enumerate(live)]
    bench.ok("audit", "--traces", write_jsonl(bench.root / "live.jsonl", rows), "--labels", 320)
    bench.label(live)
    found, ten_of_forty = bench.ok("audit"), share(10, 40)
    assert found["low"] == pytest.approx(ten_of_forty.low, abs=0.02)
    assert found["high"] == pytest.approx(ten_of_forty.high, abs=0.02)


def test_a_plan_asks_for_more_where_traces_come_in_groups():
    counts = {"caught": 36, "failures": 40, "agreed": 36, "good": 40, "rate": 0.1, "margin": 0.04}
    test = plan_margin(**counts, sample_effect=6, test_effects=(4, 4)).by_final_test
    failures, good, sampled = test.fail_labels / 4, test.pass_labels / 4, test.sampled / 6
    found = corrected_rate(
        caught=0.9 * failures, failures=failures, agreed=0.9 * good, good=good,
        flagged=0.18 * sampled, sampled=sampled,
    )  # fmt: skip
    assert found.high - found.low == pytest.approx(0.08, abs=0.008)


def with_a_repeat(repeat, fails, sessions, **fields):
    """400 traces, of which a quarter are copies of one."""
    rows = [record(one) for one in ids("live", fails, 300 - fails)]
    for at in range(100):
        rows.insert(4 * at, record(repeat) | {"id": f"copy{at}"})
    return [
        one | fields | ({"session_id": at % sessions} if sessions else {})
        for at, one in enumerate(rows)
    ]


@pytest.mark.parametrize("sessions", [0, 400, 101])
def test_the_range_holds_when_a_quarter_of_production_is_one_missed_failure(bench, sessions):
    bench.validate()
    bench.wrong = {"same-fail-0"}
    live = write_jsonl(bench.root / "live.jsonl", with_a_repeat("same-fail-0", 20, sessions))
    found = bench.ok("estimate", "--traces", live)
    assert found["low"] < 0.3 < found["high"] < 0.55
    assert bench.cli("gate", "--limit", "15%", "--traces", live).code == 1
    assert "25.0% of the sample is copies" in bench.cli("estimate", "--traces", live).err


def test_a_label_that_bears_out_a_repeated_verdict_narrows_the_range(bench):
    bench.validate()
    checked = bench.within("tuning", "pass")[0]
    live = write_jsonl(bench.root / "live.jsonl", with_a_repeat(checked, 20, 101))
    assert 0.05 < bench.ok("estimate", "--traces", live)["high"] < 0.2


def test_a_difference_holds_when_one_side_gains_a_repeated_missed_failure(bench):
    bench.validate()
    bench.wrong = {"same-fail-0"}
    rows = [record(one, release="a") for one in ids("old", 20, 380)]
    rows += with_a_repeat("same-fail-0", 20, 400, release="b")
    sides = ("--field", "release", "--before", "a", "--after", "b")
    found = bench.ok("difference", "--traces", write_jsonl(bench.root / "live.jsonl", rows), *sides)
    assert found["low"] < 0.25 < found["high"] < 0.55


def test_two_sessions_that_err_in_both_classes_are_no_bunch(bench):
    bench.add(fails=70, passes=70, group=lambda one: one[7:])
    bench.ok("split")
    sessions = sorted({one[7:] for one in bench.within("tuning")})
    place = {one: sessions.index(one[7:]) for one in bench.within("tuning")}
    rows = [record(one, shop=at // 5) for one, at in place.items()]
    bench.ok("import", write_jsonl(bench.root / "shops.jsonl", rows))
    bench.wrong = {one for one, at in place.items() if at < 2}
    assert bench.ok("tune")["next_move"]["bunch"] is None
