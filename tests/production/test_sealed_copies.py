"""One labelled failure can have many copies in production, and no judge may see them."""

from support.monitoring import Monitored, day, logged
from support.projects import write_jsonl


def test_a_flood_of_one_sealed_failure_raises_an_alert_and_no_false_difference(bench):
    monitored = Monitored(bench)
    for number in range(3):
        assert monitored.live(number, 5, 95) == []
    bench.add("flood", fails=1, passes=0)
    (original,) = logged("flood", 1, 0, day(3))
    write_jsonl(monitored.logs / "flood.jsonl", (original | {"id": f"c{n}"} for n in range(80)))

    assert monitored.live(3, 5, 95) == ["rate_rose"]
    assert "flood-fail-0" not in bench.judged_ids
    assert bench.sql("SELECT sealed, sealed_flags FROM windows WHERE sealed > 0") == [(80, 80.0)]
    bench.refused("sample_sealed", "difference")
