"""Keys stay in the environment."""

import os
import subprocess

import pyarrow.parquet as pq

from support.model_server import Response
from support.projects import TRUERATE

KEY = "sk-test-4f9a1c77d20e48b6a3c5"


def contents(path):
    if path.suffix == ".parquet":
        return str(pq.read_table(path).to_pylist()).encode()
    return path.read_bytes()


def test_a_key_reaches_the_provider_and_no_file_log_or_prefect_record(bench):
    bench.add(fails=20, passes=20)
    bench.ok("split")
    run = [*TRUERATE, "run", "--yes", "--traces", bench.production(2, 18)]

    def output_of_run():
        environment = os.environ | {"OPENAI_API_KEY": KEY}
        ran = subprocess.run(run, cwd=bench.root, env=environment, capture_output=True, text=True)
        return ran.returncode, ran.stdout + ran.stderr

    # Providers do quote the key back when they reject it.
    rejection = Response(f"Incorrect API key provided: {KEY}", status=401)
    bench.replies = {bench.within("test")[0]: rejection}
    stopped, first_output = output_of_run()
    bench.replies = {}
    finished, second_output = output_of_run()

    assert (stopped, finished) == (2, 0), first_output + second_output
    assert KEY in str(bench.server.requests[0].headers)
    assert KEY not in first_output + second_output
    files = [path for path in bench.root.rglob("*") if path.is_file()]
    assert any(path.name == "prefect.db" for path in files)
    assert [path for path in files if KEY.encode() in contents(path)] == []
