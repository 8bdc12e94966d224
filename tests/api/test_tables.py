"""A table gives what the same rows in a file give."""

import itertools
from datetime import UTC, datetime, timedelta

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import truerate
from truerate.projects import open_project

from support.projects import DEFINITION, MODE, ids, record, truth, write_jsonl

FORMS = {
    "dicts": list,
    "generator": iter,
    "pandas": pd.DataFrame,
    "pandas on Arrow": lambda rows: pd.DataFrame(rows).convert_dtypes(dtype_backend="pyarrow"),
    "pandas records": lambda rows: pd.DataFrame(rows).convert_dtypes().to_dict("records"),
    "polars": pl.DataFrame,
    "lazy polars": pl.LazyFrame,
    "arrow": pa.Table.from_pylist,
    "duckdb": lambda rows: duckdb.from_arrow(pa.Table.from_pylist(rows)),
}
STORED = "SELECT trace_id, content, fields, group_id, time FROM {stored.traces} ORDER BY trace_id"


@pytest.fixture
def new_project(tmp_path):
    folders = (tmp_path / str(number) for number in itertools.count())
    return lambda: truerate.init(
        next(folders), mode=MODE, definition=DEFINITION, model="m", command="true"
    )


@pytest.fixture
def stored(new_project):
    def traces_and_labels(data, **options):
        project = new_project()
        project.import_traces(data, **options)
        labels = project.sql("SELECT trace_id, label FROM current_labels ORDER BY 1").rows
        return open_project(project.root).store.tuples(STORED), labels

    return traces_and_labels


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_files_traces_and_labels(form, stored, tmp_path):
    rows = [
        {"id": 7, "input": "2 + 2?", "output": 4, "human": 1, "stars": 5, "score": 0.5},
        {"id": 8, "input": "2 + 3?", "output": 6, "human": 0, "stars": None, "score": None},
        {
            "id": None,
            "input": "Är det 🙂?",
            "output": None,
            "human": None,
            "stars": 2,
            "score": 1.5,
        },
    ]
    options = {"label": "human", "fail_value": 0}
    from_file = stored(write_jsonl(tmp_path / "rows.jsonl", rows), **options)
    assert from_file[1] == ({"trace_id": "7", "label": "pass"}, {"trace_id": "8", "label": "fail"})
    assert stored(FORMS[form](rows), **options) == from_file


@pytest.mark.parametrize("form", ["dicts", "pandas", "polars", "duckdb"])
@pytest.mark.parametrize("with_ids", [True, False])
def test_every_form_gives_the_files_sample(form, with_ids, stored, tmp_path):
    start = datetime(2026, 3, 1, tzinfo=UTC)
    rows = [
        ({"id": n} if with_ids else {})
        | {"input": f"q{n}", "output": "a", "time": start + timedelta(hours=n)}
        for n in range(100)
    ]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "rows.parquet")
    assert stored(FORMS[form](rows), sample=10) == stored(tmp_path / "rows.parquet", sample=10)


def test_an_untidy_frame_gives_the_tidy_files_traces(stored, tmp_path):
    chats = [
        [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}],
        [
            {"role": "user", "content": [{"type": "text", "text": "Where?"}]},
            {"role": "assistant", "content": "Here", "name": "bot"},
        ],
    ]
    frame = pd.DataFrame(
        {
            "messages": [chats[0], np.array(chats[1], dtype=object)],
            "context": [np.array(["one", "two"]), np.nan],
            "label": pd.Categorical(["fail", None]),
            "time": pd.to_datetime(["2026-03-01 10:00:00.000000001", None]).tz_localize("CET"),
            "plan": pd.array([pd.NA, "pro"], dtype="string"),
            "extra": [{1: np.int64(2), "big": 10**30, "gone": pd.NA}, {"seen": np.bool_(True)}],
            2026: pd.Categorical([np.nan, 3.0]),
        },
        index=pd.Index(["a", "b"], name="id"),
    )
    rows = [
        {"id": "a", "messages": chats[0], "context": ["one", "two"], "label": "fail"}
        | {"time": "2026-03-01T09:00:00Z", "extra": {"1": 2, "big": 10**30, "gone": None}},
        {"id": "b", "messages": chats[1], "plan": "pro", "extra": {"seen": True}, "2026": 3},
    ]
    from_file = stored(write_jsonl(tmp_path / "rows.jsonl", rows), label="label")
    assert [row[0] for row in from_file[0]] == ["a", "b"]
    assert stored(frame, label="label") == from_file


