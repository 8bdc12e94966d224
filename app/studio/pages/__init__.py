"""One module for each topic. A page reads the request, calls the API and fills a template."""

from truerate.app.studio.pages import (
    disagreements,
    final,
    importing,
    labelling,
    overview,
    production,
    running,
    starting,
    steps,
    team,
    tuning,
)

ROUTERS = [
    module.router
    for module in (
        overview,
        starting,
        importing,
        labelling,
        team,
        tuning,
        disagreements,
        final,
        production,
        running,
        steps,
    )
]
