import json

import pytest

from truerate.judges import current_version, request_text
from truerate.labels import load_members, state_of_test_set
from truerate.projects import open_project
from truerate.traces import load_traces

from support.projects import cli, write_jsonl

PROMPT = 'Reply as {"result": "Pass"}. Greet {name}.\n<trace>\n{{trace}}\n</trace>'
TRACES = [
    {"id": "chat", "messages": [{"role": "caller", "text": "Hi"}, {"role": "bot", "text": "Yes?"}]},
    {"id": "pair", "question": "Open?", "answer": "No.", "metadata": {"channel": "web"}},
    {"id": "text", "text": "One piece of text."},
    {"id": "stale", "prompt": "Cost?", "completion": "Ten."},
    {
        "id": "other",
        "input": "Who?",
        "output": "Me.",
        "context": "Staff list",
        "system": "Be kind.",
    },
    {
        "id": "steps",
        "input": "Book it.",
        "steps": [
            {"type": "retrieval", "documents": [{"text": "Closed on Mondays."}]},
            {"type": "tool", "name": "book", "input": {"day": "Monday"}, "output": "refused"},
        ],
        "output": "Booked.",
    },
]


def pmstack(**changes):
    return {
        "format": "pmstack.project/1",
        "id": "clinic",
        "traces": TRACES,
        "tracesFile": None,
        "experience": {"userLabel": "patient", "filters": ["channel"], "fieldMap": None},
        "modes": [
            {
                "id": "false-claim",
                "kind": "failure",
                "definition": "Tells the {userLabel} something untrue.",
                "createdAt": "2026-01-01T00:00:00Z",
                "definitionUpdatedAt": "2026-02-01T00:00:00Z",
            },
            {
                "id": "rude",
                "kind": "failure",
                "name": "Is rude",
                "createdAt": "2026-04-01T00:00:00Z",
            },
            {"id": "kind", "kind": "success", "name": "Is kind"},
        ],
        "reviews": {
            "chat": {
                "verdict": "pass",
                "at": "2026-01-05T00:00:00Z",
                "reviewedAt": "2026-02-01T00:00:00Z",
            },
            "stale": {
                "verdict": "pass",
                "at": "2026-03-01T00:00:00Z",
                "reviewedAt": "2026-01-15T00:00:00Z",
            },
            "steps": {"verdict": "fail", "modes": ["false-claim"], "note": "It was refused."},
            "other": {"verdict": "fail", "modes": ["rude"]},
            "pair": {"verdict": "pass", "at": "2026-03-01T00:00:00Z"},
            "t-0a1b2c3d": {"verdict": "fail", "modes": ["false-claim"]},
        },
        "labels": {"false-claim": {"pair": "fail", "text": "pass"}},
        "critiques": {"false-claim": {"pair": "It is open."}},
        "closeCalls": {"false-claim": ["text"]},
        "splits": {
            "false-claim": {
                "assign": {"chat": "test", "steps": "tuning", "pair": "examples", "stale": "test"},
                "revealedAt": None,
            }
        },
        "checks": [
            {"id": "length", "type": "code", "modeId": "rude"},
            {
                "id": "claims",
                "type": "judge",
                "modeId": "false-claim",
                "prompt": PROMPT,
                "model": "claude-haiku-4-5-20251001",
                "inputs": ["customer", "metadata"],
                "runMode": "batch",
                "results": {"chat": {"verdict": "pass"}},
                "test": None,
            },
        ],
    } | changes


@pytest.fixture
def run(tmp_path):
    def run(content, *flags):
        (tmp_path / "pmstack").mkdir(exist_ok=True)
        (tmp_path / "pmstack/project.json").write_text(json.dumps(content, indent=1))
        return cli("import", tmp_path, "--project", tmp_path / "new", "--json", *flags)

    return run


