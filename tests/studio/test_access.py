import json
import signal
import socket
import subprocess

import httpx
import pytest

from support.projects import MODE, TRUERATE, ids


def test_a_request_without_the_token_is_refused(visitor):
    for path in ("/", "/label", "/static/studio.js", "/?token=wrong", "/?token=é"):
        refused = httpx.get(visitor.origin + path, trust_env=False)
        assert (refused.status_code, "set-cookie" in refused.headers) == (403, False)
    assert visitor.open("/label").status == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_cookie(bench, visitor, headers):
    bench.add_traces(ids("a", 1, 0))
    forms = visitor.open("/label").forms
    action = f"/label?tab=new&mode={MODE}"
    headers = headers | {"Cookie": "; ".join(map("=".join, visitor.client.cookies.items()))}
    refused = visitor.client.post(action, data=forms[action] | {"answer": "fail"}, headers=headers)
    assert refused.status_code == 403
    assert not bench.members.all


def test_pages_are_not_cached_and_may_load_nothing_remote(visitor):
    headers = visitor.client.get("/").headers
    assert headers["cache-control"] == "no-store"
    assert headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")


def test_the_command_prints_a_working_address_and_stops_cleanly(bench):
    arguments = ["--project", bench.root, "studio", "--no-open", "--port", "0", "--json"]
    with subprocess.Popen(
        [*TRUERATE, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            address = json.loads(process.stdout.readline())["address"]
            assert address.startswith("http://127.0.0.1:")
            assert "Overview" in httpx.get(address, trust_env=False, timeout=60).text
        finally:
            process.send_signal(signal.SIGTERM)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 0


def test_a_port_in_use_is_named(bench):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = bench.cli("studio", "--no-open", "--port", taken.getsockname()[1])
    assert ran.code == 2
    assert "Choose another with --port" in ran.err
