import shutil

import duckdb

from support.model_server import verdict_reply

SECRET = "4111-SECRET"


def everything_in(database):
    tables = database.execute("SHOW TABLES").fetchall()
    return str([database.execute(f"FROM {name}").fetchall() for (name,) in tables])


def flagged_with_secrets(daily, bench):
    bench.label(["a-fail-0"], reason=f"It shows {SECRET}.")
    bench.replies["day0-fail-0"] = verdict_reply("Fail", f"<script>alert('{SECRET}')</script>")
    daily.log(0, 5, 15, card=SECRET, output=f"<img src=x> {SECRET}")


def test_an_export_stands_alone_and_holds_no_text_unless_asked(daily, bench, tmp_path):
    flagged_with_secrets(daily, bench)
    daily.set(export="board/rates.duckdb")
    daily.run(0)
    with duckdb.connect(bench.root / "board/rates.duckdb", read_only=True):
        daily.run(1)
    views = bench.sql("SHOW TABLES")
    bench.ok("export", tmp_path / "full.duckdb", "--with-text")
    for _ in range(2):
        bench.ok("export", tmp_path / "parquet")
    shutil.rmtree(bench.root / "data")

    with duckdb.connect(bench.root / "board/rates.duckdb", read_only=True) as database:
        assert set(views) <= set(database.execute("SHOW TABLES").fetchall())
        rates = database.execute("SELECT state, rate FROM windows ORDER BY window_end").fetchall()
        assert rates == [("estimated", 0.25), ("empty", None)]
        assert not any(word in everything_in(database) for word in (SECRET, "parcel"))
    with duckdb.connect(tmp_path / "full.duckdb", read_only=True) as database:
        assert all(word in everything_in(database) for word in (SECRET, "parcel"))
    counts = "SELECT count(*), count(content) FROM read_parquet(?)"
    with duckdb.connect() as database:
        sampled = [str(tmp_path / "parquet/sampled_traces.parquet")]
        assert database.execute(counts, sampled).fetchall() == [(20, 0)]


def test_an_export_replaces_nothing_but_an_export(bench, tmp_path):
    bench.add()
    with duckdb.connect(tmp_path / "mine.duckdb") as mine:
        mine.execute("CREATE TABLE orders AS SELECT 1")
    data = bench.root / "data"
    for target in (
        tmp_path / "mine.duckdb",
        data / "truerate.duckdb",
        data / "tables/labels",
        tmp_path / "rates.csv",
    ):
        assert bench.cli("export", target).code == 2
    assert bench.sql("SELECT count(*) FROM labels") == [(100,)]


def test_the_page_stands_alone_and_a_trace_in_it_stays_text(daily, bench):
    flagged_with_secrets(daily, bench)
    daily.run(0)
    bench.ok("report", "--html")
    page = (bench.root / "report.html").read_text()
    assert page.count('<svg class="plot"') == 2
    assert "<b>25.0%</b>" in page
    assert not any(word in page for word in (SECRET, "parcel", "src=", "<link", "<script"))

    bench.ok("report", "--html", bench.root / "full.html", "--with-text")
    page = (bench.root / "full.html").read_text()
    assert f"&lt;img src=x&gt; {SECRET}" in page
    assert "<script" not in page


def test_a_new_project_has_a_page_too(bench):
    bench.ok("report", "--html")
    assert "No current estimate" in (bench.root / "report.html").read_text()
