"""Announces a server on the local network, so that Home Assistant offers it by itself."""

import asyncio
import ipaddress
import logging
from importlib import import_module

from .background import in_thread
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


async def announce(kind: str, name: str, host: str, port: int, properties: dict[str, str]) -> None:
    """Until it is cancelled. `kind` is such as _wyoming._tcp.local. A server on loopback is announced only there."""
    try:
        await in_thread(lambda: import_module("zeroconf.asyncio"))
        from zeroconf import ServiceInfo
        from zeroconf.asyncio import AsyncZeroconf

        while True:
            while not (addresses := _addresses(host)):
                await asyncio.sleep(1)
            record = ServiceInfo(
                kind, f"{name}.{kind}", port, properties=properties, server=f"{name}.local.", parsed_addresses=addresses
            )
            async with AsyncZeroconf(interfaces=addresses) as responder:
                await responder.async_register_service(record, allow_name_change=True)
                while _addresses(host) == addresses:
                    await asyncio.sleep(CHECK_SECONDS)
    except Exception as error:  # It can still be added by its address.
        log.warning("cannot announce %s by mDNS: %s", name, str(error) or type(error).__name__)
