"""Seeded random sequences of operations, with the rules checked after each.

The expected values come from a plain record of what happened, not from the store. HISTORIES=N runs
N histories that are longer, take all advice, and open the studio more often.
"""

import os

import pytest

from support.histories import labelling, one_number, production, validating
from support.histories.advice import take_advice
from support.histories.history import History
from support.histories.judges import KINDS
from support.studio import Visitor, serving

IS_SEARCH = "HISTORIES" in os.environ
HISTORIES = int(os.environ.get("HISTORIES", len(KINDS)))
RANDOM_STEPS, ADVICE_EVERY, PAGES_EVERY = (42, 1, 3) if IS_SEARCH else (6, 5, 12)

WEIGHTS = {
    labelling.add: 3,
    labelling.add_suspects: 1,
    labelling.second_opinions: 3,
    labelling.withdraw: 2,
    labelling.import_again: 2,
    labelling.relabel: 3,
    labelling.settle_labels: 3,
    labelling.review_new_traces: 2,
    labelling.review_audits: 3,
    labelling.label_audits: 4,
    validating.reword: 2,
    validating.split: 1,
    validating.tune: 4,
    validating.final: 3,
    validating.interrupted_final: 2,
    validating.abandon: 1,
    validating.fresh: 2,
    validating.gate: 1,
    production.plan: 1,
    production.new_traffic: 2,
    production.estimate: 2,
    production.estimate_by: 2,
    production.estimate_where: 1,
    production.estimate_any: 1,
    production.audit: 1,
    production.audit_by: 1,
    production.audit_where: 1,
    production.audit_any: 1,
    production.difference: 1,
    production.monitor_a_week: 2,
    one_number.ask_again: 3,
}
# Chance alone seldom gets as far as a labelled audit or a second test, so those ways are woven in.
TO_A_TEST = [
    *[validating.abandon] * IS_SEARCH,
    labelling.settle_labels,
    validating.tune,
    validating.final,
]
TO_A_FRESH_TEST = [labelling.add, labelling.add, validating.fresh, *TO_A_TEST]
TO_LABELS = (
    [production.monitor_a_week, production.estimate_where],
    [production.estimate_by, production.audit_by, production.difference],
    [production.estimate_any, production.audit_any],
)


def steps_of(random, seed):
    def by_chance():
        return random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=RANDOM_STEPS // 3)

    drawing = TO_LABELS[(seed + seed // len(KINDS)) % len(TO_LABELS)]
    labels = [labelling.review_audits, labelling.label_audits, one_number.ask_again]
    steps = [labelling.add, labelling.add, *by_chance(), *TO_A_TEST, *drawing, *labels]
    return [*steps, *by_chance(), *TO_A_FRESH_TEST * (IS_SEARCH or seed == 0), *by_chance()]


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_the_rules_hold_after_every_operation(tmp_path, server, seed):
    bench = KINDS[seed % len(KINDS)](tmp_path / "project", server)
    history, taken = History(bench, seed), set()
    steps = steps_of(history.random, seed)
    with serving(bench.root) as studio:
        visitor = Visitor(studio)
        for number, operation in enumerate(steps):
            print(number, operation.__name__)
            operation(history)
            with one_number.dashboard(history) as views:
                viewed = one_number.read_views(views)
                production.assert_audited_rates(history, views)
            stored = len(history.label_rows)
            history.check(operation.__name__)
            status = history.checked_status()
            one_number.assert_views_agree(history, viewed, status, len(history.label_rows) > stored)
            to_go = len(steps) - 1 - number
            if to_go % PAGES_EVERY == 0:
                one_number.assert_pages_agree(history, visitor, status)
            if to_go % ADVICE_EVERY == 0:
                take_advice(history, taken)
            history.replies.clear()
    print(f"{len(steps)} steps: {dict(history.done)}")
    if not IS_SEARCH:
        assert history.done["final", 0] >= 1 + (seed == 0) and history.done["audited rate", 1]
