"""kill -9 at writes and at random moments. The command run again must end as if unharmed.

KILLS=N kills every command at each of its writes, and at N random moments.
"""

import os
import shutil
from collections import Counter
from datetime import timedelta
from random import Random

import pytest

from truerate import Project
from truerate.settings import edit_settings
from truerate.store.compaction import FILES_TO_MERGE
from truerate.values import now

from support.crashing import run_and_kill
from support.histories.judges import RUDE, Function, Prompted, Recorded
from support.projects import ids, record, truth, write_jsonl

IS_SEARCH = "KILLS" in os.environ
RANDOM_KILLS = int(os.environ.get("KILLS", 1))
CONCURRENCY = 4
OUTCOME = (
    "SELECT trace_id, content_hash FROM {traces}",
    "SELECT mode, trace_id, label, blind_label, contested FROM {current_labels}",
    "SELECT trace_id, reviewer, withdrawn FROM {labels} WHERE reviewer <> 'by hand'",
    "SELECT trace_id, split FROM {splits}",
    "SELECT judge, purpose, trace_id, verdict FROM {verdicts}",
    "SELECT number, caught, failures, agreed, good FROM {rounds}",
    "SELECT test_set, caught, failures, agreed, good FROM {final_tests}",
    "SELECT rate, low, high, sampled FROM {estimates}",
    "SELECT mode, position, trace_id, chance FROM {audit_draws}",
    "SELECT mode, drawn, rate, low, high FROM {audits}",
    "SELECT rate, low, high FROM {any_failure}",
    "SELECT slice, rate, low, high FROM {slices}",
    "SELECT change, low, high, drawn FROM {differences}",
    "SELECT window_end, rate, low, high FROM {windows}",
    "SELECT judge, rate, low, high, basis FROM {headlines}",
)


def importing(bench):
    rows = (record(one, label=truth(one)) for one in ids("a", 300, 300))
    return "import", write_jsonl(bench.root.parent / "new.jsonl", rows), "--label", "label"


def tuning(bench):
    bench.add(fails=25, passes=25)
    return ("tune",)


def final_test(bench):
    bench.add(fails=25, passes=25)
    bench.ok("tune")
    return "final", "--yes"


def estimating(bench):
    bench.validate(20, 20)
    return "estimate", "--traces", bench.production(8, 22).rename(bench.root.parent / "live.jsonl")


def compacting(bench):
    """The next label merges the table's files and deletes the inputs of the merge before."""
    trace_ids = ids("a", 2 * FILES_TO_MERGE, 0)
    bench.add_traces(trace_ids)
    for trace_id in trace_ids[1:]:
        bench.label([trace_id])
    return "label", "--trace", trace_ids[0], "--fail", "--reviewer", "by hand"


def withdrawing_a_tie(bench):
    _validate(bench)
    bench.ok("estimate", "--traces", _traffic(bench), "--by", "shop")
    rows = [{"id": one, "human": "pass"} for one in bench.within("test", "fail")[:3]]
    bench.ok("import", _write(bench, "ties", rows), "--label", "human", "--reviewer", "second")
    return "import", "--withdraw", 2


def slicing_a_part(bench):
    _validate(bench)
    return "estimate", "--traces", _traffic(bench), "--where", "lang = de", "--by", "shop"


def auditing_by_slice(bench):
    return "audit", "--traces", _traffic(bench), "--by", "shop", "--labels", 40


def labelling_by_majority(bench):
    bench.ok(*auditing_by_slice(bench))
    drawn = [one for (one,) in bench.sql("SELECT trace_id FROM audit_draws")]
    rows = [{"id": one, "a": truth(one), "b": "fail", "c": truth(one)} for one in drawn]
    rows[-1] |= {"a": "pass", "c": None}
    return "import", _write(bench, "votes", rows), "--label", "a,b,c"


def auditing_any(bench):
    flags = "--verdict-field", "tone", "--model-version", "1"
    bench.ok("init", "--mode", RUDE, "--definition", "It is rude.", *flags)
    return "audit", "--any", "--traces", _traffic(bench), "--labels", 30


def settling_a_difference(bench):
    sides = "--field", "shop", "--before", "a", "--after", "b"
    return "difference", "--traces", _traffic(bench), *sides, "--labels", 40


