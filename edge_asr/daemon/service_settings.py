"""The services' keys, which can be checked without their extras. Nothing listens beyond loopback without a guard."""

import base64
import hashlib
import ipaddress
import re
import socket
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from ..config.file import Config
from ..config.home_assistant.house import HouseStore
from ..config.keys import HOME_ASSISTANT, MQTT, SATELLITE, TRANSCRIBER, WEB, WYOMING
from ..config.shapes import Entries
from ..config.tree import Node, Table, fault, named_path
from .secrets import Secrets

HOST = re.compile(r"[\w-]{1,63}(\.[\w-]{1,63})*|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*", re.ASCII)
SHORTEST_TOKEN = 16
KEY_BYTES = 32
LONGEST_NAME = 60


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
    requests: bool


@dataclass(frozen=True)
class WyomingSettings:
    host: str
    port: int
    allow: list[ipaddress.IPv4Network | ipaddress.IPv6Network]
    discovery: bool


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def origin_of(url: str) -> str | None:
    """None unless it is HTTP or HTTPS, with a host that can be looked up, and no password or placeholder there."""
    with suppress(ValueError):
        parts = urlsplit(url)
        has_host = (parts.hostname or "").encode("idna") and parts.port != 0 and not re.search(r"[{@\s]", parts.netloc)
        if parts.scheme in ("http", "https") and has_host:
            return f"{parts.scheme}://{parts.netloc}"
    return None


def read_host(keys: Entries) -> str:
    if not HOST.fullmatch(keys["host"]):
        raise keys.fault("host", "`host` is a name or an address alone; the port goes in `port`")
    return str(keys["host"])


def read_mqtt(node: Node, folder: Path, secrets: Secrets) -> MqttSettings:
    keys = MQTT.read(node, "`mqtt`")
    tls = Tls() if keys["tls"] is True else None
    if isinstance(keys["tls"], Entries):
        tls = Tls(**{name: named_path(path, folder) for name, path in keys["tls"].items()})
        secrets.files += [tls.key] if tls.key else []
    name = re.sub(r"[^a-zA-Z0-9_-]", "_", keys["name"] or socket.gethostname())
    topic, prefix = keys.get("topic", f"edge-asr/{name}").rstrip("/"), str(keys["discovery_prefix"])
    if not topic or not prefix or re.search("[+#]", topic + prefix):
        raise fault(node, "`topic` and `discovery_prefix` cannot be empty, or hold + or #")
    if "password" in keys and "username" not in keys:
        raise fault(node, "a `password` needs a `username`")
    username, password = (
        secrets.read(keys[key], f"`{key}`") if key in keys else None for key in ("username", "password")
    )
    port, discovery = keys["port"] or (8883 if tls else 1883), prefix if keys["discovery"] else None
    return MqttSettings(read_host(keys), port, name, topic, username, password, tls, discovery, keys["requests"])


def read_wyoming(node: Node, folder: Path, secrets: Secrets) -> WyomingSettings:
    keys = WYOMING.read(node, "`wyoming`")
    host = read_host(keys)
    try:
        allow = [ipaddress.ip_network(peer, strict=False) for peer in keys["allow"]]
    except ValueError as error:
        raise keys.fault("allow", f"`allow` takes addresses and networks, such as 192.168.1.0/24: {error}") from None
    if not allow and not is_loopback(host):
        raise fault(node, f"Wyoming has no passwords, so on {host} it needs `allow`, the addresses that may connect")
    return WyomingSettings(host, keys["port"], allow, keys.get("discovery", not is_loopback(host)))


@dataclass(frozen=True, repr=False)
class WebSettings:
    host: str
    port: int
    token: str | None
    root: Path | None
    origins: list[str]


