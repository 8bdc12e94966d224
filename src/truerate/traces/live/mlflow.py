"""MLflow's traces, which come with their spans and assessments."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from truerate.errors import BadInput
from truerate.traces.live.address import Address
from truerate.traces.live.environment import variables_set
from truerate.traces.live.failures import RETRIES, failures_worded, no_such_project
from truerate.traces.live.rows import Fetched

_quietly = partial(variables_set, MLFLOW_DISABLE_TELEMETRY="true", MLFLOW_DISABLE_AGENT_HINT="1")

with _quietly():  # Importing MLflow starts its telemetry.
    import mlflow
    from mlflow.exceptions import MlflowException, RestException

_TRACES_A_PAGE = 200


def rows(address: Address, scratch: Path) -> Iterator[Fetched]:
    # Given no store, or the path of none, MLflow would create an empty one.
    if not mlflow.is_tracking_uri_set():
        raise BadInput("Set MLFLOW_TRACKING_URI to the address of the MLflow server.")
    server = mlflow.get_tracking_uri()
    database = server.removeprefix("sqlite:///").partition("?")[0]
    if server.startswith("sqlite:///") and not Path(database).is_file():
        raise BadInput(f"There is no MLflow database {database}. Check MLFLOW_TRACKING_URI.")
    with _quietly(), failures_worded(address, server):
        try:
            client = mlflow.MlflowClient()
            yield from _traces(client, _experiment_id(client, address, server), address)
        except MlflowException as error:
            error.status_code = _http_status(error)
            raise


def _http_status(error: Any) -> int | None:
    if said := re.search(r"(?:too many|failed with error code) (\d{3}) ", error.message):
        return int(said[1])
    status: int = error.get_http_status_code()
    # The client says 500 of its own troubles too, such as a refused connection.
    return status if status != 500 or isinstance(error, RestException) else None


def _experiment_id(client: Any, address: Address, server: str) -> str:
    # By default the client tries a wrong address for four minutes.
    with variables_set(
        MLFLOW_HTTP_REQUEST_MAX_RETRIES=str(RETRIES), MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR="0"
    ):
        if experiment := client.get_experiment_by_name(address.project):
            return str(experiment.experiment_id)
        raise no_such_project(address, server, (one.name for one in client.search_experiments()))


def _traces(client: Any, experiment_id: str, address: Address) -> Iterator[Fetched]:
    # The client drops a trace whose spans are lost. Listing them first lets the reader count it.
    listed = _search(client, experiment_id, address, include_spans=False)
    unseen = {trace.info.trace_id: trace.info.request_time for trace in listed}
    for trace in _search(client, experiment_id, address, include_spans=True):
        unseen.pop(trace.info.trace_id, None)
        yield Fetched(trace.info.trace_id, trace.to_dict())
    for trace_id, time in unseen.items():
        yield Fetched(trace_id, {"info": {"trace_id": trace_id, "request_time": time}})


def _search(
    client: Any, experiment_id: str, address: Address, include_spans: bool
) -> Iterator[Any]:
    start, end = (round(moment.timestamp() * 1000) for moment in address.period)
    token = None
    while True:
        page = client.search_traces(
            locations=[experiment_id],
            filter_string=f"trace.timestamp_ms >= {start} AND trace.timestamp_ms < {end}",
            # Pages are counted from the first trace, so those that arrive meanwhile must come last.
            order_by=["timestamp_ms ASC"],
            max_results=_TRACES_A_PAGE,
            page_token=token,
            include_spans=include_spans,
        )
        yield from page
        if not (token := page.token):
            return
