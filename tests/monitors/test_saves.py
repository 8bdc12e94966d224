import pytest

from truerate.deployments import run_flow
from truerate.errors import LimitReached, Refused
from truerate.flows import revalidate, tune
from truerate.judges import Limits
from truerate.monitors import Saves, within_daily_cap
from truerate.monitors.saves import QUIET_SECONDS
from truerate.settings import edit_settings

from support.projects import JUDGE


def test_quick_saves_are_one_change_and_a_save_that_changes_nothing_is_none(bench):
    bench.add()
    bench.ok("tune")
    saves = Saves(bench.project)

    def settled(at):
        return saves.poll(at) or saves.poll(at + QUIET_SECONDS)

    for second in range(5):
        bench.add_to_prompt(f"Edit {second}.")
        assert saves.poll(second) is None
    assert saves.poll(4 + QUIET_SECONDS) == [JUDGE]
    assert saves.poll(20) is None
    assert Saves(bench.project).untuned() == [JUDGE]

    bench.prompt_path.write_text(bench.prompt_path.read_text(), newline="\r\n")
    bench.set_judge(concurrency=3)
    assert settled(30) == []
    settings = bench.root / "truerate.toml"
    whole = settings.read_text()
    settings.write_text(f"{whole}\n[judges")
    assert settled(40) is None
    settings.write_text(whole.replace("factually wrong", "wrong"))
    assert settled(50) == [JUDGE]


def test_rounds_from_saves_share_a_daily_cap_and_leave_the_test_sealed(bench):
    bench.add()
    bench.ok("tune")
    size = len(bench.within("tuning"))
    edit_settings(bench.root / "truerate.toml", {("on_save",): {"daily_calls": size + 10}})
    assert run_flow(revalidate, str(bench.root), JUDGE) is None
    bench.add_to_prompt("Be strict.")
    assert run_flow(revalidate, str(bench.root), JUDGE).number == 2
    for edit in ("Be fair.", "Be brief."):
        bench.add_to_prompt(edit)
        with pytest.raises(Refused) as refusal:
            run_flow(revalidate, str(bench.root), JUDGE)
        assert refusal.value.code == "daily_cap"
    assert len(bench.server.requests) == 2 * size + 10
    assert set(bench.judged_ids) == set(bench.within("tuning"))


def test_a_known_price_is_capped_in_dollars(bench):
    bench.add()
    bench.set_judge(params={"input_cost_per_token": 1e-4, "output_cost_per_token": 1e-4})
    edit_settings(bench.root / "truerate.toml", {("on_save",): {"daily_cost": 1}})
    with pytest.raises(Refused, match=r"allows 2,000 and \$1.00"):
        run_flow(revalidate, str(bench.root), JUDGE)
    ((cost, number),) = bench.sql("SELECT cost, round FROM triggered_rounds")
    assert (0.5 < cost <= 1, number) == (True, None)


def test_another_commands_calls_count_against_no_limit_but_its_own(bench):
    bench.add()
    bench.ok("split")
    size = len(bench.within("tuning"))
    limits = Limits(max_calls=size)
    with within_daily_cap(bench.project, JUDGE):
        bench.ok("tune", "--max-calls", size)
    assert bench.sql("SELECT calls FROM triggered_rounds") == [(0,)]
    bench.add_to_prompt("Be strict.")
    assert run_flow(tune, str(bench.root), JUDGE, limits).number == 2
    bench.add_to_prompt("Be fair.")
    with pytest.raises(LimitReached):
        run_flow(tune, str(bench.root), JUDGE, limits)
    assert len(bench.server.requests) == 2 * size
