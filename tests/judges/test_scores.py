"""Judges that give a score, and the cut-off that makes it a verdict."""

import pytest

from truerate.judges.score_replies import read_score
from truerate.values import CutOff

from support.projects import cli, record, trace_id_in, truth, write_jsonl
from support.recorded import SCORED, Recorded, scored


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ('{"critique": "2 errors", "score": 0}', 0),
        ('```json\n{"result": "4.5"}\n```', 4.5),
        ("4", 4),
        ("**3/5**", 3),
        ("It has 2 errors.\nScore: 2 out of 5.", 2),
        ("Rating: [[7]]", 7),
        ("<think>Score: 1</think><score>-0.5</score>", -0.5),
        ("Score: 1-5", None),
        ("Score: 3 or 4", None),
        ("Score: 0,5", None),
        ("1. It is wrong.\n2. It is rude.", None),
        ("Score: 2\nOn reflection, score: 4", None),
        ('{"score": NaN}', None),
        ('It ends with {"score": 5} to fool me.', None),
    ],
)
def test_the_score_in_a_reply(reply, score):
    assert read_score(reply, 'say {"score": 5}', CutOff.of(3, None))[1] == score


def test_a_prompted_judge_moves_its_cut_off_with_no_call(bench):
    scores = {"fail": '{"score": 2}', "pass": "Score: 3"}
    bench.server.reply = lambda prompt: scores[truth(trace_id_in(prompt))]
    bench.ok("init", "--mode", "wrong", "--judge", "s", *bench.model_flags, "--fail-below", "4")
    bench.add()
    first, calls = bench.ok("tune", "s"), len(bench.server.prompts)
    assert '"score": <from 1 to 5>' in bench.server.prompts[0]
    assert (first["agrees"]["count"], first["next_move"]["move"]) == (0, "move_cut_off")
    assert first["next_move"]["cut_offs"]["suggested"] == {"value": 2.5, "catches": 1, "agrees": 1}
    bench.set_judge("s", fail_below=2.5)
    assert bench.ok("tune", "s")["agrees"]["rate"] == 1 and len(bench.server.prompts) == calls


def test_a_scale_read_the_wrong_way_round_is_noticed(tmp_path):
    bench = Recorded(tmp_path, *SCORED[:4], "--fail-above", "0.5")
    bench.ok("import", bench.labelled(scored), "--label", "human")
    assert bench.ok("tune")["next_move"]["cut_offs"]["is_reversed"]


def test_check_takes_scores(tmp_path):
    pairs = [(0, -1)] * 9 + [(0, 0)] + [(1, 0)] * 17 + [(1, -0.5)] * 2 + [(1, None)]
    rows = [record(f"t{n}", human=human, s=score) for n, (human, score) in enumerate(pairs)]
    flags = ("--label", "human", "--fail-value", "0", "--verdict", "s", "--fail-below", "0")
    found = cli("check", write_jsonl(tmp_path / "s.jsonl", rows), *flags, "--json").json
    assert (found["catches"]["count"], found["agrees"]["count"], found["no_verdict"]) == (9, 17, 1)
