"""Starting work from a form, and going to the page that watches it."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from fastapi import Response, UploadFile

from truerate.app.studio.jobs import Job
from truerate.app.studio.rendering import go_to
from truerate.app.studio.uploads import named_as_uploaded, saved_upload
from truerate.app.studio.workspace import Visit


def start(visit: Visit, job: Job) -> Response:
    visit.workspace.jobs.start(job)
    return go_to("/run")


def start_on_upload(visit: Visit, job: Job, uploads: Sequence[UploadFile]) -> Response:
    """The job's work is given the file, or a folder of several, as `traces`."""
    with ExitStack() as holds:
        path = holds.enter_context(saved_upload(visit.project, uploads))
        work = named_as_uploaded(path)(partial(job.work, traces=path))
        visit.workspace.jobs.refuse_if_busy()
        return start(visit, replace(job, work=work, holds=holds.pop_all()))
