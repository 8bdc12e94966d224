"""Fifty slices of a large generated log of recorded verdicts: python benchmarks/slices.py [ROWS]"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from recorded import generated
from timing import TRUERATE, timed

import truerate

SLICES = 50


def sliced(prefix: str, count: int, rate: float, seed: int, *, labelled: bool):
    for number, (row, fails) in enumerate(generated(prefix, count, rate, seed)):
        row["team"] = f"team-{number % SLICES}"
        row["verdict"] = "fail" if row["scores"]["grounded"] < 0.5 else "pass"
        yield row | {"human": "fail" if fails else "pass"} if labelled else row


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        root, flagged = Path(name), Counter()
        project = truerate.init(
            root,
            mode="ungrounded",
            definition="The answer is not supported.",
            verdict_field="verdict",
            model_version="1",
            progress=False,
        )
        known = list(sliced("labelled", 100 * SLICES, 0.5, seed=1, labelled=True))
        project.import_traces(known, label="human")
        project.tune()
        project.final(yes=True)
        with (root / "log.jsonl").open("w") as log, (root / "verdicts.jsonl").open("w") as short:
            for row in (*known, *sliced("live", rows, 0.1, seed=2, labelled=False)):
                if "human" not in row:
                    flagged[row["team"]] += row["verdict"] == "fail"
                    print(json.dumps(row), file=log)
                kept = {key: row.get(key) for key in ("id", "team", "verdict", "human")}
                print(json.dumps(kept), file=short)
        for command in (
            ["estimate", "--traces", "log.jsonl"],
            ["check", "verdicts.jsonl", "--label", "human", "--verdict", "verdict"],
        ):
            timing = timed([*TRUERATE, *command, "--by", "team", "--json"], root)
            found = json.loads(timing.printed or "")["slices"]
            assert {one["slice"]["team"]: one["flagged"] for one in found} == flagged, found
            rates = sum(one["rate"] is not None for one in found)
            print(
                f"{command[0]} --by, {rows:,} rows, {rates} of {len(found)} slices with a rate: "
                f"{timing}, {timing.cpu:.1f} s of CPU"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
