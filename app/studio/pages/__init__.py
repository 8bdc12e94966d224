"""One module for each topic. A page reads the request, calls the API and fills a template."""

from truerate.app.studio.pages import (
    disagreements,
    final,
    importing,
    labelling,
    overview,
    production,
    running,
    steps,
    tuning,
)

ROUTERS = [
    module.router
    for module in (
        overview,
        importing,
        labelling,
        tuning,
        disagreements,
        final,
        production,
        running,
        steps,
    )
]
