import pytest

from truerate.deployments import run_flow
from truerate.errors import BadInput
from truerate.flows import monitor
from truerate.settings import edit_settings

from support.monitoring import day
from support.projects import write_jsonl
from support.slices import by_name, label_audits, rows, validated


def test_a_monitors_slices_rest_on_their_own_weekly_labels(tmp_path):
    project = validated(tmp_path)

    def run(number, sizes, by="system_name"):
        settings = {"source": "day*.jsonl", "labels": 280, "by": by}
        edit_settings(tmp_path / "truerate.toml", {("monitors", "daily"): settings})
        made = rows(f"day{number}", sizes, time=day(number).isoformat())
        write_jsonl(tmp_path / f"day{number}.jsonl", made)
        run_flow(monitor, str(tmp_path), "daily", day(number + 1))

    with pytest.raises(BadInput, match="'lang'"):
        run(0, {"a": 100, "c": 100}, by="lang")
    assert not project.sql("FROM runs WHERE purpose = 'sample'").rows
    run(0, {"a": 100, "c": 100})
    run(1, {"a": 200, "c": 100})
    (before,) = project.slices()
    assert (before.since, before.until) == (day(0), day(2))
    assert [(one.traffic, one.basis) for one in before.slices] == [(300, "final_test"), (200, None)]

    label_audits(project)
    slices = by_name(project.slices()[0])
    assert {one.basis for one in slices.values()} == {"weekly_labels"}
    assert slices["a"].low < 0.1 < slices["a"].high < slices["c"].low < 0.6 < slices["c"].high

    drawn = project.audit(**before.next_step.steps[0].arguments)
    assert [one.traffic for one in drawn.slices] == [300, 200]
