"""Commands and views give one rate, whatever has changed since an audit was labelled."""

import duckdb
import pytest

from support.projects import truth


@pytest.mark.parametrize("command", [["status"], ["sql", "SELECT 1"], ["report"]])
def test_the_views_follow_an_edited_definition(bench, command):
    bench.validate()
    bench.ok("estimate", "--traces", bench.production(40, 160))
    bench.ok("audit", "--labels", 60)
    drawn = [row[0] for row in bench.sql("SELECT trace_id FROM audit_draws ORDER BY position")]
    implied = [one for one in drawn if truth(one) == "pass"][:10]
    bench.label(implied, picked="audit", implied=True)
    bench.label([one for one in drawn if one not in implied], picked="audit")
    before = bench.status()["estimate"]
    assert before["basis"] == "own_audit"

    settings = bench.root / "truerate.toml"
    settings.write_text(settings.read_text().replace("factually", "plainly"))
    bench.ok(*command)
    with duckdb.connect(bench.root / "data/truerate.duckdb", read_only=True) as views:
        shown = views.sql("SELECT low, high FROM estimates UNION SELECT low, high FROM audits")
        shown = shown.fetchall()
    audit = bench.status()["audit"]
    assert shown == [(audit["low"], audit["high"])]
    assert audit["high"] > before["high"] + 0.05