def test_polars_objects_are_read_as_they_are(stored):
    chat = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": [{"text": "Yes"}]}]
    frame = pl.DataFrame([pl.Series("messages", [chat], dtype=pl.Object)])
    assert stored(frame) == stored([{"messages": chat}])


def test_an_index_with_no_name_is_a_field_unless_it_counts_rows(stored):
    rows = [{"input": "q", "output": "a"}, {"input": "r", "output": "b"}]
    assert stored(pd.DataFrame(rows, index=[5, 3])) == stored(rows)
    named, _ = stored(pd.DataFrame(rows, index=["x", "y"]), id="index")
    assert [row[0] for row in named] == ["x", "y"]


def test_columns_are_named_by_number_or_by_two_headings(stored):
    tidy = stored([{"input": "q", "output": "a", "label": "fail"}], label="label")
    assert stored(pd.DataFrame([["q", "a", "fail"]]), input=0, output=1, label=2) == tidy
    headings = pd.MultiIndex.from_tuples([("input", ""), ("output", ""), ("scores", "human")])
    frame = pd.DataFrame([["q", "a", "fail"]], columns=headings)
    assert stored(frame, label="scores.human") == tidy


def _holding_itself():
    row = record("a")
    row["again"] = row
    return [row]


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (pd.DataFrame(columns=["input", "output"]), "The table has no rows."),
        ([], "The table has no rows."),
        (pd.DataFrame([["q", "a", "b"]], columns=["input", 1, "1"]), "2 columns named '1'"),
        (pa.table([["q"], ["a"]], names=["input", "input"]), "2 columns named 'input'"),
        ([record("a"), "b"], "the table, row 2: it is of type str"),
        ([record("a", label="pass"), record("b", label="maybe")], "the table, row 2: the label"),
        (pd.DataFrame([record(2**60), record(None)]), "row 1: its id is a number too long"),
        (_holding_itself(), "the table, row 1: it is nested"),
        ([record("a")], "the table has no field 'label'"),
        (record("a"), "This is of type dict."),
        (pa.chunked_array([["a"]]), "This is of type ChunkedArray."),
        (None, "Name a file to import."),
    ],
)
def test_a_bad_table_is_refused_by_name_and_leaves_no_copy(data, said, new_project):
    project = new_project()
    with pytest.raises(truerate.BadInput) as refusal:
        project.import_traces(data, label="label")
    assert said in str(refusal.value) and "scratch" not in str(refusal.value)
    assert project.sql("FROM traces").rows == ()
    assert list((project.root / "data" / "scratch").iterdir()) == []


def test_a_filled_sheet_comes_back_as_a_frame(new_project, tmp_path):
    project = new_project()
    project.import_traces(map(record, ids("a", 2, 2)))
    sheet = pd.read_csv(project.sheet(tmp_path / "sheet.csv", reviewer="first").path)
    imported = project.import_traces(sheet.assign(label="pass"))
    assert (imported.traces, imported.labels) == (0, 4)


def test_check_reads_a_frame_whose_labels_a_gap_made_floats(tmp_path):
    rows = [
        record(one, human=int(truth(one) == "fail"), judge=truth(one) == "fail")
        for one in ids("a", 20, 30)
    ] + [record(one, human=None, judge=truth(one) == "fail") for one in ids("live", 10, 90)]
    options = {"label": "human", "verdict": "judge", "fail_value": 1}
    found = truerate.check(pd.DataFrame(rows), **options)
    assert (found.catches.total, found.agrees.total) == (20, 30)
    assert found.estimate.rate == pytest.approx(0.1)
    assert found == truerate.check(write_jsonl(tmp_path / "rows.jsonl", rows), **options)


def test_a_querys_rows_are_an_arrow_table_too(new_project):
    found = new_project().sql("SELECT range AS n, NULL AS blank FROM range(60)")
    assert found.rows[1] == {"n": 1, "blank": None}
    assert pl.DataFrame(found)["n"].sum() == found.to_arrow().to_pandas()["n"].sum() == 1770
    assert (len(found.lines), str(found).splitlines()[-1]) == (61, "and 10 more")


def test_no_query_lists_the_views(new_project):
    assert {"name": "estimates"} in new_project().sql().rows
