"""The studio's runs, on a configured Prefect server."""

import json
import os
import subprocess
from contextlib import ExitStack, closing
from types import SimpleNamespace

from prefect import get_client

from truerate.deployments.server import Listening, own_server

from support.projects import JUDGE, TRUERATE
from support.studio import Visitor

TUNE = f"/judges/{JUDGE}/tune"


def test_a_round_is_recorded_on_the_server_and_one_that_is_down_is_explained(bench, tmp_path):
    bench.add(fails=25, passes=25)
    with ExitStack() as cleanup:
        with own_server(tmp_path / "server", Listening(0, "team:password")) as address:
            server = {
                "PREFECT_API_URL": f"{address}/api",
                "PREFECT_API_AUTH_STRING": "team:password",
            }
            studio = subprocess.Popen(
                [*TRUERATE, "studio", "--no-open", "--port", "0", "--json"],
                cwd=bench.root,
                env=os.environ | server,
                stdout=subprocess.PIPE,
            )
            cleanup.enter_context(studio)
            cleanup.callback(studio.terminate)
            visitor = Visitor(SimpleNamespace(**json.loads(studio.stdout.readline())))
            cleanup.enter_context(closing(visitor.client))

            page = visitor.wait(visitor.submit(visitor.open(TUNE), TUNE, run="1"))
            assert "A tuning round is finished" in page.text and "Round 1" in page.text
            with get_client(sync_client=True) as client:
                (run,) = client.read_flow_runs()
            assert (run.state.is_completed(), run.parameters["judge"]) == (True, JUDGE)

        page = visitor.wait(visitor.submit(visitor.open(TUNE), TUNE, run="1"))
        assert "Prefect profile cannot be reached" in page.text
        assert "make any change in its terminal, and start it again" in page.text