def read_web(node: Node, folder: Path, secrets: Secrets) -> WebSettings:
    keys = WEB.read(node, "`web`")
    host, token = read_host(keys), secrets.read(keys["token"], "`token`") if "token" in keys else None
    if (token is not None or not is_loopback(host)) and len(token or "") < SHORTEST_TOKEN:
        raise fault(
            node, f"`web` on {host} needs a `token` of {SHORTEST_TOKEN} characters or more: try `openssl rand -hex 16`"
        )
    root = named_path(keys["root"], folder).resolve() if "root" in keys else None
    if root and not root.is_dir():
        raise keys.fault("root", f"{root} is no folder")
    for origin in (origin for origin in keys["origins"] if not re.fullmatch(r"(?i)https?://[^/*\s]+/?", origin)):
        raise fault(
            origin, f"an origin is a scheme, a host and perhaps a port, as in http://localhost:3000; not '{origin}'"
        )
    return WebSettings(host, keys["port"], token, root, [origin.lower().rstrip("/") for origin in keys["origins"]])


@dataclass(frozen=True, repr=False)
class HomeAssistantSettings:
    url: str
    token: str
    store: HouseStore


@dataclass(frozen=True)
class TranscriberSettings:
    host: str
    port: int


def read_home_assistant(node: Node, folder: Path, secrets: Secrets) -> HomeAssistantSettings:
    keys = HOME_ASSISTANT.read(node, "`home_assistant`")
    url, token = (secrets.read(keys[name], f"`{name}`").strip() for name in ("url", "token"))
    # An address that was copied from a browser ends in a dashboard's path, and Home Assistant is never under one.
    if not (origin := origin_of(url)):
        raise keys.fault("url", "`url` is Home Assistant's address, as in http://homeassistant.local:8123")
    if not token:
        raise keys.fault("token", "`token` is empty; make a long-lived access token in your Home Assistant profile")
    return HomeAssistantSettings(origin, token, HouseStore.of(keys, folder))


def read_transcriber(node: Node, folder: Path, secrets: Secrets) -> TranscriberSettings:
    keys = TRANSCRIBER.read(node, "`transcriber`")
    return TranscriberSettings(read_host(keys), keys["port"])


@dataclass(frozen=True, repr=False)
class SatelliteSettings:
    name: str
    mac: str
    host: str
    port: int
    key: bytes

    @property
    def node_name(self) -> str:
        """As in ESPHome: a host's name of 31 letters at most, which the end of the MAC keeps apart from others."""
        words = re.findall("[a-z0-9]+", self.name.lower()[:24]) or ["satellite"]
        return "-".join([*words, self.mac.replace(":", "")[-6:]])


def _name(keys: Entries) -> str:
    return str(keys["name"] or "").strip() or socket.gethostname()


def machine_id() -> bytes:
    """Two boards may well share a host name. Empty where there is none."""
    with suppress(OSError):
        return Path("/etc/machine-id").read_bytes()
    return b""


def _mac(name: str) -> str:
    """A locally administered address, the same whichever network card, key or port is used."""
    machine = machine_id() or socket.gethostname().encode()
    return (b"\x02" + hashlib.sha256(b"edge-asr" + machine + name.encode()).digest()[:5]).hex(":")


def mac_in(config: Config) -> str | None:
    return _mac(_name(keys)) if (keys := config.read("satellite")) else None


def read_satellite(node: Node, folder: Path, secrets: Secrets) -> SatelliteSettings:
    keys, key = SATELLITE.read(node, "`satellite`"), b""
    with suppress(ValueError):
        key = base64.b64decode(secrets.read(keys["key"], "`key`").strip(), validate=True)
    # ESPHome takes a key of zeros for none.
    if (len(key) != KEY_BYTES or not any(key)) and (secrets.readable or not isinstance(keys["key"], Table)):
        raise keys.fault(
            "key", f"`key` must be {KEY_BYTES} random bytes in base64: try `openssl rand -base64 {KEY_BYTES}`"
        )
    if len(name := _name(keys)) > LONGEST_NAME and "name" in keys:
        raise keys.fault("name", f"`name` may have {LONGEST_NAME} letters at most")
    return SatelliteSettings(name, _mac(name), read_host(keys), keys["port"], key)
