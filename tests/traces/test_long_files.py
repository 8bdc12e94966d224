"""Finding the lines of a JSON Lines file."""

import gzip
import json

from truerate.traces import ReadOptions, draw_sample, staged_traces


def test_a_sample_is_the_same_whether_or_not_the_file_can_be_sought_in(tmp_path):
    rows = (
        {"id": f"t{n}", "input": "é" * (n % 300), "output": f"Answer {n}."} for n in range(12_000)
    )
    lines = (
        json.dumps(row, ensure_ascii=False) + "\r\n" + "\n" * (n % 7 == 0)
        for n, row in enumerate(rows)
    )
    data = "".join(lines).encode("utf-8-sig")
    drawn = []
    for name, saved in (("a.jsonl", data), ("a.jsonl.gz", gzip.compress(data, 1))):
        (tmp_path / name).write_bytes(saved)
        sample = draw_sample(
            str(tmp_path / name), ReadOptions(), size=40, seed="", scratch=tmp_path
        )
        drawn.append(list(staged_traces(sample.path)))
    assert len(drawn[0]) == 40
    assert drawn[0] == drawn[1]


def test_lines_may_end_in_a_bare_carriage_return(read, tmp_path):
    rows = [json.dumps({"id": name, "input": "Open?", "output": "Yes."}) for name in "ab"]
    (tmp_path / "a.jsonl").write_bytes("\r".join(rows).encode())
    assert [trace.id for trace in read(tmp_path / "a.jsonl")[1]] == ["a", "b"]
