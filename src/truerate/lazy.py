"""A package's exports, loaded on first use so that a command pays only for what it touches."""

import ast
import sys
from collections.abc import Callable
from importlib import import_module
from inspect import getsource


def exports_on_first_use(package: str) -> tuple[Callable[[str], object], list[str]]:
    """The package's `__getattr__` and `__all__`, from the imports that it shows type checkers."""
    homes = {
        alias.name: str(node.module)
        for block in ast.parse(getsource(sys.modules[package])).body
        if isinstance(block, ast.If)
        for node in block.body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }

    def load(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(homes[name]), name)

    return load, sorted(homes)
