"""A kind of judge needs no model, prompt or call."""

from truerate.judges import JudgeVersion, Purpose, call_options, run_judge
from truerate.judges.version import Verdict

from support.judging import make_trace


class ByField(JudgeVersion):
    chosen_by = "field"
    field: str
    fail_above: float | None = None

    @classmethod
    def own_fields(cls, judge, prompt, examples):
        return {"field": judge.field}

    def _parts(self):
        return {"the field": self.field, "the cut-off": self.fail_above}

    @property
    def name(self):
        return self.field

    def verdicts(self, traces, options, title):
        for trace in traces():
            score = trace.field_value(self.field)
            verdict = "fail" if score > self.fail_above else "pass"
            yield Verdict(trace.id, trace.content_hash, verdict, score=score)


def by_field(**settings):
    return ByField(definition="It is rude.", user_word="user", field="rudeness", **settings)


def test_a_cut_off_of_zero_counts():
    unset, zero = by_field(), by_field(fail_above=0)
    assert unset.fingerprint != zero.fingerprint
    before_cut_offs = {"the field": unset.parts["the field"]}
    assert unset.has_parts(before_cut_offs) and not zero.has_parts(before_cut_offs)


def test_its_verdicts_and_scores_are_stored(bench):
    project, judge = bench.project, bench.project.judge_name(None)
    traces = [make_trace(name, id=name, rudeness=score) for name, score in [("a", 0), ("b", 2.5)]]
    run = run_judge(
        project,
        judge,
        by_field(fail_above=0),
        lambda: traces,
        call_options(project, judge),
        run_id="r",
        purpose=Purpose.SAMPLE,
        title="Judging",
    )
    stored = project.store.tuples("SELECT trace_id, verdict, score FROM {verdicts} ORDER BY 1")
    assert (run.flagged, stored) == (1, [("a", "pass", 0), ("b", "fail", 2.5)])
