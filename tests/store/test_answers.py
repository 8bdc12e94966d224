from truerate.labels import load_members
from truerate.labels.recording import withdraw_labels
from truerate.traces import TRACES

from support.projects import MODE, ids


def test_every_write_by_another_process_is_seen_at_once(bench):
    reader = bench.project
    trace_ids = ids("a", 20, 0)
    bench.add_traces(trace_ids)
    # Enough single labels for their files to be merged on the way.
    for count, trace_id in enumerate(trace_ids):
        assert len(load_members(reader, MODE).within(None)) == count
        (label,) = bench.label([trace_id])
    assert len(load_members(reader, MODE).within(None)) == 20
    withdraw_labels(bench.project, [label.label_id])
    assert len(load_members(reader, MODE).within(None)) == 19
    bench.project.store.rewrite(TRACES, "* REPLACE (true AS forgotten)", "true")
    assert load_members(reader, MODE).within(None) == []
