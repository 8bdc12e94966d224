"""One module for each page: it reads the request, calls the library and fills a template."""

from truerate.app.studio.pages import (
    comparing,
    disagreements,
    final,
    importing,
    labelling,
    overview,
    production,
    running,
    tuning,
)

ROUTERS = [
    module.router
    for module in (
        overview,
        importing,
        labelling,
        tuning,
        comparing,
        disagreements,
        final,
        production,
        running,
    )
]
