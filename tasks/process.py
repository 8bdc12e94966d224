"""Keeps Prefect from changing the process, and the home folder, of whoever calls truerate."""

import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from truerate.errors import BadInput


@contextmanager
def importing_prefect() -> Iterator[None]:
    """The import makes Prefect's home folder, reports itself, and sets up all logging anew."""
    home = Path(os.environ.get("PREFECT_HOME") or "~/.prefect").expanduser()
    had_home = home.exists()
    try:
        with without_telemetry(), _keeping_logging(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Failed to create the Prefect home")
            yield
    except ValueError as error:
        raise BadInput(f"Prefect's settings or profiles cannot be read: {error}") from error
    finally:
        if not had_home:
            with suppress(OSError):
                home.rmdir()


@contextmanager
def without_telemetry() -> Iterator[None]:
    """Prefect reports its use from terminals only, and has no setting for that but this one."""
    on_terminal = any(stream and stream.isatty() for stream in (sys.stdout, sys.stderr))
    if not on_terminal or "DO_NOT_TRACK" in os.environ:
        yield
        return
    os.environ["DO_NOT_TRACK"] = "1"
    try:
        yield
    finally:
        os.environ.pop("DO_NOT_TRACK", None)


@contextmanager
def _keeping_logging() -> Iterator[None]:
    """Prefect gets its own loggers, and no other."""
    root = logging.getLogger()
    others = [root, *map(logging.getLogger, ["uvicorn", "fastapi", *root.manager.loggerDict])]
    before = {
        logger: (logger.handlers[:], logger.level, logger.propagate)
        for logger in others
        if logger.name.partition(".")[0] != "prefect"
    }
    # `dictConfig` closes every handler in this list, and a closed log file may never reopen.
    open_handlers: list[object] = vars(logging)["_handlerList"]
    hidden, open_handlers[:] = open_handlers[:], []
    try:
        yield
    finally:
        open_handlers[:0] = hidden
        for handler in set(root.handlers) - set(before[root][0]):
            logging.getLogger("prefect").addHandler(handler)
        for logger, (handlers, level, propagate) in before.items():
            logger.handlers, logger.propagate = handlers, propagate
            logger.setLevel(level)
