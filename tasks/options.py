"""Prefect's `@flow` and `@task`, with the options that keep trace text out of Prefect.

Prefect stores a flow's parameters, so those are paths, names and numbers only. It would also
store results and errors, which can hold trace text.
"""

from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, overload

import duckdb
import prefect
from prefect.cache_policies import NO_CACHE
from prefect.context import FlowRunContext, TaskRunContext
from prefect.exceptions import PrefectException

from truerate.errors import TruerateError
from truerate.tasks.prefect_internals import without_home
from truerate.tasks.process import without_telemetry

P = ParamSpec("P")
R = TypeVar("R")

RETRY_SECONDS: list[float] = [0.5, 2]
STORAGE_FAULTS = (OSError, duckdb.IOException)


@overload
def flow(fn: Callable[P, R]) -> prefect.Flow[P, R]: ...
@overload
def flow(*, name: str) -> Callable[[Callable[P, R]], prefect.Flow[P, R]]: ...
def flow(fn: Any = None, *, name: Any = None) -> Any:
    if fn is None:
        return partial(flow, name=name)
    with without_telemetry(), without_home():
        made = prefect.flow(name=name, persist_result=False)(_with_private_errors(fn))
    return _storing_no_rows(made)


def _storing_no_rows(made: Any) -> Any:
    """Prefect stores even the parameters that it rejects, such as traces in place of their path."""
    serialize, with_options = made.serialize_parameters, made.with_options

    def without_rows(parameters: dict[str, Any]) -> Any:
        rows = parameters.get("traces")
        hidden = (
            {} if isinstance(rows, str | Path | None) else {"traces": f"<{type(rows).__name__}>"}
        )
        return serialize(parameters | hidden)

    made.serialize_parameters = without_rows
    made.with_options = lambda **options: _storing_no_rows(with_options(**options))
    return made


def task(fn: Callable[P, R]) -> prefect.Task[P, R]:
    """Every task is safe to repeat, so one that fails on the disk is tried again."""
    return prefect.task(
        persist_result=False,
        cache_policy=NO_CACHE,
        retries=len(RETRY_SECONDS),
        retry_delay_seconds=RETRY_SECONDS,
        retry_condition_fn=_storage_failed,
    )(_with_private_errors(fn))


def in_prefect_run() -> bool:
    return bool(FlowRunContext.get() or TaskRunContext.get())


class Crash(Exception):
    """Stands in for an unforeseen error, whose message may quote a trace. `original` has it."""

    original: Exception

    def __reduce__(self) -> tuple[object, ...]:
        return Crash, self.args


class _Unsaved(str):
    """Prefect pickles the error of a failed flow, whatever its options say."""

    def __reduce__(self) -> tuple[object, ...]:
        return str, ()


def _with_private_errors(fn: Callable[P, R]) -> Callable[P, R]:
    @wraps(fn)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return fn(*args, **kwargs)
        except Exception as error:
            private = _without_text(error)
        raise private

    return call


def _without_text(error: Exception) -> Exception:
    if not isinstance(error, (TruerateError, Crash, PrefectException, *STORAGE_FAULTS)):
        crash = Crash(f"{type(error).__name__}, whose message is withheld: it may quote a trace.")
        crash.original = error
        return crash.with_traceback(error.__traceback__)
    # Prefect logs an error's whole chain, in which a library's own error may quote a trace.
    error.__cause__ = error.__context__ = None
    if isinstance(error, TruerateError) and error.excerpt:
        error.excerpt = _Unsaved(error.excerpt)
    return error


def _storage_failed(task: Any, task_run: Any, state: Any) -> bool:
    # Model calls have their own retry loop, and a second one here would multiply it.
    return isinstance(state.data, STORAGE_FAULTS)
