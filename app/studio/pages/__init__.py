"""One module for each topic. A page reads the request, calls the API and fills a template."""

from truerate.app.studio.pages import (
    differences,
    disagreements,
    final,
    flagged,
    importing,
    labelling,
    overview,
    production,
    running,
    slices,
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
        flagged,
        slices,
        differences,
        running,
        steps,
    )
]
