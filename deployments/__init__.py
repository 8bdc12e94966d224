"""Where flows run: starting a Prefect server, registering deployments, and serving them."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.deployments.running import on_server, run_flow
    from truerate.deployments.serving import serve
else:
    _load, __all__ = exports_on_first_use(__name__)

    def __getattr__(name: str) -> object:
        if name in __all__:
            import truerate.tasks  # It imports Prefect in the way that leaves the process alone.
        return _load(name)
