import json
import shutil

import duckdb
import pytest

import truerate
from truerate.errors import BadInput
from truerate.reports.slice_plots import rate_by_slice
from truerate.samples import census

from support.projects import cli, record, truth
from support.slices import by_name, label_audits, labelled, rows, validated

LIVE = rows("live", {"a": 400, "b": 200, "c": 200, "x": 5, "y": 4})
BY = "system_name"


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return validated(tmp_path_factory.mktemp("slices")).root


@pytest.fixture
def project(template, tmp_path):
    return truerate.Project(shutil.copytree(template, tmp_path / "copy"), progress=False)


def holds(found, rate):
    return found.low <= rate <= found.high


def test_only_a_slice_with_its_own_labels_has_a_rate_until_the_offered_audit(project):
    found = project.estimate(traces=LIVE, by=BY)
    slices = by_name(found)
    assert {name: one.traffic for name, one in slices.items()} == {
        "a": 400,
        "b": 200,
        "c": 200,
        "other": 9,
    }
    assert slices["a"].basis == "final_test"
    assert holds(slices["a"], 0.1)
    worst = found.to_dict()["slices"][2]
    assert (worst["slice"], worst["flagged"], worst["sampled"]) == ({BY: "c"}, 38, 200)
    assert (worst["rate"], worst["low"], worst["high"], slices["b"].rate) == (None,) * 4

    # The offer is for the sample that was shown, though another was judged in between.
    project.estimate(traces=rows("between", {"a": 50}))
    offered = project.estimate(traces=LIVE, by=BY).next_steps[0]
    assert getattr(project, offered.action)(**offered.arguments).sample_id == found.sample_id
    label_audits(project)
    audited = project.audit()
    slices = by_name(audited)
    assert {one.basis for one in slices.values()} == {"own_audit"}
    assert sum(one.labels for one in slices.values()) == offered.arguments["labels"]
    assert [holds(slices[name], rate) for name, rate in (("b", 0.1), ("c", 0.6))] == [True, True]
    assert (slices["c"].differs, slices["other"].differs) == ("higher", None)
    assert holds(audited, 180 / 809)
    assert audited.drift == "drifted"
    assert project.estimate(traces=LIVE).rate == audited.rate

    # Later traffic has twice as much of c, and each slice keeps its own error rates.
    later = rows("later", {"a": 200, "c": 200})
    carried = by_name(project.estimate(traces=later, by=BY))["c"]
    assert (carried.basis, holds(carried, 0.6)) == ("recent_audits", True)
    alone = project.estimate(traces=later, where=f"{BY} = c")
    assert (alone.rate, alone.low) == pytest.approx((carried.rate, carried.low))


def test_a_condition_uses_only_the_labels_that_meet_it(project):
    row = by_name(project.estimate(traces=LIVE, by=BY))["a"]
    alone = project.estimate(traces=LIVE, where=f"{BY} = a")
    assert (alone.rate, alone.low, alone.high) == pytest.approx((row.rate, row.low, row.high))
    unknown = project.estimate(traces=LIVE, where=f"{BY} = c")
    assert (unknown.rate, unknown.contradiction) == (None, "too_few_labels")
    assert f"where='{BY} = c'" in str(unknown)
    assert project.audit(labels=10).population == "production"
    assert project.audit(where=f"{BY} = c", labels=40).sample_id == unknown.sample_id
    label_audits(project)
    assert holds(project.estimate(traces=LIVE, where=f"{BY} = c"), 0.6)


def test_stored_slices_follow_labels_and_lose_forgotten_values(project):
    secret = [row | {BY: "SECRET"} if row[BY] == "c" else row for row in LIVE]
    project.audit(traces=secret, labels=60)
    assert by_name(project.audit(by=BY))["SECRET"].rate is None
    project.audit(by=BY, labels=100)
    label_audits(project, most=8)
    assert project.audit().rate is None
    label_audits(project)
    query = "SELECT rate FROM slices WHERE newest AND slice LIKE '%SECRET%'"
    (table,) = project.slices()
    assert project.sql(query).rows == ({"rate": by_name(table)["SECRET"].rate},)
    assert by_name(table)["SECRET"].rate > 0.3

    project.forget([row["id"] for row in secret if row[BY] == "SECRET"], yes=True)
    assert not project.sql("FROM slices WHERE slice LIKE '%SECRET%'").rows
    (after,) = project.slices()
    assert (after.unplaced, by_name(after)["a"].high > by_name(table)["a"].high) == (200, True)


