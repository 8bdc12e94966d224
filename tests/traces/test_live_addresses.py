"""What needs no platform. tests/platforms has the rest."""

import sys

import pytest


@pytest.mark.parametrize("scheme", ["phoenix", "mlflow", "langfuse", "langsmith"])
def test_a_missing_client_says_how_to_install_it(bench, monkeypatch, scheme):
    monkeypatch.setitem(sys.modules, scheme, None)

    ran = bench.cli("import", f"{scheme}://support")

    assert ran.code == 2
    assert f"pip install 'truerate[{scheme}]'" in " ".join(ran.err.split())


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("phoenix://", "as phoenix://PROJECT"),
        ("phoenix://lead:hunter2@example.invalid/support", "key in PHOENIX_API_KEY"),
        ("langsmith://support?api_key=hunter2", "key in LANGSMITH_API_KEY"),
        ("mlflow://http://127.0.0.1/support", "server goes in MLFLOW_TRACKING_URI"),
        ("langfuse://support?since=hunter2", "`since` in the address takes a date"),
    ],
)
def test_a_misshapen_address_is_explained_and_not_repeated(bench, address, said):
    ran = bench.cli("import", address)

    assert ran.code == 2
    assert said in " ".join(ran.err.split())
    assert "hunter2" not in ran.out + ran.err
