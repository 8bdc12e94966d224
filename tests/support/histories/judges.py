"""One judge of each kind. All give the same verdicts, which a trace's id tells."""

import re

from support.projects import DEFINITION, MODE, Bench, record, truth

FUNCTION = """
import re

def judge(trace):
    (trace_id,) = re.findall(r"\\[(.+)\\]", trace.input)
    with open("judged.txt", "a") as log:
        log.write(trace_id + "\\n")
    return "fail" if ("-fail-" in trace_id) != trace_id.endswith("x") else "pass"
"""
# The second failure mode. Its recorded judge is always right.
RUDE = "rude"


def is_flagged(trace_id):
    """An id ends in x where the judge errs."""
    return (truth(trace_id) == "fail") != trace_id.endswith("x")


def truth_in(mode, trace_id):
    if mode == MODE:
        return truth(trace_id)
    return "fail" if int(re.findall(r"\d+", trace_id)[-1]) % 3 == 0 else "pass"


class Prompted(Bench):
    def __init__(self, root, server):
        super().__init__(root, server)
        self._prompt = self.prompt_path.read_text()

    def row(self, trace_id, **fields):
        if trace_id.endswith("x"):
            self.wrong.add(trace_id)
        return record(trace_id, tone=truth_in(RUDE, trace_id), **fields)

    def reword(self, wording):
        self.prompt_path.write_text("Be strict.\n" * wording + self._prompt)

    def newly_judged(self):
        judged = self.judged_ids
        self.server.requests.clear()
        return judged


class Function(Prompted):
    def __init__(self, root, server):
        self.root, self.server, self.wrong = root, server, set()
        root.mkdir()
        self.reword(0)
        self.ok("init", "--mode", MODE, "--definition", DEFINITION, "--function", "checks:judge")

    def reword(self, wording):
        (self.root / "checks.py").write_text("STRICT = True\n" * wording + FUNCTION)

    def newly_judged(self):
        with (self.root / "judged.txt").open("a+") as log:
            log.seek(0)
            judged = log.read().split()
            log.truncate(0)
        return judged


class Recorded(Prompted):
    def __init__(self, root, server):
        self.root, self.server, self.wrong = root, server, set()
        flags = "--verdict-field", "score", "--fail-below", "0.5", "--model-version", "1"
        self.ok("init", "--mode", MODE, "--definition", DEFINITION, *flags)

    def row(self, trace_id, **fields):
        return super().row(trace_id, score=0.1 if is_flagged(trace_id) else 0.9, **fields)

    def reword(self, wording):
        self.set_judge(fail_below=0.6 if wording else 0.5)


KINDS = (Prompted, Recorded, Function)