def test_sealed_copies_and_no_verdicts_count_in_their_own_slice(tmp_path):
    project = truerate.init(
        tmp_path, mode="wrong", definition="Wrong.", verdict_field="said", model_version="1"
    )
    known = rows("known", {"a": 100}, rate=0.5)
    project.import_traces(labelled(known), label="human")
    project.split()
    tested = {row["trace_id"] for row in project.sql("FROM splits WHERE split = 'test'").rows}
    sealed = next(row for row in known if row["id"] in tested and truth(row["id"]) == "fail")
    copies = [sealed | {"id": f"copy-fail-{number}", BY: "b"} for number in range(100)]
    blank = [row | {"said": None} for row in rows("blank", {"a": 100}, rate=0.8)]
    project.audit(traces=[*rows("live", {"a": 100, "b": 100}), *copies, *blank], by=BY)
    label_audits(project)
    slices = by_name(project.audit())
    assert (slices["b"].traffic, slices["b"].sampled, slices["a"].no_verdict) == (200, 100, 100)
    assert (holds(slices["b"], 0.55), holds(slices["a"], 0.45)) == (True, True)
    assert min(slices["a"].low, slices["b"].low) > 0.25


def test_ties_relabels_and_groups_widen_only_their_own_slice(project):
    live = [
        row | {"session": "one" if row[BY] == "c" else row["id"]}
        for row in rows("live", dict.fromkeys("abcd", 30), rate=0.5)
    ]
    project.audit(traces=[row | {"said": truth(row["id"])} for row in live], by=BY, labels=120)
    label_audits(project)
    before = by_name(project.audit())
    assert before["c"].high > before["d"].high + 0.1

    def passes(system):
        return [{"id": f"live{system}-pass-{number}", "human": "fail"} for number in range(6)]

    project.import_traces(passes("a"), label="human", labels_only=True, reviewer="second")
    project.import_traces(passes("b"), label="human", labels_only=True, reviewer="unnamed")
    after = by_name(project.audit())
    assert min(after["a"].high, after["b"].high) > before["a"].high + 0.1
    assert (after["b"].rate, after["d"]) == (before["b"].rate, before["d"])


def test_a_recorded_judges_slices_are_counted_on_every_row(project, monkeypatch):
    monkeypatch.setattr(census, "KEPT_WHOLE", 300)
    found = project.estimate(traces=LIVE, by=BY, sample=300)
    assert [(one.traffic, one.sampled, one.flagged) for one in found.slices] == [
        (len(own), len(own), sum(row["said"] == "fail" for row in own))
        for one in found.slices
        if (own := [row for row in LIVE if row[BY] in one.name.replace("other", "xy")])
    ]
    assert project.estimate(traces=LIVE, where=f"{BY} = a", sample=300).sampled == 400


def test_a_column_called_system_slices_though_it_is_read_as_the_system_prompt(project):
    live = [row | {"system": row[BY]} for row in LIVE]
    found = project.audit(traces=live, by="system", labels=10)
    assert [(one.name, one.traffic) for one in found.slices[:2]] == [("a", 400), ("b", 200)]


def test_a_field_that_no_trace_has_is_refused_before_any_call(bench):
    live = bench.production(5, 5)
    ran = bench.cli("audit", "--traces", live, "--by", "lang")
    assert (ran.code, "'lang'" in ran.err, bench.server.prompts) == (2, True, [])


