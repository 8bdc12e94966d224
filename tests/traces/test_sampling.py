import gzip
import json
import random
import zlib
from collections import Counter
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from truerate.errors import BadInput, Incomplete, TruerateError
from truerate.traces import ReadOptions, draw_sample, staged_traces
from truerate.traces.readers import reader as reading

from support.s3_server import s3_bucket

START = datetime(2026, 3, 1)


def rows(count, ids=True):
    return [
        ({"id": f"t{n}"} if ids else {})
        | {"input": f"question {n}", "output": f"answer {n}", "session_id": f"s{n // 2}"}
        | {"timestamp": f"{(START + timedelta(minutes=n)).isoformat()}Z"}
        for n in range(count)
    ]


def write(path, records):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture
def draw(tmp_path):
    def draw(source, size, seed="a", **more):
        scratch = tmp_path / ".scratch"
        drawn = draw_sample(
            str(source), ReadOptions(), size=size, seed=seed, scratch=scratch, **more
        )
        traces = {trace.id: trace for trace in staged_traces(drawn.path)}
        assert len(traces) == drawn.size
        return drawn, traces

    return draw


@pytest.mark.parametrize("ids", [True, False])
def test_a_sample_ignores_the_order_of_rows_and_files(tmp_path, draw, ids):
    records = rows(300, ids)
    drawn, whole = draw(write(tmp_path / "all.jsonl", records), 40)
    random.Random(1).shuffle(records)
    write(tmp_path / "parts/b.jsonl", records[:100])
    part = write(tmp_path / "part.jsonl", records[100:])
    (tmp_path / "parts/a.jsonl.gz").write_bytes(gzip.compress(part.read_bytes()))
    assert (drawn.size, drawn.population) == (40, 300)
    assert draw(tmp_path / "parts", 40)[1] == whole
    assert draw(tmp_path / "parts/*.jsonl*", 40)[1] == whole
    assert draw(tmp_path / "all.jsonl", 40, seed="b")[1] != whole


def test_parquet_and_json_give_the_sample_that_json_lines_gives(tmp_path, draw):
    window = (START + timedelta(minutes=20), START + timedelta(minutes=220))
    pq.write_table(pa.Table.from_pylist(rows(300)), tmp_path / "a.parquet")
    (tmp_path / "a.json").write_text(json.dumps(rows(300), indent=1))
    expected = draw(write(tmp_path / "a.jsonl", rows(300)), 30, window=window)[1]
    assert draw(tmp_path / "a.parquet", 30, window=window)[1] == expected
    assert draw(tmp_path / "a.json", 30, window=window)[1] == expected


def test_smaller_samples_nest_and_a_late_trace_displaces_at_most_one(tmp_path, draw):
    path = write(tmp_path / "log.jsonl", rows(100))
    assert draw(path, 10)[1].keys() < draw(path, 50)[1].keys() < draw(path, None)[1].keys()
    for count in range(101, 110):
        before = draw(path, 50)[1].keys()
        assert len(before - draw(write(path, rows(count)), 50)[1].keys()) <= 1


def test_exact_repeats_with_no_id_each_keep_their_chance(tmp_path, draw):
    same = [{"input": "hi", "output": "canned"}] * 300
    others = [{"input": "hi", "output": f"answer {n}"} for n in range(700)]
    path = write(tmp_path / "log.jsonl", same + others)
    replies = Counter()
    for seed in range(20):
        drawn, traces = draw(path, 100, seed=str(seed))
        replies.update(trace.messages[-1].text for trace in traces.values())
    assert drawn.population == 1000
    assert 600 - 60 < replies["canned"] < 600 + 60


def test_a_row_logged_twice_with_its_id_is_one_trace(tmp_path, draw):
    drawn, _ = draw(write(tmp_path / "log.jsonl", rows(50) * 2), 20)
    assert (drawn.size, drawn.population) == (20, 50)


def test_ids_that_traces_share_are_refused(tmp_path, draw):
    records = [row | {"id": row["session_id"]} for row in rows(100)]
    with pytest.raises(BadInput, match="other content"):
        draw(write(tmp_path / "log.jsonl", records), 10)