def drawing_weekly_labels(bench):
    _validate(bench)
    start = now().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=3)
    source = _traffic(bench, time=(start + timedelta(hours=12)).isoformat())
    keys = {"source": str(source), "labels": 70, "drift_traces": 0, "by": "shop"}
    edit_settings(bench.root / "truerate.toml", {("monitors", "daily"): keys})
    return "backfill", "--since", f"{start:%F}", "--until", f"{start + timedelta(days=1):%F}"


def reviewing_in_a_team(bench):
    """Ben has labelled one trace, which Ana reads again, and holds a lease on another."""
    bench.add_traces(ids("a", 0, 4))
    edit_settings(bench.root / "truerate.toml", {("project",): {"overlap": 1}})
    ben = Project(bench.root).label(reviewer="ben")
    ben.answer(ben.next(), fail=False)
    ben.next()
    return "label", "--reviewer", "ana"


def _write(bench, name, rows):
    return write_jsonl(bench.root.parent / f"{name}.jsonl", rows)


def _rows(bench, trace_ids, **fields):
    return [
        bench.row(one, shop="ab"[n % 2], lang="de" if n % 5 else "en", **fields)
        for n, one in enumerate(trace_ids)
    ]


def _traffic(bench, **fields):
    return _write(bench, "live", _rows(bench, ids("live", 20, 60), **fields))


def _validate(bench):
    rows = [row | {"human": truth(row["id"])} for row in _rows(bench, ids("seen", 60, 60))]
    bench.ok("import", _write(bench, "labelled", rows), "--label", "human")
    bench.ok("tune")
    bench.ok("final", "--yes")


def outcome(bench):
    store = bench.project.store
    return [Counter(store.tuples(query)) for query in OUTCOME]


# Each of these changes a table all at once, and is killed at every write even in a short run.
ATOMIC = dict.fromkeys((importing, tuning, final_test, estimating, compacting), Prompted)
IN_STEPS = {
    withdrawing_a_tie: Recorded,
    slicing_a_part: Recorded,
    auditing_by_slice: Function,
    labelling_by_majority: Recorded,
    auditing_any: Recorded,
    settling_a_difference: Prompted,
    drawing_weekly_labels: Recorded,
    reviewing_in_a_team: Prompted,
}


@pytest.mark.parametrize("prepare", [*ATOMIC, *IN_STEPS])
def test_nothing_is_lost_or_counted_twice(server, prepare, tmp_path):
    bench = (ATOMIC | IN_STEPS)[prepare](tmp_path / "project", server)
    if type(bench) is not Recorded:
        bench.set_judge(concurrency=CONCURRENCY)
    command, keys = prepare(bench), "p\n" * 4
    before, saved = outcome(bench), shutil.copytree(bench.root, tmp_path / "saved")

    def attempt(**when):
        shutil.rmtree(bench.root)
        shutil.copytree(saved, bench.root)
        bench.newly_judged()
        return run_and_kill([*command, "--project", bench.root], stdin=keys, **when)

    whole = attempt()
    unharmed, calls, lock = outcome(bench), len(bench.newly_judged()), bench.root / "truerate.lock"
    assert whole.finished and whole.renames and unharmed != before
    has_lock = lock.exists()

    def survives(**when):
        finished = attempt(**when).finished
        for query, *tables in zip(OUTCOME, outcome(bench), before, unharmed, strict=True):
            found, old, new = tables
            if prepare in ATOMIC:
                assert found in (old, new), (when, query)
            else:
                # An audit's row comes before its first reading, and holds no number until then.
                assert all(None in row for row in found - (old | new)), (when, query)
        again = bench.cli(*command, "--json", stdin=keys)
        assert again.code == 0 or again.json.get("refused") == "test_spent", again.err
        for query, found, new in zip(OUTCOME, outcome(bench), unharmed, strict=True):
            assert found == new, (when, query)
        assert len(bench.newly_judged()) <= calls + CONCURRENCY, "only calls in flight are repaid"
        assert lock.exists() == has_lock
        return finished

    random, writes = Random(prepare.__name__), range(1, whole.renames + 1)
    moments = [random.uniform(0.05, 0.95) * whole.seconds for _ in range(RANDOM_KILLS)]
    if not (IS_SEARCH or prepare in ATOMIC):
        writes = [whole.renames - random.randrange(2)]
    if not (IS_SEARCH or (prepare in ATOMIC and calls)):
        moments = []
    at_writes = sum(not survives(at_rename=number) for number in writes)
    at_moments = sum(not survives(after_seconds=moment) for moment in moments)
    assert at_writes
    print(f"{prepare.__name__}: killed at {at_writes} writes and {at_moments} random moments")
