"""kill -9 at each write and at random moments. The command run again must end as if unharmed."""

import os
import shutil
from collections import Counter
from itertools import count
from random import Random

import pytest

from truerate.store.compaction import FILES_TO_MERGE

from support.crashing import run_and_kill
from support.projects import ids, record, truth, write_jsonl

RANDOM_KILLS = int(os.environ.get("KILLS", 7))
CONCURRENCY = 4
OUTCOME = (
    "SELECT trace_id, content_hash FROM {traces}",
    "SELECT trace_id, label FROM {current_labels}",
    "SELECT count(*) FROM {labels} WHERE from_file OR reviewer = 'first'",
    "SELECT trace_id, split FROM {splits}",
    "SELECT purpose, trace_id, verdict FROM {verdicts}",
    "SELECT number, caught, failures, agreed, good FROM {rounds}",
    "SELECT test_set, caught, failures, agreed, good FROM {final_tests}",
    "SELECT rate, low, high, sampled FROM {estimates}",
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
    return "label", "--trace", trace_ids[0], "--fail", "--reviewer", "second"


def outcome(bench):
    store = bench.project.store
    return [Counter(store.tuples(query)) for query in OUTCOME]


@pytest.mark.parametrize("prepare", [importing, tuning, final_test, estimating, compacting])
def test_nothing_is_lost_or_counted_twice(bench, prepare, tmp_path):
    bench.set_judge(concurrency=CONCURRENCY)
    command = prepare(bench)
    before, saved = outcome(bench), shutil.copytree(bench.root, tmp_path / "saved")

    def attempt(**when):
        shutil.rmtree(bench.root)
        shutil.copytree(saved, bench.root)
        bench.server.requests.clear()
        return run_and_kill([*command, "--project", bench.root], **when)

    finished, seconds = attempt()
    assert finished
    unharmed, calls = outcome(bench), len(bench.server.requests)
    assert unharmed != before

    def survives(**when):
        finished, _ = attempt(**when)
        # Each table is as it was or as it will be, never in between.
        for now, old, new in zip(outcome(bench), before, unharmed, strict=True):
            assert now in (old, new), when
        again = bench.cli(*command, "--json")
        assert again.code == 0 or again.json["refused"] == "test_spent", again.err
        assert outcome(bench) == unharmed, when
        assert len(bench.server.requests) <= calls + CONCURRENCY, "only calls in flight are repaid"
        assert (bench.root / "truerate.lock").exists() == bool(unharmed[6])
        return finished

    renames = next(number for number in count(1) if survives(at_rename=number)) - 1
    random = Random(prepare.__name__)
    killed = sum(
        not survives(after_seconds=random.uniform(0.05, 0.95) * seconds)
        for _ in range(RANDOM_KILLS)
    )
    assert renames > 0
    print(f"{prepare.__name__}: killed at {renames} writes and {killed} random moments")
