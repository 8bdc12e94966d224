"""Langfuse and LangSmith, which have no server package: replies built from their clients' types."""

import base64
import json
import threading
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from support.platform_traffic import TOOL_DELAY

SECRET = "sk-for-tests-only"
LONG_NOTE = "A note that is longer than Langfuse gives unasked. " * 6
_PROJECT_ID = str(uuid.UUID(int=1))


@contextmanager
def serving(answer):
    """`answer` maps an httpx request to a response. So may `.interrupt`, which is asked first."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = httpx.Request(
                self.command, server.url + self.path, headers=self.headers.items(), content=body
            )
            server.requests.append(request)
            reply = server.interrupt(request) or answer(request)
            self.send_response(reply.status_code)
            for name in reply.headers.keys() & {"content-type", "retry-after"}:
                self.send_header(name, reply.headers[name])
            self.send_header("Content-Length", str(len(reply.content)))
            self.end_headers()
            self.wfile.write(reply.content)

        def do_POST(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.interrupt = [], lambda request: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def relayed_to(url):
    client = httpx.Client(base_url=url, timeout=300, trust_env=False)

    def answer(request):
        headers = {name: value for name, value in request.headers.items() if name != "host"}
        path = request.url.raw_path.decode()
        return client.request(request.method, path, headers=headers, content=request.content)

    return answer


def _page(rows, cursor):
    """Pages are shorter than was asked for, and the second is empty."""
    number = int(cursor or 0)
    start = 80 * max(number - 1, 0)
    page = [] if number == 1 else rows[start : start + 80]
    return page, str(number + 1) if start + len(page) < len(rows) else None


def _between(start, end, time):
    return datetime.fromisoformat(start) <= time < datetime.fromisoformat(end)


def langfuse(project, traces):
    from langfuse import api

    def observations(query):
        assert int(query["limit"]) <= 1000
        has_text = {"io", "metadata"} <= set(query["fields"].split(","))
        note = LONG_NOTE if "note" in query.get("expandMetadata", "") else LONG_NOTE[:200]
        rows = [
            api.ObservationV2(
                id=f"{name}-{one.id}",
                trace_id=one.id,
                project_id=_PROJECT_ID,
                parent_observation_id=parent,
                type=kind,
                name=name,
                start_time=start,
                **(
                    {"input": given, "output": made, "metadata": {"note": note}} if has_text else {}
                ),
            )
            for one in reversed(traces)
            for name, kind, parent, start, given, made in (
                ("track", "TOOL", f"answer-{one.id}", one.time + TOOL_DELAY, "parcel", "in a van"),
                ("answer", "SPAN", None, one.time, one.question, one.answer),
            )
            if _between(query["fromStartTime"], query["toStartTime"], start)
        ]
        page, cursor = _page(rows, query.get("cursor"))
        return api.ObservationsV2Response(data=page, meta=api.ObservationsV2Meta(cursor=cursor))

    def scores(query):
        assert int(query["limit"]) <= 100
        now, asked = datetime.now(UTC), query["traceId"].split(",")
        rows = [
            kind(
                id=f"{name}-{one.id}",
                project_id=_PROJECT_ID,
                name=name,
                value=value,
                source=source,
                environment="default",
                **dict.fromkeys(("timestamp", "created_at", "updated_at"), now),
                subject=subject if "subject" in query["fields"] else None,
            )
            for one in traces
            for kind, name, value, source, subject in (
                (
                    *(api.ScoreV3_Numeric, "grounded", one.score, "EVAL"),
                    api.ScoreSubjectV3_Observation(id=f"answer-{one.id}", trace_id=one.id),
                ),
                (
                    *(api.ScoreV3_Categorical, "correct", one.label, "ANNOTATION"),
                    api.ScoreSubjectV3_Trace(id=one.id),
                ),
            )
            if one.id in asked and value is not None
        ]
        page, cursor = _page(rows, query.get("cursor"))
        return api.GetScoresV3Response(data=page, meta=api.GetScoresV3Meta(limit=80, cursor=cursor))

    def projects(query):
        owner = api.Organization(id="organization", name="organization")
        found = api.Project(id=_PROJECT_ID, name=project, organization=owner, metadata={})
        return api.Projects(data=[found])

    def answer(request):
        keys = base64.b64decode(request.headers["authorization"].split()[-1]).decode()
        if keys != f"pk-public:{SECRET}":
            return httpx.Response(401, json={"message": f"Invalid credentials: {keys}"})
        route = {
            "/api/public/projects": projects,
            "/api/public/v2/observations": observations,
            "/api/public/v3/scores": scores,
        }[request.url.path]
        return httpx.Response(200, json=json.loads(route(request.url.params).json()))

    return answer


def langsmith(project, traces):
    from langsmith import schemas
    from langsmith.types import Run

    def runs(request):
        query = json.loads(request.content)
        start, end = query["min_start_time"], query["max_start_time"]
        assert datetime.fromisoformat(end) - datetime.fromisoformat(start) <= timedelta(days=401)
        assert query["project_ids"] == [_PROJECT_ID]
        rows = [
            Run(
                id=run_id,
                trace_id=one.id,
                parent_run_ids=[one.id] if kind == "TOOL" else [],
                name=name,
                run_type=kind,
                status="SUCCESS",
                start_time=time,
                inputs={"input": given},
                outputs={"output": made},
            ).model_dump(mode="json", include=set(map(str.lower, query["selects"])))
            for one in reversed(traces)
            for run_id, name, kind, time, given, made in (
                (_other_id(one.id), "track", "TOOL", one.time + TOOL_DELAY, "parcel", "in a van"),
                (one.id, "answer", "CHAIN", one.time, one.question, one.answer),
            )
            if _between(start, end, time)
        ]
        page, cursor = _page(rows, query.get("cursor"))
        return {"items": page, "next_cursor": cursor}

    def feedback(request):
        query, now = request.url.params, datetime.now(UTC)
        rows = [
            schemas.Feedback(
                id=_other_id(one.id + key),
                run_id=one.id,
                trace_id=one.id,
                key=key,
                created_at=now,
                modified_at=now,
                feedback_source=schemas.FeedbackSourceBase(type=source),
                **{part: value},
            ).model_dump(mode="json")
            for one in traces
            for key, source, part, value in (
                ("grounded", "model", "score", one.score),
                ("correct", "app", "value", one.label),
            )
            if one.id in query.get_list("run") and value is not None
        ]
        return rows[int(query["offset"]) :][: int(query["limit"])]

    def projects(request):
        found = schemas.TracerSessionResult(
            id=_PROJECT_ID, name=project, tenant_id=_PROJECT_ID, reference_dataset_id=None
        )
        return [found.model_dump(mode="json")] if request.url.params["name"] == project else []

    def answer(request):
        if (key := request.headers.get("x-api-key")) != SECRET:
            return httpx.Response(403, json={"detail": f"Forbidden: {key}"})
        route = {"/sessions": projects, "/api/v2/runs/query": runs, "/feedback": feedback}
        return httpx.Response(200, json=route[request.url.path](request))

    return answer


def _other_id(name):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, name))
