import duckdb
import pytest
from fsspec.implementations.local import LocalFileSystem

from truerate.projects.schema import SCHEMA
from truerate.store import Schema, Store, Table, expand
from truerate.store.compaction import FILES_TO_MERGE
from truerate.values import Frozen


class Row(Frozen):
    batch: int
    item: int


class Overtaken(LocalFileSystem):
    """Lets a writer in just before a query's second listing of a folder."""

    protocol, cachable = "overtaken", False

    def __init__(self, write):
        super().__init__()
        self.write, self.listings = write, 0

    @classmethod
    def _strip_protocol(cls, path):
        return path.removeprefix("overtaken://")

    def glob(self, path, **options):
        self.listings += 1
        if self.listings == 2:
            self.write()
        return super().glob(path, **options)


@pytest.mark.parametrize("merges_before", [0, 1])
@pytest.mark.parametrize(
    "query", ["SELECT count(*) FROM {stored.t} WHERE batch = 0", "SELECT count(*) FROM {stored.t}"]
)
def test_a_merge_between_a_views_two_listings_loses_no_row(tmp_path, query, merges_before):
    table = Table("t", Row, key=("batch", "item"), whole_batches=True)
    store = Store(tmp_path, Schema({**SCHEMA.tables, "t": table}, [])).open()

    def write(batch):
        store.append(table, [Row(batch=batch, item=item) for item in range(3)])

    # The next write merges these, and deletes the inputs of the merge before.
    batches = FILES_TO_MERGE + merges_before * (FILES_TO_MERGE - 1)
    for batch in range(batches):
        write(batch)
    before, expected = set(store.files(table)), store.value(query)
    files = Overtaken(lambda: write(batches))
    with duckdb.connect() as dashboard:
        dashboard.register_filesystem(files)
        text = expand(query, tmp_path, store.schema.tables).replace("['/", "['overtaken:///")
        if merges_before:
            # A file that was listed is gone, which is an error and never a smaller count.
            with pytest.raises(duckdb.Error, match="No such file"):
                dashboard.execute(text).fetchall()
            expected = store.value(query)
        assert dashboard.execute(text).fetchall() == [(expected,)]
    assert len(set(store.files(table)) - before) == 2, "a merged file and the new batch"
