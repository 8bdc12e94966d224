"""A stored project meets a better reading of its files."""

import json
import shutil

import pytest

from truerate.judges import RUNS
from truerate.labels import Split, sealed_content

from support.projects import MODE, ids, record, truth, write_jsonl

IDS = ids("a", 50, 50)


def imported(bench, *flags, wrapped=IDS, with_ids=True):
    """Without --output, a wrapped answer is stored with its wrapper, as a misreading was."""
    rows = []
    for trace_id in IDS:
        row = record(trace_id, human=truth(trace_id))
        said = {"said": row["output"], "by": "bot"}
        row |= {"output": said if trace_id in wrapped else row["output"], "clean": row["output"]}
        rows.append(row if with_ids else {key: row[key] for key in row if key != "id"})
    return bench.ok(
        "import", write_jsonl(bench.root / "in.jsonl", rows), "--label", "human", *flags
    )


def placed(bench):
    return {one.trace_id: (one.label, one.split) for one in bench.members.all}


def state_in_checkout(bench):
    shutil.move(bench.root / "data", bench.root.parent / "data")
    return bench.cli("gate", "--json").out


@pytest.mark.parametrize("with_ids", [True, False])
def test_a_better_reading_is_offered_and_keeps_labels_splits_and_seals(bench, with_ids):
    imported(bench, with_ids=with_ids)
    bench.ok("tune")
    before, sealed = placed(bench), sealed_content(bench.project, [MODE])

    offer = imported(bench, "--output", "clean", with_ids=with_ids)
    assert (offer["traces"], offer["labels"], offer["new_readings"]) == (0, 0, 100)
    assert "--reread" in " ".join(offer["notes"])
    assert bench.sql("SELECT count(*) FROM traces WHERE content LIKE '%said%'") == [(100,)]

    imported(bench, "--reread", with_ids=with_ids)
    assert bench.sql("SELECT count(*), count_if(content LIKE '%said%') FROM traces") == [(100, 0)]
    assert placed(bench) == before
    held = {one.content_hash for one in bench.members.all if one.split == Split.TEST}
    assert sealed | held <= sealed_content(bench.project, [MODE])
    again = imported(bench, with_ids=with_ids)
    assert [again[key] for key in ("traces", "labels", "new_readings", "labels_with_no_trace")] == [
        0
    ] * 4

    asked = len(bench.server.prompts)
    bench.ok("tune")
    assert len(bench.server.prompts) == 2 * asked


@pytest.mark.parametrize("split", [Split.TEST, Split.TUNING])
def test_a_test_is_out_of_date_only_if_its_own_traces_change(bench, split):
    imported(bench)
    bench.ok("tune")
    bench.ok("final", "--yes")
    others = set(IDS) - set(bench.within(split)[:2])
    notes = " ".join(imported(bench, "--reread", wrapped=others)["notes"])
    is_touched = split == Split.TEST
    assert ("now out of date" in notes) == is_touched
    assert bench.status()["state"] == ("out_of_date" if is_touched else "validated")
    assert bench.cli("final", "--yes").code == 3
    assert ("the reading of 2 test traces" in state_in_checkout(bench)) == is_touched


def test_emptying_the_data_folder_does_not_free_a_reread_test(bench):
    imported(bench)
    bench.ok("tune")
    bench.ok("final", "--yes")
    imported(bench, "--reread", wrapped=())
    shutil.rmtree(bench.root / "data")
    imported(bench, wrapped=())
    bench.cli("tune")
    assert bench.within(Split.TUNING)
    assert not bench.within(Split.TEST)


def test_another_conversation_never_takes_a_traces_labels(bench):
    imported(bench)
    changed = [record(IDS[0]) | {"output": "It never comes."}]
    ran = bench.cli("import", write_jsonl(bench.root / "b.jsonl", changed), "--reread")
    assert (ran.code, "two contents" in ran.err) == (2, True)


def test_forgetting_reaches_verdicts_on_the_earlier_reading(bench):
    imported(bench)
    bench.ok("tune")
    imported(bench, "--reread", wrapped=())
    gone = bench.within(Split.TUNING)[0]
    bench.ok("forget", gone, "--yes")
    assert bench.sql(f"SELECT raw FROM verdicts WHERE trace_id = '{gone}'") == [(None,)]


@pytest.mark.parametrize(("answer", "state"), [("", "out_of_date"), ("Soon.", "validated")])
def test_a_test_that_was_sent_an_earlier_exchange_is_out_of_date(bench, answer, state):
    def row(trace_id):
        said = (record(trace_id)["input"], "Which one?", "That one.", answer)
        turns = zip(("user", "assistant") * 2, said, strict=True)
        return {"id": trace_id, "messages": list(turns), "human": truth(trace_id)}

    bench.prompt_path.write_text("{{input}} {{output}}")
    bench.ok("import", write_jsonl(bench.root / "in.jsonl", map(row, IDS)), "--label", "human")
    bench.ok("tune")
    bench.ok("final", "--yes")
    assert bench.status()["state"] == "validated"
    bench.project.store.rewrite(RUNS, "* REPLACE (1 AS rendering)", "true")
    assert bench.status()["state"] == state
    (locked,) = json.loads((bench.root / "truerate.lock").read_text())["final_tests"]
    assert locked["changed_traces"] == (0 if answer else len(bench.within(Split.TEST)))


@pytest.mark.parametrize(
    ("role", "old", "new"),
    [
        ("tool", '[{"url":"a","encrypted_content":"AAAA","age":2}]', '[{"url":"a","age":2}]'),
        ("assistant", '{"type":"source-url","sourceId":"1","url":"a.test"}', "[source: a.test]"),
    ],
)
def test_a_part_that_is_now_shown_in_brief_is_the_same_conversation(bench, role, old, new):
    def imported_with(words):
        turns = [("user", "Open?"), (role, words), ("assistant", "Yes.")]
        row = {"id": "a", "messages": [{"role": one, "content": said} for one, said in turns]}
        return bench.ok("import", write_jsonl(bench.root / "in.jsonl", [row]))

    imported_with(old)
    assert imported_with(new)["new_readings"] == 1


@pytest.mark.parametrize("bots", [("an older bot", "bot"), ("bot", "an older bot")])
def test_rows_with_no_id_that_say_the_same_keep_their_own_sessions_labels(bench, bots):
    def imported_with(first, second):
        rows = [
            {"input": "Open?", "output": first, "session": "one", "human": "fail"},
            {"input": "Open?", "output": second, "session": "two", "human": "pass"},
        ]
        path = write_jsonl(bench.root / "in.jsonl", rows)
        bench.ok("import", path, "--label", "human", "--reread")
        return bench.sql("SELECT trace_id, group_id FROM traces ORDER BY 1")

    before = imported_with(*({"said": "Yes.", "by": bot} for bot in bots))
    assert imported_with("Yes.", "Yes.") == before
