"""A stage of the method: a Prefect task inside a Prefect flow, and a plain call outside one.

Importing Prefect takes over a second, so the task is made only when a flow needs it.
"""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar
from weakref import WeakSet

import duckdb

from truerate.project_folder import ProjectFolder

if TYPE_CHECKING:
    from prefect import Task

P = ParamSpec("P")
R = TypeVar("R")

on_prefect: ContextVar[bool] = ContextVar("on_prefect", default=False)

RETRY_SECONDS: list[float] = [0.5, 2]

_given: WeakSet[ProjectFolder] = WeakSet()
_held: list[ProjectFolder] = []


def hold_projects() -> None:
    """Prefect's threads keep a task's arguments until they end, as Python exits.

    Freeing a DuckDB connection in such a thread aborts the process, so they must not be the last
    to hold one.
    """
    _held.clear()
    _held.extend(_given)


class Stage(Generic[P, R]):
    def __init__(self, fn: Callable[P, R]) -> None:
        self.fn = fn

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if not on_prefect.get():
            return self.fn(*args, **kwargs)
        _given.update(one for one in args if isinstance(one, ProjectFolder))
        result: R = self.task(*args, **kwargs)
        return result

    @cached_property
    def task(self) -> "Task[..., Any]":
        from prefect import Task
        from prefect.cache_policies import NO_CACHE

        # Results can hold trace text, so Prefect may neither keep nor hash them.
        return Task(
            self.fn,
            name=self.fn.__name__.replace("_", "-"),
            persist_result=False,
            cache_policy=NO_CACHE,
            retries=len(RETRY_SECONDS),
            retry_delay_seconds=RETRY_SECONDS,
            retry_condition_fn=_storage_failed,
        )


def stage(fn: Callable[P, R]) -> Stage[P, R]:
    """Every stage is safe to repeat, so one that fails on the disk is tried again."""
    return Stage(fn)


def _storage_failed(task: Any, task_run: Any, state: Any) -> bool:
    # Model calls have their own retry loop, and a second one here would multiply it.
    return isinstance(state.data, OSError | duckdb.IOException)
