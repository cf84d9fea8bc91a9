"""The `mqtt`, `wyoming` and `web` keys. Nothing listens beyond loopback without a guard."""

import ipaddress
import re
import socket
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..config.tree import Node, Table, as_flag, as_items, as_number, as_table, as_text, fault
from .secrets import Secrets

SHORTEST_TOKEN = 16


@dataclass(frozen=True)
class Tls:
    ca: Path | None = None
    certificate: Path | None = None
    key: Path | None = None


@dataclass(frozen=True, repr=False)
class MqttSettings:
    host: str
    port: int
    name: str
    topic: str
    username: str | None
    password: str | None
    tls: Tls | None
    discovery: str | None  # Home Assistant's prefix.


@dataclass(frozen=True)
class WyomingSettings:
    host: str
    port: int
    allow: list[ipaddress.IPv4Network | ipaddress.IPv6Network]


@dataclass(frozen=True, repr=False)
class WebSettings:
    host: str
    port: int
    token: str | None
    root: Path | None
    origins: list[str]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _text(keys: dict[Any, Node], key: str, default: str) -> str:
    return str(as_text(keys[key], f"`{key}`")) if key in keys else default


def _address(keys: dict[Any, Node], port: int) -> tuple[str, int]:
    host = _text(keys, "host", "127.0.0.1")
    if not re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63})*|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*", host, re.ASCII):
        raise fault(keys["host"], "`host` is a name or an address alone; the port goes in `port`")
    return host, int(as_number(keys["port"], "`port`", 1, 65535, 0)) if "port" in keys else port


def read_mqtt(node: Node, folder: Path, secrets: Secrets) -> MqttSettings:
    known = ("host", "port", "name", "topic", "username", "password", "tls", "discovery", "discovery_prefix")
    keys = as_table(node, "`mqtt`", known)
    tls: Tls | None
    if isinstance(keys.get("tls"), Table):
        files = as_table(keys["tls"], "`tls`", ("ca", "certificate", "key"))
        tls = Tls(**{name: folder / as_text(path, f"`{name}`") for name, path in files.items()})
    else:
        tls = Tls() if as_flag(keys.get("tls"), "`tls`") else None
    name = re.sub(r"[^a-zA-Z0-9_-]", "_", _text(keys, "name", "") or socket.gethostname())
    topic = _text(keys, "topic", f"edge-asr/{name}").rstrip("/")
    prefix = _text(keys, "discovery_prefix", "homeassistant")
    if not topic or not prefix or re.search("[+#]", topic + prefix):
        raise fault(node, "`topic` and `discovery_prefix` cannot be empty, or hold + or #")
    if "password" in keys and "username" not in keys:
        raise fault(node, "a `password` needs a `username`")
    username, password = (
        secrets.read(keys[key], f"`{key}`") if key in keys else None for key in ("username", "password")
    )
    discovered = "discovery" not in keys or as_flag(keys["discovery"], "`discovery`")
    return MqttSettings(
        *_address(keys, 8883 if tls else 1883), name, topic, username, password, tls, prefix if discovered else None
    )


def read_wyoming(node: Node) -> WyomingSettings:
    keys = as_table(node, "`wyoming`", ("host", "port", "allow"))
    host, port = _address(keys, 10300)
    try:
        allow = [ipaddress.ip_network(as_text(item, "a peer"), strict=False) for item in as_items(keys.get("allow"))]
    except ValueError as error:
        raise fault(keys["allow"], f"`allow` takes addresses and networks, such as 192.168.1.0/24: {error}") from None
    if not allow and not is_loopback(host):
        raise fault(node, f"Wyoming has no passwords, so on {host} it needs `allow`, the addresses that may connect")
    return WyomingSettings(host, port, allow)


def read_web(node: Node, folder: Path, secrets: Secrets) -> WebSettings:
    keys = as_table(node, "`web`", ("host", "port", "token", "root", "origins"))
    host, port = _address(keys, 8700)
    token = secrets.read(keys["token"], "`token`") if "token" in keys else None
    if (token is not None or not is_loopback(host)) and len(token or "") < SHORTEST_TOKEN:
        raise fault(
            node, f"`web` on {host} needs a `token` of {SHORTEST_TOKEN} characters or more: try `openssl rand -hex 16`"
        )
    root = (folder / Path(_text(keys, "root", "")).expanduser()).resolve() if "root" in keys else None
    if root and not root.is_dir():
        raise fault(keys["root"], f"{root} is no folder")
    origins = [as_text(item, "an origin") for item in as_items(keys.get("origins"))]
    for origin in (origin for origin in origins if not re.fullmatch(r"(?i)https?://[^/*\s]+/?", origin)):
        raise fault(
            origin, f"an origin is a scheme, a host and perhaps a port, as in http://localhost:3000; not '{origin}'"
        )
    return WebSettings(host, port, token, root, [origin.lower().rstrip("/") for origin in origins])
