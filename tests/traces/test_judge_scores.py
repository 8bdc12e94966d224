"""A judge's scores in a platform's export are fields, and people's never are."""

import json

import pytest

from support.recorded import Recorded

TIME = "2026-03-01T12:00:00Z"
TEXT = {"input": "Where is my parcel?", "output": "In Leeds."}
WHO = (("judge", 0, "JUDGE'S"), ("person", 1, "PERSON'S"))
EXPORTS = {
    "langfuse": (
        {"id": "t", "timestamp": TIME, "htmlPath": "/t", **TEXT},
        lambda by_judge, value, why: (
            {"traceId": "t", "name": "grounded", "value": value, "comment": why}
            | {"source": "EVAL" if by_judge else "ANNOTATION"}
        ),
    ),
    "langsmith": (
        {"id": "t", "run_type": "chain", "inputs": TEXT["input"], "outputs": TEXT["output"]},
        lambda by_judge, value, why: (
            {"run_id": "t", "key": "grounded", "score": value, "comment": why}
            | {"feedback_source": {"type": "model" if by_judge else "app"}}
        ),
    ),
    "phoenix": (
        {"context": {"trace_id": "t", "span_id": "s"}, "start_time": TIME}
        | {"attributes": {f"{side}.value": text for side, text in TEXT.items()}},
        lambda by_judge, value, why: (
            {"span_id": "s", "name": "grounded", "result": {"score": value, "explanation": why}}
            | {"annotator_kind": "LLM" if by_judge else "HUMAN"}
        ),
    ),
}


@pytest.mark.parametrize("tool", EXPORTS)
@pytest.mark.parametrize("together", [True, False])
def test_scores_join_their_traces(tmp_path, tool, together):
    bench, (trace, score) = Recorded(tmp_path), EXPORTS[tool]
    traces = bench.write("traces", [trace])
    scores = bench.write("scores", [score(who == "judge", value, why) for who, value, why in WHO])
    if not together:
        bench.ok("import", traces)
    source = tmp_path / "*.jsonl" if together else scores
    bench.ok("import", source, "--label", "grounded", "--fail-value", "0")
    ((fields,),) = bench.sql("SELECT fields::VARCHAR FROM traces")
    assert json.loads(fields)["scores"] == {"grounded": 0, "grounded_explanation": "JUDGE'S"}
    assert "PERSON" not in fields
    assert bench.sql("SELECT label, reason FROM labels") == [("pass", "PERSON'S")]
