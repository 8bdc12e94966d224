"""Settings for a client that takes them only from the environment."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def variables_set(**values: str) -> Iterator[None]:
    """A program that calls truerate gets its own environment back."""
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
