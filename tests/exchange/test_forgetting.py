import json
import re
import shutil
from datetime import timedelta

import pyarrow.parquet as pq
import pytest

from truerate.errors import BadInput
from truerate.exchange.forgetting import TEXT_COLUMNS, forget
from truerate.exchange.text_columns import TEXT_FREE
from truerate.monitors.pinning import watched_version
from truerate.projects.schema import SCHEMA
from truerate.settings import edit_settings
from truerate.values import now

from support.model_server import verdict_reply
from support.projects import ids, record, trace_id_in, truth, write_jsonl
from support.studio import Visitor, serving

COUNTS = (
    "SELECT (SELECT count(*) FROM traces), (SELECT count(label) FROM labels), "
    "(SELECT count(verdict) FROM verdicts), (SELECT max(rate) FROM estimates), "
    "(SELECT sum(caught) FROM final_tests)"
)


def secret(trace_id):
    return f"secret<{trace_id}>"


def files_holding(bench, text):
    def contents(path):
        if path.suffix == ".parquet":
            return repr(pq.read_table(path).to_pylist()).encode()
        return path.read_bytes()

    files = (path for path in bench.root.rglob("*") if path.is_file())
    return {path.parent.name for path in files if text.encode() in contents(path)}


def imported(bench, tmp_path, trace_ids, **fields):
    rows = [
        record(one, output=f"Sent to {secret(one)} today.", note=secret(one), **fields)
        | {"label": truth(one), "why": f"See {secret(one)}"}
        for one in trace_ids
    ]
    path = write_jsonl(tmp_path / f"{trace_ids[0]}.jsonl", rows)
    bench.ok("import", path, "--label", "label", "--why", "why")
    return path


def test_forgetting_leaves_the_text_in_no_file_and_every_count_as_it_was(bench, tmp_path):
    def reply(prompt):
        trace_id = trace_id_in(prompt)
        return json.dumps({"critique": secret(trace_id), "result": truth(trace_id).title()})

    bench.server.reply = reply
    source = imported(bench, tmp_path, ids("a", 50, 50))
    bench.ok("tune")
    bench.ok("final", "--yes")
    live = [record(one, output=secret(one)) for one in ids("live", 5, 25)]
    bench.ok("estimate", "--traces", write_jsonl(tmp_path / "live.jsonl", live))
    gone, kept = [bench.within("tuning")[0], bench.within("test")[0], "live-fail-0"], "live-fail-1"
    assert files_holding(bench, secret(gone[0])) == {"traces", "labels", "verdicts", "cache"}
    assert files_holding(bench, secret(gone[2])) == {"sampled_traces", "verdicts", "cache"}
    counts = bench.sql(COUNTS)

    assert bench.ok("forget", *gone) == {"traces": 3, "replies": 3, "changed_judges": []}
    bench.ok("import", source, "--label", "label", "--why", "why")

    assert [files_holding(bench, secret(one)) for one in gone] == [set()] * 3
    assert files_holding(bench, secret(kept)) == {"sampled_traces", "verdicts", "cache"}
    assert bench.sql(COUNTS) == counts
    assert bench.status()["state"] == "validated"
    assert bench.ok("forget", *gone)["traces"] == 0

    example = json.loads(next(bench.root.rglob("*.examples.json")).read_text())["sets"][0]
    example = example["examples"][0]["trace_id"]
    assert {"traces", "versions"} < files_holding(bench, secret(example))
    assert "new version" in bench.refused("not_confirmed", "forget", example)
    assert bench.ok("forget", example, "--yes")["changed_judges"] == ["wrong"]
    assert files_holding(bench, secret(example)) == set()
    assert bench.status()["state"] == "out_of_date"
    assert bench.cli("estimate", "--traces", tmp_path / "live.jsonl").code == 3


def test_a_batch_reply_goes_from_the_neighbours_verdicts_too(bench, tmp_path):
    def reply(prompt):
        found = re.findall(r'<trace id="(\w+)">.*?parcel \[(.*?)\]', prompt, re.S)
        verdicts = [{"id": i, "critique": secret(t), "result": truth(t).title()} for i, t in found]
        return json.dumps({"verdicts": verdicts})

    bench.server.reply = reply
    bench.set_judge(batch=10)
    imported(bench, tmp_path, ids("a", 25, 25))
    bench.ok("tune")
    gone, *others = bench.within("tuning")
    bench.ok("forget", gone)
    assert files_holding(bench, secret(gone)) == set()
    assert bench.sql("SELECT count(critique) FROM verdicts") == [(len(others),)]


