"""A project whose judge has no model, and traces that hold its scores."""

from support.projects import DEFINITION, MODE, Bench, ids, record, truth, write_jsonl

SCORED = ("--verdict-field", "judge.score", "--model-version", "3", "--fail-below", "0.5")


class Recorded(Bench):
    def __init__(self, root, *flags):
        self.root = root
        self.ok("init", "--mode", MODE, "--definition", DEFINITION, *(flags or SCORED))

    def write(self, name, rows):
        return write_jsonl(self.root / f"{name}.jsonl", rows)

    def labelled(self, row, fails=50, passes=50):
        rows = [row(one) | {"human": truth(one)} for one in ids("a", fails, passes)]
        return self.write("labelled", rows)

    def validate(self, row):
        self.ok("import", self.labelled(row), "--label", "human")
        self.ok("tune")
        return self.ok("final", "--yes")


def scored(trace_id, score=None, **more):
    usual = 0 if truth(trace_id) == "fail" else 0.9
    said = {"score": usual if score is None else score, "reason": f"SECRET {trace_id}"}
    return record(trace_id, judge=said | more)
