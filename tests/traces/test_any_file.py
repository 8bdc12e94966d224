"""Seeded property tests: equivalent files give the same traces, and no file gives a traceback."""

import csv
import gzip
import io
import json
import random
from contextlib import suppress
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from truerate.errors import BadInput
from truerate.settings import FieldMapping
from truerate.traces import (
    Choice,
    Faults,
    LabelOptions,
    ReadOptions,
    open_source,
    read_source,
    staged_traces,
)

EXPORTS = sorted(p for p in (Path(__file__).parent / "exports").iterdir() if p.suffix != ".md")
ODD_VALUES = [
    None,
    "",
    "x",
    "[",
    "{}",
    0,
    -1,
    1e300,
    10**30,
    True,
    [],
    {},
    [[]],
    [None],
    [{}],
    {"a": 1},
]
ODD_VALUES += ["01/02/2026", '[{"role": 5}]', {"role": "user"}, {"type": "text"}, [["human", 1]]]
# No spreadsheet can hold control characters, and a bare carriage return is a line end there.
TEXT = st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"]) | st.sampled_from(",;\t\n\"'="))
ROWS = st.lists(
    st.fixed_dictionaries(
        {
            "id": st.from_regex(r"0?[0-9]{1,19}(e5)?", fullmatch=True),
            "input": TEXT.map("Q{}".format),
            "output": TEXT.map("A{}".format) | st.none(),
            "label": st.sampled_from(["pass", "fail", None]),
        }
    ).map(lambda row: dict(sorted(row.items()))),
    min_size=1,
    max_size=5,
    unique_by=lambda row: row["id"],
)


def outcome(path, labels="label", choice=None):
    fields = FieldMapping(accept=("no-answer",))  # Every generated answer may be blank.
    options = ReadOptions(fields=fields, labels=labels and LabelOptions(field=labels))
    staged = read_source(str(path), options, scratch=path.parent / ".scratch", choice=choice)
    return list(staged_traces(staged.path)), staged.labels


def as_lines(rows, **style):
    return "".join(json.dumps(row, **style) + "\n" for row in rows)


def as_table(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue()


def as_parquet(rows):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), file)
    return file.getvalue()


def as_workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for cells in (["Week 3"], [], list(rows[0]), *(list(row.values()) for row in rows)):
        book.active.append(cells)
    book.save(file)
    return file.getvalue()


def json_forms(rows):
    yield (
        "a.jsonl",
        as_lines(rows, ensure_ascii=False).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    )
    yield "b.jsonl", as_lines(rows).encode("utf-16")
    yield "c.json", as_lines(rows, sort_keys=True).rstrip().encode()
    yield "d.json", as_lines(rows, indent=2).encode()
    yield "e.json.gz", gzip.compress(json.dumps(rows).encode())
    yield "f.json", json.dumps({"data": rows, "meta": {}}).encode()


@settings(
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(ROWS)
def test_every_kind_of_file_gives_the_same_traces_and_labels(tmp_path, rows):
    (tmp_path / "clean.jsonl").write_text(as_lines(rows))
    traces, labels = outcome(tmp_path / "clean.jsonl")
    expected = [(row["id"], row["input"], row["output"] or "") for row in rows]
    assert [(trace.id, *(m.text for m in trace.messages)) for trace in traces] == expected
    for name, content in (
        *json_forms(rows),
        ("a.csv", as_table(rows).encode()),
        ("b.csv", f"Week 3, part 2\n\n{as_table(rows, ';')};;;\n".encode("utf-8-sig")),
        ("c.txt", as_table(rows, "\t").encode("utf-16")),
        ("a.parquet", as_parquet(rows)),
        ("a.xlsx", as_workbook(rows)),
    ):
        (tmp_path / name).write_bytes(content)
        assert outcome(tmp_path / name) == (traces, labels), name


def rows_of(export, scratch):
    (file,) = open_source(str(export), scratch, Faults())
    return json.loads(json.dumps([row for _, row in file.rows()], default=str))


@pytest.mark.parametrize("export", EXPORTS, ids=lambda path: path.name)
def test_an_export_gives_the_same_traces_in_every_form_of_json(tmp_path, export):
    (tmp_path / export.name).write_bytes(export.read_bytes())
    expected = outcome(tmp_path / export.name, None)
    for name, content in json_forms(rows_of(export, tmp_path)):
        (tmp_path / name).write_bytes(content)
        found = outcome(tmp_path / name, None)
        assert found == expected, name


def places(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def misshapen(rows, chance):
    for holder, key in chance.sample(list(places(rows)), 4):
        holder[key] = chance.choice(ODD_VALUES)
    return as_lines(rows).encode()


def damaged(content, chance):
    start = chance.randrange(len(content))
    filling = chance.choice([b"", b'"', b"\n", b"\0", b"\xff", chance.randbytes(8)])
    return content[:start] + filling + content[start + chance.choice([0, 1, 8, len(content)]) :]


def survive(export, folder, seeds):
    rows = json.dumps(rows_of(export, folder))
    for seed in seeds:
        chance, path = random.Random(seed), folder / export.name
        if seed % 3:
            path = folder / "rows.jsonl"
            path.write_bytes(misshapen(json.loads(rows), chance))
        else:
            path.write_bytes(damaged(export.read_bytes(), chance))
        with suppress(BadInput):
            outcome(path, chance.choice([None, "correct"]), Choice(size=chance.choice([None, 1])))


@pytest.mark.parametrize("export", EXPORTS, ids=lambda path: path.name)
def test_a_damaged_export_is_read_or_refused_with_no_traceback(tmp_path, export):
    survive(export, tmp_path, range(24))


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.csv", "a.json.gz"])
def test_a_damaged_plain_file_is_read_or_refused_with_no_traceback(tmp_path, name):
    row = {"id": "a", "input": "q", "output": "a", "time": "2026-01-01", "correct": "pass"}
    rows = [row | {"steps": "[]", "context": "c", "system": "s", "tool_calls": "[]"}]
    writers = {"xlsx": as_workbook, "parquet": as_parquet, "csv": lambda x: as_table(x).encode()}
    write = writers.get(name[2:], lambda x: gzip.compress(json.dumps(x).encode()))
    (tmp_path / "clean").mkdir()
    (tmp_path / "clean" / name).write_bytes(write(rows))
    survive(tmp_path / "clean" / name, tmp_path, range(60))
