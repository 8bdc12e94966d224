"""Where flows run: starting a Prefect server, registering deployments, and serving them."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.deployments.serving import serve
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