def test_a_window_holds_its_start_and_not_its_end(tmp_path, draw):
    records = rows(30)
    records[12]["timestamp"] = "2026-03-01T02:12:00+02:00"
    records[13]["timestamp"] = (START + timedelta(minutes=13)).replace(tzinfo=UTC).timestamp()
    window = (START + timedelta(minutes=10), (START + timedelta(minutes=15)).replace(tzinfo=UTC))
    drawn, traces = draw(write(tmp_path / "log.jsonl", records), 100, window=window)
    assert sorted(traces) == ["t10", "t11", "t12", "t13", "t14"]
    assert drawn.population == 5


def test_a_window_over_traces_with_no_time_is_an_error_not_an_empty_window(tmp_path, draw):
    path = write(tmp_path / "log.jsonl", [{"input": "a", "output": "b"}])
    with pytest.raises(BadInput, match="has a time"):
        draw(path, 5, window=(START, START + timedelta(days=1)))


def test_an_empty_source_gives_an_empty_sample(tmp_path, draw):
    (tmp_path / "logs").mkdir()
    for source in (write(tmp_path / "empty.jsonl", []), tmp_path / "logs", tmp_path / "none*"):
        drawn, _ = draw(source, 10)
        assert (drawn.size, drawn.population) == (0, 0)


@pytest.mark.parametrize("size", [3, None])
def test_only_a_last_line_may_be_half_written(tmp_path, draw, size):
    path = write(tmp_path / "log.jsonl", rows(20))
    path.write_text(path.read_text() + '{"id": "t99", "inp')
    drawn, _ = draw(path, size)
    assert drawn.population == 20
    assert "half-written" in drawn.notes[0]
    path.write_text(path.read_text() + "\n")
    with pytest.raises(BadInput, match=r"log\.jsonl, line 21"):
        draw(path, size)


@pytest.mark.parametrize("last", ["c,q", 'c,q,"two\nlin'])
def test_a_csv_logs_half_written_last_row_is_passed_over(tmp_path, draw, last):
    (tmp_path / "log.csv").write_text(f"id,input,output\na,q,a\nb,q,a\n{last}")
    drawn, traces = draw(tmp_path / "log.csv", 10)
    assert (sorted(traces), len(drawn.notes)) == (["a", "b"], 1)


def test_a_gzip_log_that_is_still_open_gives_its_whole_lines(tmp_path, draw):
    packer = zlib.compressobj(wbits=31)
    text = write(tmp_path / "log.jsonl", rows(20)).read_bytes()[:-5]
    (tmp_path / "log.gz").write_bytes(packer.compress(text) + packer.flush(zlib.Z_SYNC_FLUSH))
    assert draw(tmp_path / "log.gz", None)[0].size == 19


def test_a_log_with_no_content_is_an_error_not_an_empty_window(tmp_path, draw):
    blank = [row | {"input": None, "output": None} for row in rows(50)]
    with pytest.raises(BadInput, match="50 of the 50 traces read are blank"):
        draw(write(tmp_path / "log.jsonl", blank), 5)


def test_a_bucket_gives_the_sample_that_the_same_files_give_on_disk(tmp_path, draw):
    local = write(tmp_path / "log.jsonl", rows(60))
    lines = local.read_bytes().splitlines(keepends=True)
    with s3_bucket("logs") as put:
        put("app/1/a.jsonl", b"".join(lines[:30]))
        put("app/2/b.jsonl.gz", gzip.compress(b"".join(lines[30:])))
        put("app/_SUCCESS", b"done")
        for source in ("s3://logs/app", "s3://logs/app/*/*.jsonl*", "s3://logs/**/?.json*"):
            assert draw(source, 20)[1] == draw(local, 20)[1]
        for source in ("s3://logs/app/1/a.jsonl", "s3://logs/app/[!2]/*.jsonl*"):
            assert draw(source, None)[0].size == 30
        assert draw("s3://logs/tomorrow/*.jsonl", 20)[0].size == 0
        with pytest.raises(TruerateError, match="s3://typo"):
            draw("s3://typo/app/*.jsonl", 20)


def test_a_log_that_is_rotated_while_it_is_read_gives_no_sample(tmp_path, draw, monkeypatch):
    path = write(tmp_path / "log.jsonl", rows(100))
    # The check of a file's first rows comes once it is open, and before it is sampled.
    monkeypatch.setattr(reading, "check_head", lambda *_: write(path, rows(10)))
    with pytest.raises(Incomplete, match="was replaced"):
        draw(path, 5)
