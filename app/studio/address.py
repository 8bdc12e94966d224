"""Where the studio listens, and the names by which a browser may ask for it."""

import errno
import os
import re
import socket
from dataclasses import dataclass
from ipaddress import ip_address

from truerate.app.api.team import USUAL_HOST, USUAL_PORT, studio_url
from truerate.errors import BadInput

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
_EVERY_ADDRESS = ("0.0.0.0", "::")
# Any port: an SSH tunnel may listen on another one.
_HOST_HEADER = re.compile(r"(?:\[(?P<six>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(:\d+)?")


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    # What people open, where a proxy stands in front.
    public: str | None = None

    @property
    def url(self) -> str:
        name = socket.gethostname() if self.host in _EVERY_ADDRESS else self.host
        return self.public or studio_url(
            f"http://{f'[{name}]' if ':' in name else name}:{self.port}"
        )

    @property
    def is_loopback(self) -> bool:
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def only_this_machine(self) -> bool:
        return self.is_loopback and not self.public

    def origins(self, host_header: str, arrived_at: str) -> set[str]:
        """Those that a request may come from. There are none if it asks for another site.

        Another site can point its own name at this machine, so only known names are answered.
        """
        host_header, public = host_header.lower(), {self.public} if self.public else set()
        if self.public and self.public.partition("://")[2] == host_header:
            return public
        own = {*_LOOPBACK_NAMES, self.host.lower(), arrived_at} - {*_EVERY_ADDRESS}
        if self.host in _EVERY_ADDRESS:
            own.add(socket.gethostname().lower())
        found = _HOST_HEADER.fullmatch(host_header)
        # Some proxies ask for the studio by its own address, and pass on the browser's origin.
        is_own = found and (found["six"] or found["name"]) in own
        return {f"http://{host_header}", *public} if is_own else set()


def listen(host: str | None, port: int | None, url: str | None) -> tuple[socket.socket, Address]:
    host, public = checked_host(host), studio_url(url) if url else None
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise BadInput(f"--host {host} is not an address of this machine.") from None
        # A proxy goes on asking for the usual port.
        if port is None and not public:
            return listen(host, 0, url)
        raise BadInput(
            f"Port {port or USUAL_PORT} cannot be used: {os.strerror(error.errno)}. "
            "Choose another with --port."
        ) from None
    # asyncio sets this only on sockets that it made. Without it, each reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, Address(host, listener.getsockname()[1], public)


def checked_host(given: str | None) -> str:
    host = USUAL_HOST if given is None else given.strip().removeprefix("[").removesuffix("]")
    if not re.fullmatch(r"[A-Za-z0-9.-]+|[0-9A-Fa-f.]*(:[0-9A-Fa-f.]*){2,}", host):
        raise BadInput(
            f"--host takes an address of this machine, such as 10.0.0.5, not {given!r}. "
            "A port goes in --port, and a proxy's address in --url."
        )
    return host


def url_for(host: str | None, port: int | None) -> str | None:
    """Where a studio with these options would be. None if they do not say."""
    if host is None and not port:
        return None
    return Address(checked_host(host), port or USUAL_PORT).url
