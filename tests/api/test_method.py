"""The whole method from Python, as a notebook runs it."""

import asyncio
import sys
from types import ModuleType

import pandas as pd
import pytest
from pydantic import ValidationError

import truerate

from support.projects import JUDGE, MODE, ids, record, truth

LABELLED = pd.DataFrame([record(one, human=truth(one)) for one in ids("a", 40, 40)])
LIVE = pd.DataFrame(map(record, ids("live", 10, 90)))


def test_frames_lead_to_a_rate_inside_a_running_event_loop(bench):
    async def cell():
        project = truerate.Project(bench.root)
        assert project.import_traces(LABELLED, label="human").labels == 80
        assert project.split().modes[MODE].test.fail == 16
        assert project.tune().catches.rate == 1
        assert project.final(yes=True).agrees.total == 16
        return project.estimate(traces=LIVE)

    found = asyncio.run(cell())
    assert found.low < found.rate == pytest.approx(0.1) and found.rate < found.high
    assert found.source == "the table" and "10.0%" in str(found)
    assert list((bench.root / "data" / "scratch").iterdir()) == []
    with pytest.raises(ValidationError):
        found.rate = 0


def test_a_frame_reaches_a_flow_on_a_server_by_name_only(bench):
    bench.add(fails=20, passes=20)
    truerate.Project(bench.root).run(traces=LIVE, yes=True)
    assert bench.sql("SELECT flagged, sampled FROM estimates") == [(10, 100)]
    records = b"".join(path.read_bytes() for path in bench.root.rglob("prefect.db*"))
    assert b"the table" in records and b"Where is parcel" not in records


def test_a_question_is_a_refusal_even_at_a_terminal(bench, monkeypatch):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    bench.add(fails=40, passes=40)
    project = truerate.Project(bench.root)
    project.tune()
    with pytest.raises(truerate.Refused) as refusal:
        project.final()
    (step,) = refusal.value.steps
    assert f"project.final(judge='{JUDGE}', yes=True)" in str(refusal.value)
    assert getattr(project, step.action)(**step.arguments).catches.total == 16


def test_json_gives_next_steps_as_data(bench):
    added = bench.ok("init", "--mode", MODE, "--judge", "second", *bench.model_flags)
    assert "truerate import" in added["next_step"]
    assert added["next_steps"][0]["action"] == "import_traces"
    refused = bench.cli("tune", JUDGE, "--json").json
    assert refused["next_steps"] == added["next_steps"]


def test_a_notebook_sees_progress_unless_it_is_turned_off(bench, capsys, monkeypatch):
    bench.add(fails=20, passes=20)
    truerate.Project(bench.root, progress=False).tune()
    assert capsys.readouterr() == ("", "")
    bench.add_to_prompt("Be strict.")
    monkeypatch.setitem(sys.modules, "ipykernel", ModuleType("ipykernel"))
    truerate.Project(bench.root).tune()
    assert ": 18 of 18\n" in capsys.readouterr().err


def test_a_result_prints_a_traces_text_as_text(bench):
    row = record("a", output="<script>\x1b[2J")
    preview = truerate.Project(bench.root).import_traces([row], dry_run=True)
    assert "\x1b" not in str(preview) and "&lt;script&gt;" in preview._repr_html_()


def test_a_file_that_cannot_be_written_is_incomplete(bench):
    project = truerate.Project(bench.root)
    project.import_traces(LIVE)
    (bench.root / "data" / "scratch").rmdir()
    (bench.root / "data" / "scratch").write_text("A file, where a folder is needed.")
    with pytest.raises(truerate.Incomplete, match="could not be read or written"):
        project.import_traces(LIVE)


@pytest.mark.parametrize(
    ("method", "arguments", "said"),
    [
        ("forget", {"older_than": -1, "yes": True}, "`older_than` must be from 0"),
        ("suspects", {"sample": 0}, "`sample` must be 1 or more"),
        ("sheet", {"path": "s.csv", "reviewer": "a", "queue": "old"}, "`queue` is one of new"),
        ("import_traces", {"source": LIVE, "dates": "iso"}, "`dates` is one of day-first"),
        ("examples", {"repick": True, "use": "a"}, "`repick` has no effect with `use`"),
    ],
)
def test_a_method_checks_its_own_arguments(bench, method, arguments, said):
    with pytest.raises(truerate.BadInput, match=said):
        getattr(truerate.Project(bench.root), method)(**arguments)


def test_one_id_is_forgotten_whole_and_not_letter_by_letter(bench):
    project = truerate.Project(bench.root)
    project.import_traces(map(record, ["ab", "a", "b"]))
    assert project.forget("ab").traces == 1
