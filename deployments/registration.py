"""A project's deployments on a Prefect server: one for each monitor, and one for saves."""

import re
from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from cronsim import CronSim
from prefect import get_client
from prefect.client.schemas.filters import DeploymentFilter, DeploymentFilterTags
from prefect.deployments.runner import RunnerDeployment
from prefect.events import DeploymentEventTrigger, emit_event
from prefect.runner import Runner
from prefect.schedules import Cron, Schedule
from prefect.types.entrypoint import EntrypointType

from truerate.flows import deployed
from truerate.project_folder import ProjectFolder
from truerate.settings import MonitorSettings
from truerate.values import digest

JUDGE_CHANGED = "truerate.judge.changed"


def project_tag(project: ProjectFolder) -> str:
    """Several projects can share a server, and a folder name too."""
    folder = re.sub(r"[^A-Za-z0-9_.-]+", "-", project.root.name)
    return f"{folder}-{digest(str(project.root))[:6]}"


def prefect_schedule(monitor: MonitorSettings) -> Schedule:
    """Cron dialects differ, so Prefect is given the plain numbers that truerate has read."""
    read = CronSim(monitor.schedule, datetime(2000, 1, 1))
    days = _listed(read.days, 31) if min(read.days) > 0 else None
    weekdays = {day % 7 for day in read.weekdays if isinstance(day, int)}
    special = [day for day in read.weekdays if isinstance(day, tuple)]
    of_week = None if special else _listed(weekdays, 7)
    if read.days == {CronSim.LAST}:
        days = "L"
    if len(read.weekdays) == len(special) == 1 and days == "*" and read.day_and:
        ((day, nth),) = special
        of_week = f"L{day % 7}" if nth == CronSim.LAST else f"{day % 7}#{nth}"
    # Where Prefect has no words for the days, it starts a run on more. Those find no new window.
    days, of_week = days or "*", of_week or "*"
    if not read.day_and and "*" in (days, of_week):
        days = of_week = "*"
    minutes, hours = _listed(read.minutes, 60), _listed(read.hours, 24)
    cron = f"{minutes} {hours} {days} {_listed(read.months, 12)} {of_week}"
    return Cron(cron, timezone=monitor.timezone, day_or=not read.day_and)


def _listed(values: Collection[int], every: int) -> str:
    return "*" if len(values) == every else ",".join(map(str, sorted(values)))


async def register(runner: Runner, project: ProjectFolder) -> dict[str, UUID]:
    """Make the server's deployments match truerate.toml. Returns each monitor's."""
    tag, root = project_tag(project), str(project.root)
    monitors = {}
    for name, settings in project.settings.monitors.items():
        monitors[name] = await runner.aadd_deployment(
            RunnerDeployment.from_flow(
                deployed.monitor,
                name=f"{name}-{tag}",
                schedule=prefect_schedule(settings),
                parameters={"project_dir": root, "name": name},
                tags=[tag],
                entrypoint_type=EntrypointType.MODULE_PATH,
            )
        )
    trigger = DeploymentEventTrigger(
        expect={JUDGE_CHANGED},
        match={"truerate.project": tag},
        parameters={"judge": "{{ event.payload.judge }}"},
    )
    on_save = await runner.aadd_deployment(
        RunnerDeployment.from_flow(
            deployed.revalidate,
            name=tag,
            triggers=[trigger],
            parameters={"project_dir": root},
            tags=[tag],
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
    )
    async with get_client() as client:
        tagged = DeploymentFilter(tags=DeploymentFilterTags(all_=[tag]))
        for deployment in await client.read_deployments(deployment_filter=tagged):
            if deployment.id not in (*monitors.values(), on_save):
                await client.delete_deployment(deployment.id)
    return monitors


def announce_change(project: ProjectFolder, judge: str) -> None:
    tag = project_tag(project)
    emit_event(
        JUDGE_CHANGED,
        resource={"prefect.resource.id": f"truerate.{tag}.{judge}", "truerate.project": tag},
        payload={"judge": judge},
    )
