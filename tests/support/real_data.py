"""Public labelled data kept beside the checkout. Tests that need it skip when it is absent."""

import json
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"


def shared_file(name):
    path = SHARED / name
    if not path.exists():
        pytest.skip(f"needs ../shared/{name}")
    return path


def shared_rows(name):
    return [json.loads(line) for line in shared_file(name).read_bytes().splitlines()]