def test_a_trace_pasted_into_a_prompt_goes_from_it(bench, tmp_path):
    bench.server.reply = lambda prompt: verdict_reply("Pass")
    imported(bench, tmp_path, ids("a", 25, 25))
    bench.ok("split")
    gone = bench.within("examples")[0]
    bench.add_to_prompt(f"For example: Sent to {secret(gone)} today.")
    bench.ok("tune")
    bench.ok("forget", gone, "--yes")
    assert files_holding(bench, secret(gone)) == set()
    assert bench.prompt_path.read_text().startswith("For example: [forgotten]\n")


def test_forgetting_by_age_asks_first_and_spares_newer_traces(bench, tmp_path):
    imported(bench, tmp_path, ids("old", 1, 1), time=str(now() - timedelta(days=31)))
    imported(bench, tmp_path, ids("new", 1, 1), time=str(now() - timedelta(days=29)))
    imported(bench, tmp_path, ids("untimed", 1, 1))
    assert "2 traces" in bench.refused("not_confirmed", "forget", "--older-than", 30)
    assert bench.sql("SELECT count(content) FROM traces") == [(6,)]
    bench.ok("forget", "--older-than", 30, "--yes")
    gone = bench.sql("SELECT trace_id FROM traces WHERE forgotten ORDER BY 1")
    assert gone == [("old-fail-0",), ("old-pass-0",)]
    assert bench.ok("forget", "--older-than", 0, "--yes")["traces"] == 4


def test_an_exact_copy_under_another_id_goes_too_and_an_unknown_id_stops_all(bench):
    bench.add_traces(["a-fail-0", "a-fail-1"], same_as=lambda _: "a-fail-0")
    with pytest.raises(BadInput, match=r"Nothing was forgotten.* 2 ids .*'other', 'typo'"):
        forget(bench.project, ["a-fail-0", "typo", "other"])
    assert bench.sql("SELECT count(content) FROM traces") == [(2,)]
    assert bench.ok("forget", "a-fail-0")["traces"] == 2


def test_every_column_that_can_hold_text_is_one_that_forget_reaches():
    unreached = {
        (table.name, name)
        for table in SCHEMA.tables.values()
        for name, kind in table.columns.items()
        if kind.startswith("VARCHAR")
        and name not in TEXT_FREE
        and not name.endswith(("_id", "_ids", "fingerprint"))
        and not (name in TEXT_COLUMNS and {"trace_id", "content_hash"} <= table.columns.keys())
    }
    assert unreached <= {
        *(("claims", "labels"), ("deliveries", "channel"), ("sheet_rows", "ref")),
        *(("versions", "body"), ("kept_places", "kept_place")),
        # The names of judges and fields.
        ("run_marks", "judges"),
        ("recorded_values", "field"),
        ("estimates", "moved_field"),
        ("labels", "from_field"),
        # The names of files, and conditions as they were typed.
        *((table, "source_file") for table in ("traces", "sampled_traces")),
        *((table, "condition") for table in ("samples", "estimates", "audits")),
        *(("audits", "sliced_by"), ("slices", "sliced_by"), ("slices", "condition")),
        # A comparison's options as they were typed. Its body adds only ids and numbers.
        *(("differences", name) for name in ("field", "pair_on", "condition", "body")),
        *(("differences", "before_name"), ("differences", "after_name")),
        ("difference_audits", "body"),
        # Erased whole, as tests/estimates/test_slices.py shows.
        ("slices", "slice"),
        # Erased whole, as tests/estimates/test_mix_shift.py shows.
        ("estimates", "moved_value"),
        *(("slice_censuses", "fields_hash"), ("slice_censuses", "slice_hash")),
        # Hashes, and group ids, which stay.
        *(
            ("traces", "turns"),
            ("traces", "copy_key"),
            ("sampled_traces", "copy_key"),
            ("sampled_traces", "turns"),
            ("audit_draws", "group_name"),
            ("audit_draws", "turn"),
        ),
    }


BY_AGE = ("forget", "--older-than", 0, "--yes")