def test_a_whole_project_comes_in_with_no_init_and_no_flags(run, tmp_path):
    report = run(pmstack()).json
    assert (report["traces"], report["labels"], report["labels_with_no_trace"]) == (6, 5, 1)
    project = open_project(tmp_path / "new")
    assert project.definition("false-claim") == "Tells the patient something untrue."
    assert list(project.settings.modes) == ["false-claim", "rude"]
    members = load_members(project, "false-claim").all
    assert {m.trace_id: (m.label, m.split, m.reason, m.close_call) for m in members} == {
        "chat": ("pass", "test", None, False),
        "pair": ("fail", "examples", "It is open.", False),
        "steps": ("fail", "tuning", "It was refused.", False),
        "text": ("pass", None, None, True),
    }
    assert project.store.tuples("SELECT trace_id FROM {labels} WHERE implied") == [("chat",)]
    assert project.store.value("SELECT count(*) FROM {stored.verdicts}") == 0
    assert not state_of_test_set(project, "false-claim", 1).spent
    again = run(pmstack()).json
    assert (again["traces"], again["labels"]) == (0, 0)


def test_its_judge_and_its_shapes_of_trace_carry_over(run, tmp_path):
    run(pmstack())
    project = open_project(tmp_path / "new")
    version, traces = current_version(project, "claims"), load_traces(project, ["pair", "steps"])
    assert (version.batch, version.inputs) == (10, ("conversation", "metadata.channel"))
    sent = request_text(version, [traces["pair"]])
    assert sent.startswith('Reply as {"result": "Pass"}. Greet {name}.')
    assert '<message role="patient">\nOpen?' in sent
    assert traces["steps"].context == ("Closed on Mondays.",)
    assert [m.text for m in traces["steps"].messages] == ["Book it.", "", "refused", "Booked."]


@pytest.mark.parametrize("where", ["splits", "judge"])
def test_a_final_test_that_was_used_there_is_spent_here(run, tmp_path, where):
    content = pmstack()
    if where == "splits":
        content["splits"]["false-claim"]["revealedAt"] = "2026-05-01T00:00:00Z"
    else:
        content["checks"][1]["test"] = {"at": "2026-05-01T00:00:00Z"}
    run(content)
    project = open_project(tmp_path / "new")
    assert state_of_test_set(project, "false-claim", 1).spent
    assert not state_of_test_set(project, "rude", 1).spent
    assert cli("final", "--yes", "--project", project.root).code == 3


def test_traces_may_be_in_a_file_beside_it_under_other_names(run, tmp_path):
    rows = [{"session_id": "pair", "ask": {"text": "Open?"}, "said": ["No."]}]
    write_jsonl(tmp_path / "traces.jsonl", rows)
    experience = {"fieldMap": {"input": "ask.text", "output": "said[0]"}}
    report = run(pmstack(traces=[], tracesFile="../traces.jsonl", experience=experience)).json
    assert (report["traces"], report["labels"]) == (1, 1)
    trace = load_traces(open_project(tmp_path / "new"), ["pair"])["pair"]
    assert [message.text for message in trace.messages] == ["Open?", "No."]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pmstack(labels={"rude": {"chat": "maybe"}}), "labels.rude.chat"),
        (pmstack(modes=[{"id": "rude", "kind": "Failure"}]), "modes.0.kind"),
        (pmstack(tracesFile="gone.jsonl"), "gone.jsonl"),
        (pmstack(format="pmstack.project/2"), "pmstack.project/2"),
    ],
)
def test_a_bad_project_leaves_no_settings_behind(run, tmp_path, content, cause):
    ran = run(content)
    assert (ran.code, cause in ran.err) == (2, True)
    assert not (tmp_path / "new/truerate.toml").exists()


def test_a_dry_run_counts_and_starts_no_project(run, tmp_path):
    assert run(pmstack(), "--dry-run").json["labels"] == 5
    assert not (tmp_path / "new/truerate.toml").exists()
    assert not (tmp_path / "new/prompts").exists()
