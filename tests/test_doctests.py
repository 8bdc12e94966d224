"""The examples in docstrings run."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

import truerate

PACKAGE = Path(truerate.__file__).parent
WITH_EXAMPLES = sorted(
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in PACKAGE.rglob("*.py")
    if ">>> " in path.read_text(encoding="utf-8")
)


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_give_what_they_show(module):
    failed, attempted = doctest.testmod(import_module(module))
    assert attempted and not failed