def held(bench):
    return {one for (one,) in bench.sql("SELECT trace_id FROM traces WHERE NOT forgotten")}


def example_ids(bench):
    return {one["trace_id"] for one in bench.ok("examples")["examples"]}


@pytest.mark.parametrize("in_git", [False, True])
def test_forgetting_by_age_spares_what_a_validated_judge_shows(bench, tmp_path, in_git):
    edit_settings(bench.root / "truerate.toml", {("project",): {"examples_in_git": in_git}})
    imported(bench, tmp_path, ids("a", 50, 50))
    shown = bench.ok("examples", "--repick")["examples"]
    quoted = min({*bench.within("examples")} - {one["trace_id"] for one in shown})
    bench.add_to_prompt(f"For example: Sent to {secret(quoted)} today.")
    bench.ok("tune")
    bench.ok("final", "--yes")
    needed = example_ids(bench) | {quoted}

    said = bench.cli(*BY_AGE).out
    assert "Kept 3 older traces" in said and "--older-than 0 --lose-validation" in said
    assert bench.ok(*BY_AGE)["kept"] == {"wrong": sorted(needed)}
    assert held(bench) == needed
    assert bench.status()["state"] == "validated"
    assert bench.ok("estimate", "--traces", bench.production(5, 15))["flagged"] == 5

    assert bench.ok(*BY_AGE, "--lose-validation")["changed_judges"] == ["wrong"]
    assert [files_holding(bench, secret(one)) for one in needed] == [set()] * 3
    assert bench.status()["state"] == "out_of_date"


def test_forgetting_by_age_spares_the_version_that_monitors_keep_to(bench):
    bench.validate()
    needed, validated = example_ids(bench), bench.status()["fingerprint"]
    bench.ok("examples", "--use", min({*bench.within("examples")} - needed))
    bench.ok(*BY_AGE)
    assert held(bench) == needed
    assert watched_version(bench.project, "wrong").version.fingerprint == validated


def test_forgetting_by_age_spares_an_unfinished_final_test(bench):
    bench.add()
    bench.ok("tune")
    assert bench.cli("final", "--yes", "--max-calls", 3).code == 4
    bench.ok(*BY_AGE)
    assert held(bench) == example_ids(bench) | {*bench.within("test")}
    assert bench.ok("final", "--yes")["outcome"] == "validated"


def forget_an_example(bench):
    bench.ok("forget", min(example_ids(bench)), "--yes")


def forget_an_example_and_check_out_its_file(bench):
    path = bench.prompt_path.with_suffix(".examples.json")
    tested = path.read_text()
    forget_an_example(bench)
    path.write_text(tested)


def forget_by_age_and_change_the_model(bench):
    bench.ok(*BY_AGE, "--lose-validation")
    bench.set_judge(model_version="2")


def forget_a_relabelled_test_trace(bench):
    relabelled = bench.within("test", "fail")[0]
    bench.label([relabelled], "pass")
    assert "Undoing the change restores it" in bench.cli("gate").out
    bench.ok("forget", relabelled)


@pytest.mark.parametrize(
    "lose",
    [
        forget_an_example,
        forget_an_example_and_check_out_its_file,
        forget_by_age_and_change_the_model,
        forget_a_relabelled_test_trace,
    ],
)
def test_no_message_offers_an_undo_that_cannot_work(bench, lose):
    bench.validate()
    live = bench.production(5, 15)
    edit_settings(bench.root / "truerate.toml", {("monitors", "daily"): {"source": str(live)}})
    lose(bench)
    commands = (["status"], ["report"], ["gate"], ["estimate", "--traces", live], ["monitor"])
    said = [(ran := bench.cli(*command)).out + ran.err for command in commands]
    with serving(bench.root) as studio:
        said.append(Visitor(studio).open("/judges/wrong/final").text)
    shutil.rmtree(bench.root / "data")
    said.append(bench.cli("gate").out)
    for text in said:
        assert "so nothing restores it" in text and "Undo" not in text, text


def test_an_unfinished_test_of_a_forgotten_version_can_only_be_released(bench):
    bench.add()
    bench.ok("tune")
    bench.cli("final", "--yes", "--max-calls", 3)
    forget_an_example(bench)
    assert "Restore" not in bench.refused("test_claimed", "final", "--yes")
