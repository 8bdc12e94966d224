# Deployments for a team's own Prefect server. Copy this file beside truerate.toml, then:
#
#   prefect work-pool create truerate --type process
#   prefect deploy --all
#   prefect worker start --pool truerate
#
# The worker needs truerate installed, the model's API key in its environment, and the project
# folder at TRUERATE_PROJECT_DIR. The data must be on a persistent volume: under the project folder,
# or wherever the worker's TRUERATE_DATA_DIR says. A run refuses to start without it.
name: truerate
build: null
push: null
pull:
  # Read from the environment of `prefect deploy`, or write the path here.
  - prefect.deployments.steps.set_working_directory:
      directory: "{{ $TRUERATE_PROJECT_DIR }}"

deployments:
  # One of these for each [monitors.ID] table, with the same schedule and time zone.
  - name: daily
    entrypoint: truerate.flows.deployed.monitor
    parameters:
      project_dir: "{{ $TRUERATE_PROJECT_DIR }}"
      name: daily
    schedules:
      - cron: "0 0 * * *"
        timezone: UTC
    work_pool:
      name: truerate

  # A tuning round after an edit. Once the new prompt has reached the worker's folder:
  #   prefect deployment run truerate-revalidate/on-change --param judge=JUDGE
  # or emit the event below, with the payload {"judge": "JUDGE"}.
  - name: on-change
    entrypoint: truerate.flows.deployed.revalidate
    parameters:
      project_dir: "{{ $TRUERATE_PROJECT_DIR }}"
    triggers:
      - type: event
        expect: [truerate.judge.changed]
        match:
          prefect.resource.id: truerate.on-change
        parameters:
          judge: "{{ event.payload.judge }}"
    work_pool:
      name: truerate
