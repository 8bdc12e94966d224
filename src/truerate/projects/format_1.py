"""Bringing data that was stored in format 1 up to date."""

from truerate import sql
from truerate.estimates import ESTIMATES
from truerate.projects.format_1_queue import keep_queue_places
from truerate.projects.format_1_turns import mark_turns
from truerate.store import Store
from truerate.validation import FINAL_TESTS


def to_format_2(store: Store) -> None:
    """Its new columns take their defaults."""
    keep_queue_places(store)
    mark_turns(store)
    left_out = dict(store.tuples(sql.query("conflicts_left_out")))
    counts = "coalesce(map($ids::VARCHAR[], $counts::BIGINT[])[final_test_id], 0)"
    store.rewrite(
        FINAL_TESTS,
        f"* REPLACE ({counts} AS conflicts_left_out)",
        "conflicts_left_out IS NULL",
        ids=list(left_out),
        counts=list(left_out.values()),
    )
    overridden = (
        "final_test_id IN (SELECT final_test_id FROM {final_tests} WHERE below_minimum_allowed)"
    )
    allowed = f"* REPLACE (coalesce({overridden}, false) AS below_minimum_allowed)"
    store.rewrite(ESTIMATES, allowed, overridden)
