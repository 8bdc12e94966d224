"""A recorded judge over a large generated log: python benchmarks/recorded.py [ROWS]"""

import json
import random
import sys
import tempfile
from pathlib import Path

import duckdb
from timing import TRUERATE, timed

import truerate


def generated(prefix: str, count: int, rate: float, seed: int):
    chance = random.Random(seed)
    for number in range(count):
        fails = chance.random() < rate
        yield (
            {
                "id": f"{prefix}-{number}",
                "input": f"Where is parcel {prefix}{number}, and when will it come? " * 2,
                "output": "It left our warehouse today and should be with you tomorrow. " * 4,
                "scores": {"grounded": round(chance.gauss(0.2 if fails else 0.8, 0.15), 4)},
            },
            fails,
        )


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        root, flagged = Path(name), 0
        project = truerate.init(
            root,
            mode="ungrounded",
            definition="The answer is not supported.",
            verdict_field="scores.grounded",
            model_version="1",
            fail_below=0.5,
            progress=False,
        )
        labelled = generated("labelled", 300, 0.5, seed=1)
        project.import_traces(
            [row | {"human": "fail" if fails else "pass"} for row, fails in labelled], label="human"
        )
        project.tune()
        project.final(yes=True)
        with (root / "log.jsonl").open("w") as log:
            for row, _ in generated("live", rows, 0.1, seed=2):
                flagged += row["scores"]["grounded"] < 0.5
                print(json.dumps(row), file=log)
        duckdb.sql(f"COPY (FROM '{root}/log.jsonl') TO '{root}/log.parquet'")
        for source in ("log.jsonl", "log.parquet"):
            timing = timed([*TRUERATE, "estimate", "--traces", source, "--json"], root)
            found = json.loads(timing.printed or "")
            assert (found["sampled"], found["flagged"]) == (rows, flagged), found
            size = (root / source).stat().st_size / 1e6
            print(
                f"{rows:,} rows of {source} ({size:,.0f} MB): {timing}, {timing.cpu:.1f} s of CPU"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
