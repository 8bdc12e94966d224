"""A project's deployments on a Prefect server: one for each monitor, and one for saves."""

import re
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.filters import DeploymentFilter, DeploymentFilterTags
from prefect.deployments.runner import RunnerDeployment
from prefect.events import DeploymentEventTrigger, emit_event
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from truerate.flows import deployed
from truerate.project_folder import ProjectFolder
from truerate.values import digest

JUDGE_CHANGED = "truerate.judge.changed"


def project_tag(project: ProjectFolder) -> str:
    """Several projects can share a server, and a folder name too."""
    folder = re.sub(r"[^A-Za-z0-9_.-]+", "-", project.root.name)
    return f"{folder}-{digest(str(project.root))[:6]}"


async def register(runner: Runner, project: ProjectFolder) -> dict[str, UUID]:
    """Make the server's deployments match truerate.toml. Returns each monitor's."""
    tag, root = project_tag(project), str(project.root)
    monitors = {}
    for name, settings in project.settings.monitors.items():
        monitors[name] = await runner.aadd_deployment(
            RunnerDeployment.from_flow(
                deployed.monitor,
                name=f"{name}-{tag}",
                schedule=Cron(settings.schedule, timezone=settings.timezone),
                parameters={"project_dir": root, "name": name},
                tags=[tag],
                entrypoint_type=EntrypointType.MODULE_PATH,
            )
        )
    trigger = DeploymentEventTrigger(
        expect={JUDGE_CHANGED},
        match={"truerate.project_folder": tag},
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
        resource={"prefect.resource.id": f"truerate.{tag}.{judge}", "truerate.project_folder": tag},
        payload={"judge": judge},
    )
