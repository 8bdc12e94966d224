"""Parquet tables, the views over them, locking and compaction."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.store.data_format import store_exists
    from truerate.store.scratch import sweep
    from truerate.store.store import Schema, Store
    from truerate.store.table import Table
    from truerate.store.user_queries import run_user_query
    from truerate.store.views import OFFLINE, expand, literal, parquet_files
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
