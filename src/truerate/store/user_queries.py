"""A user's own SQL, over the same views that a dashboard sees."""

from typing import Any

import duckdb

from truerate.errors import BadInput
from truerate.steps import step
from truerate.store.store import Store
from truerate.store.views import OFFLINE, VIEWS_FILE


def run_user_query(store: Store, query: str) -> tuple[list[str], list[tuple[Any, ...]]]:
    try:
        with duckdb.connect(store.folder / VIEWS_FILE, read_only=True, config=OFFLINE) as views:
            result = views.execute(query)
            if result is None:
                raise BadInput("The query is empty.", step("sql").to("list the views"))
            return [column[0] for column in result.description], result.fetchall()
    except duckdb.Error as error:
        raise BadInput(f"The query failed. {error}") from None
