"""What a peer's script is asked to do. It runs in the peer's own environment."""

import json
import sys
from pathlib import Path

_traces, _prompt, MODEL, URL, _concurrency = sys.argv[1:]
ROWS = [json.loads(line) for line in Path(_traces).read_text(encoding="utf-8").splitlines()]
PROMPT = Path(_prompt).read_text(encoding="utf-8")
CONCURRENCY = int(_concurrency)


def report(fails: list[bool]) -> None:
    print("\n" + json.dumps({"sampled": len(fails), "flagged": sum(fails)}))
