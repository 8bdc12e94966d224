"""The same rows under other ids are the same traces. Repeats in new traffic are not."""

import pytest

from truerate.settings import edit_settings

from support.projects import record, write_jsonl


def rows(numbers, *keys, says=lambda n: max(n, 2), **fields):
    """The first three say the same. Each key is a column of ids."""
    return [
        {"input": record(says(n))["input"], "output": "Soon.", "human": ("fail", "pass")[n % 2]}
        | {key: f"{key}-{n}" for key in keys}
        | fields
        for n in numbers
    ]


def imported(bench, name, given, key=None, *flags):
    path = write_jsonl(bench.root / f"{name}.jsonl", given)
    return bench.ok("import", path, "--label", "human", *(("--id", key) if key else ()), *flags)


@pytest.mark.parametrize(
    ("first_keys", "first_id", "second_keys", "second_id"),
    [
        (["ticket"], None, ["ticket"], "ticket"),
        ([], None, ["id"], None),
        (["ticket"], "ticket", [], None),
        (["ticket", "row"], "ticket", ["ticket", "row"], "row"),
        (["ticket"], "ticket", ["row"], "row"),
        (["id", "row"], None, ["id", "row"], "row,id"),
    ],
)
def test_rows_under_other_ids_keep_their_traces_and_show_a_tie(
    bench, first_keys, first_id, second_keys, second_id
):
    imported(bench, "maria", rows(range(12), *first_keys), first_id, "--reviewer", "maria")
    second = rows(range(14), *second_keys)
    second[5]["human"] = "fail"
    report = imported(bench, "tom", second, second_id, "--reviewer", "tom")
    assert (report["traces"], report["known_traces"], report["labels"]) == (2, 12, 14)
    assert sum(one.conflict for one in bench.members.all) == 1
    again = imported(bench, "tom", second, second_id, "--reviewer", "tom")
    assert (again["traces"], again["labels"]) == (0, 0)


def test_repeats_are_paired_by_an_id_that_was_kept_as_a_field(bench):
    imported(bench, "maria", rows(range(12), "ticket"), None, "--reviewer", "maria")
    few_of_many = rows([1, 0, *range(20, 30)], "ticket")
    assert imported(bench, "tom", few_of_many, "ticket", "--reviewer", "tom")["traces"] == 10
    assert not any(one.conflict for one in bench.members.all)


def test_the_other_id_reaches_the_trace_from_then_on(bench):
    imported(bench, "maria", rows(range(4)), None, "--reviewer", "maria")
    imported(bench, "maria", rows(range(4), "id"), None, "--reviewer", "maria")
    imported(bench, "tom", [{"id": "id-3", "human": "fail"}], None, "--reviewer", "tom")
    assert sum(one.conflict for one in bench.members.all) == 1
    assert bench.ok("forget", "id-3")["traces"] == 1
    assert imported(bench, "cy", rows(range(4), "row"), "row", "--reviewer", "cy")["traces"] == 0
    assert bench.sql("SELECT count(*), count(content) FROM traces") == [(4, 3)]


def test_an_id_and_a_better_reading_may_come_together(bench):
    given = rows(range(2, 8), "ticket", sources=["Parcels take a day."])
    imported(bench, "in", given)
    report = imported(bench, "in", given, "ticket", "--context", "sources")
    assert (report["traces"], report["new_readings"]) == (0, 6)


def test_an_id_that_was_redacted_as_a_field_tells_no_rows_apart(bench):
    edit_settings(bench.root / "truerate.toml", {("project",): {"redact": [r"ticket-\d+"]}})
    imported(bench, "maria", rows(range(4), "ticket"))
    assert imported(bench, "tom", rows(range(4), "ticket"), "ticket")["traces"] == 0


def all_repeats(*keys, **fields):
    return rows(range(20, 30), *keys, says=lambda n: n - 18, **fields)


@pytest.mark.parametrize(
    ("first", "later", "key"),
    [
        (rows(range(12), "id"), all_repeats("id"), None),
        (rows(range(12), "ticket"), all_repeats("ticket"), "ticket"),
        (rows(range(12), "id"), rows(range(2, 12), "id"), "source_file,id"),
        (rows(range(12), date="2026-03-01"), all_repeats("id", date="2026-03-02"), None),
        (rows(range(12), session="a"), all_repeats("id", session="b"), None),
        (rows(range(12)), rows([3, 4, *range(20, 28)], "id"), None),
    ],
    ids=["one id field", "id kept as a field", "a file a system", "time", "group", "only a few"],
)
def test_exact_repeats_in_new_traffic_are_new_traces(bench, first, later, key):
    imported(bench, "first", first)
    assert imported(bench, "later", later, key)["traces"] == 10
