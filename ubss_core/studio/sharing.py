"""Who can reach this process, read from its own sockets and interfaces. No other host is contacted."""

import secrets
import socket
from dataclasses import dataclass
from ipaddress import ip_address

import psutil

TEACHER_KEY = secrets.token_urlsafe(18)  # a new one at every start
TEACHER_PATH = "/teacher"
VIRTUAL_INTERFACES = (
    "docker",
    "br-",
    "bridge",
    "veth",
    "virbr",
    "vbox",
    "virtual",
    "vm",
    "tun",
    "utun",
    "wg",
)


@dataclass(frozen=True)
class Binding:
    """A socket that this process listens on."""

    host: str
    port: int

    @property
    def shared(self) -> bool:
        return not is_loopback(self.host)

    def own_url(self, scheme: str = "http") -> str:
        """The address for this computer's own browser."""
        everywhere = ip_address(self.host).is_unspecified
        return _url(scheme, "localhost" if everywhere or self.host == "127.0.0.1" else self.host, self.port)

    def class_hosts(self) -> list[str]:
        """The addresses for other machines, the likeliest first."""
        hosts = lan_addresses() if ip_address(self.host).is_unspecified else [self.host]
        return [host for host in hosts if not is_loopback(host)]

    def class_urls(self, scheme: str = "http") -> list[str]:
        return [_url(scheme, host, self.port) for host in self.class_hosts()]


def bindings() -> list[Binding]:
    """Shared ones first. Empty until the server listens."""
    sockets = psutil.Process().net_connections("tcp")
    found = [Binding(*each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN]
    return sorted(found, key=lambda binding: not binding.shared)


def lan_addresses() -> list[str]:
    """This computer's IPv4 addresses, with those of containers and tunnels last."""
    running = {name for name, status in psutil.net_if_stats().items() if status.isup}
    ranked = sorted(
        (name.lower().startswith(VIRTUAL_INTERFACES), ip_address(each.address).is_link_local, each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in running and each.family == socket.AF_INET and not is_loopback(each.address)
    )
    return [address for *_, address in ranked]


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def is_teacher_key(key: str) -> bool:
    return secrets.compare_digest(key.encode(errors="replace"), TEACHER_KEY.encode())


def teacher_link(origin: str) -> str:
    return f"{origin}{TEACHER_PATH}?key={TEACHER_KEY}"


def _url(scheme: str, host: str, port: int) -> str:
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"
