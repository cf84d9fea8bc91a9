"""Announces a server on the local network, so that Home Assistant offers it by itself."""

import asyncio
import ipaddress
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from .background import in_thread, spawn, stop
from .service_settings import is_loopback

CHECK_SECONDS = 30  # A board may get its address long after the daemon has started.

log = logging.getLogger(__name__)


def _addresses(host: str) -> list[str]:
    """The IPv4 addresses at which a server on `host` can be reached."""
    import ifaddr

    if is_loopback(host):
        return ["127.0.0.1" if host == "localhost" or ":" in host else host]
    own = sorted({ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)})
    return [host] if host in own else [ip for ip in own if not ipaddress.ip_address(ip).is_loopback]


async def _keep_announced(kind: str, name: str, host: str, port: int, properties: dict[str, str]) -> None:
    def load() -> None:
        import zeroconf.asyncio  # noqa: F401

    await in_thread(load)
    from zeroconf import ServiceInfo
    from zeroconf.asyncio import AsyncZeroconf

    while True:
        addresses = _addresses(host)
        if not addresses:
            await asyncio.sleep(1)
            continue
        record = ServiceInfo(
            kind, f"{name}.{kind}", port, properties=properties, server=f"{name}.local.", parsed_addresses=addresses
        )
        async with AsyncZeroconf(interfaces=addresses) as responder:
            await responder.async_register_service(record, allow_name_change=True)
            while _addresses(host) == addresses:
                await asyncio.sleep(CHECK_SECONDS)


@asynccontextmanager
async def announce(kind: str, name: str, host: str, port: int, properties: dict[str, str]) -> AsyncIterator[None]:
    """`kind` is such as _wyoming._tcp.local. A server on loopback is announced on loopback alone."""

    async def keep() -> None:
        try:
            await _keep_announced(kind, name, host, port, properties)
        except Exception as error:  # It can still be added by its address.
            log.warning("cannot announce %s by mDNS: %s", name, error or type(error).__name__)

    task = spawn(keep())
    try:
        yield
    finally:
        await stop(task)