def test_agreement_slices_the_tuning_traces_alone(project):
    found = project.agreement(by=BY)
    assert sum(one.sampled for one in found.slices) == found.catches.total + found.agrees.total
    assert sum(one.catches.count for one in found.slices) == found.catches.count
    assert {one.rate for one in found.slices} == {None}
    alone = project.agreement(where=f"{BY} = a")
    assert (alone.catches, alone.agrees) == (found.slices[0].catches, found.slices[0].agrees)
    with pytest.raises(BadInput, match="'lang'"):
        project.agreement(by="lang")


def checked(data, **options):
    return truerate.check(data, label="human", verdict="said", progress=False, **options)


def test_check_corrects_each_slice_with_its_own_labelled_rows():
    known = labelled(rows("known", {"a": 200, "b": 10, "c": 200}, rate=0.5))
    slices = by_name(checked([*known, *LIVE], by=BY))
    assert (holds(slices["a"], 0.1), holds(slices["c"], 0.6)) == (True, True)
    assert (slices["b"].rate, slices["b"].why_no_rate) == (None, "too_few_labels")
    assert (slices["c"].differs, slices["c"].catches.count) == ("higher", 30)
    assert (slices["c"].catches_differs, slices["c"].agrees_differs) == ("lower", None)
    alone = checked([*known, *LIVE], where=f"{BY} = c").estimate
    assert (alone.rate, alone.high) == (slices["c"].rate, slices["c"].high)
    assert [(one.sampled, one.rate) for one in checked(known, by=BY).slices] == [
        (200, None),
        (200, None),
        (10, None),
    ]
    with pytest.raises(BadInput, match="'lang'"):
        checked(known, by="lang")


def test_untidy_values_make_tidy_slices(tmp_path):
    spellings = {
        "1": [1, "1", 1.0, " 1.0 "],
        None: [None, "", " ", []],
        "a, b": [["a", "b"], ["b", "a"], '["a", "b"]', ["a", "b", "a"]],
        "other": ["other"] * 4,
        "<b>$x$": ["<b>$x$"] * 4,
    }
    values = [one for same in spellings.values() for one in same * 3] + list(range(100, 400))
    made = [
        record(f"k-{'fail' if at % 2 else 'pass'}-{at}", said="pass", meta={"Kind": value})
        for at, value in enumerate(values)
    ]
    found = checked(labelled(made), by="meta.kind")
    assert {one.slice["meta.kind"]: (one.traffic, one.folded) for one in found.slices} == {
        **dict.fromkeys(spellings, (12, 0)),
        "other (small slices)": (300, 300),
    }
    assert "&lt;b&gt;$x$" in rate_by_slice(found.slices)


def test_a_file_of_labels_takes_its_slices_from_the_file_of_verdicts(tmp_path):
    made = rows("k", {"a": 40, "c": 40}, rate=0.5, lang="de")
    labels = [{"id": row["id"], "human": truth(row["id"])} for row in made]
    for name, held in (("1", labels), ("2", made)):
        (tmp_path / f"{name}.json").write_text(json.dumps(held))
    by = ("--by", f"{BY},lang", "--json")
    slices = cli("check", tmp_path, "--label", "human", "--verdict", "said", *by).json["slices"]
    assert [(one["slice"], one["catches"]["count"]) for one in slices] == [
        ({BY: "a", "lang": "de"}, 19),
        ({BY: "c", "lang": "de"}, 6),
    ]


def test_a_dashboard_has_the_slices_that_labels_and_undoing_them_give(project):
    def on_dashboard():
        with duckdb.connect(project.root / "data/truerate.duckdb", read_only=True) as views:
            return views.sql(
                "SELECT low, high FROM slices WHERE newest ORDER BY position"
            ).fetchall()

    def worked_out():
        return [(one.low, one.high) for one in project.audit(by=BY).slices]

    project.audit(traces=LIVE, by=BY, labels=60)
    label_audits(project, most=59)
    before = on_dashboard()
    assert before == worked_out()
    with project.label(queue="audit") as session:
        session.answer(session.next(), fail=True)
        assert worked_out() != before
        session.undo()
    assert on_dashboard() == before
