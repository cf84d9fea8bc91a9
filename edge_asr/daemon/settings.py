"""The daemon's keys, checked against the bundle that they go with."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from ..binding.bundle import Bundle
from ..binding.engine import MODES, Mode
from ..config.file import Config
from ..config.sensitivity import Sensitivity
from ..config.tree import Items, Node, Table, as_choice, as_flag, as_number, as_table, as_text, fault
from .actions.settings import Action, ActionReader, Publish
from .network_settings import MqttSettings, WebSettings, WyomingSettings, read_mqtt, read_web, read_wyoming
from .secrets import Secrets

CHIMES = ("wake", "success", "refusal")
EVENTS_WITH_ACTIONS = ("wake", "rejected")


@dataclass(frozen=True)
class Microphone:
    device: str | None
    channel: int | None


@dataclass(frozen=True)
class Recording:
    folder: Path
    keep: int


@dataclass(frozen=True)
class Settings:
    microphone: Microphone | None
    speaker: str | None
    mode: Mode
    sensitivity: Sensitivity
    follow_up: float
    default_context: str | None
    context_timeout: float
    chimes: frozenset[str]
    record: Recording | None
    actions: dict[str, Action]  # By intent.
    event_actions: dict[str, Action]
    fallback: Action | None
    mqtt: MqttSettings | None
    wyoming: WyomingSettings | None
    web: WebSettings | None


def _mode(node: Node | None, bundle: Bundle) -> Mode:
    if node is None:
        return "wake" if bundle.phrases else "always"
    mode = as_choice(node, "`mode`", MODES)
    if not (bundle.phrases if mode == "wake" else bundle.intents):
        raise fault(node, f"`mode: {mode}` needs {'`wake` phrases' if mode == 'wake' else '`intents`'}")
    return cast(Mode, mode)


def _chimes(node: Node | None) -> frozenset[str]:
    if isinstance(node, Items):
        return frozenset(as_choice(item, "a chime", CHIMES) for item in node)
    return frozenset([str(node)] if node in CHIMES else CHIMES if as_flag(node, "`chimes`") else ())


def _recording(node: Node, folder: Path) -> Recording:
    keys = as_table(node, "`record`", ("folder", "keep"))
    if "folder" not in keys:
        raise fault(node, "`record` needs a `folder`")
    keep = int(as_number(keys["keep"], "`keep`", 1, 1000, 0)) if "keep" in keys else 10
    return Recording(folder / Path(as_text(keys["folder"], "`folder`")).expanduser(), keep)


def _actions(keys: dict[Any, Node], reader: ActionReader, intents: list[str]) -> dict[str, Action]:
    actions = {}
    for name, node in as_table(keys.get("actions"), "`actions`", [*intents, *EVENTS_WITH_ACTIONS]).items():
        options = ("confirm", "context") if name in intents else ()
        action = actions[str(name)] = reader.action(
            node, f"the action for {name}", ("run", "http", "mqtt", "timeout", *options)
        )
        if "mqtt" not in keys and any(isinstance(step, Publish) for step in action.steps):
            raise fault(name, "an `mqtt` action needs a broker: add `mqtt: {host: localhost}` beside `actions`")
    return actions


def read_settings(config: Config, path: Path, bundle: Bundle, with_secrets: bool = True) -> Settings:
    keys, folder, intents = config.keys, path.absolute().parent, bundle.intents
    secrets = Secrets(folder, with_secrets)
    reader = ActionReader(folder, secrets, bundle.slots, bundle.contexts)
    actions = _actions(keys, reader, intents)
    context = as_table(keys.get("context"), "`context`", ("default", "timeout"))
    audio: dict[Any, Node] = keys["audio"] if isinstance(keys.get("audio"), Table) else {}  # type: ignore[assignment]
    settings = Settings(
        microphone=None if keys.get("audio") == "off" else Microphone(config.device, config.channel),
        speaker=str(as_text(audio["output"], "`output`")) if "output" in audio else None,
        mode=_mode(keys.get("mode"), bundle),
        sensitivity=config.sensitivity(bundle.phrases + intents),
        follow_up=float(as_number(keys["follow_up"], "`follow_up`", 0, 60)) if "follow_up" in keys else 0,
        default_context=as_choice(context["default"], "`default`", bundle.contexts) if "default" in context else None,
        context_timeout=float(as_number(context["timeout"], "`timeout`", 0, 86400)) if "timeout" in context else 60,
        chimes=_chimes(keys.get("chimes")),
        record=_recording(keys["record"], folder) if "record" in keys else None,
        actions={name: action for name, action in actions.items() if name in intents},
        event_actions={name: action for name, action in actions.items() if name not in intents},
        fallback=reader.action(keys["fallback"], "`fallback`", ("run", "http", "timeout"))
        if "fallback" in keys
        else None,
        mqtt=read_mqtt(keys["mqtt"], folder, secrets) if "mqtt" in keys else None,
        wyoming=read_wyoming(keys["wyoming"]) if "wyoming" in keys else None,
        web=read_web(keys["web"], folder, secrets) if "web" in keys else None,
    )
    if settings.web and (root := settings.web.root):
        private = [path, *secrets.files, settings.record.folder if settings.record else None]
        private.append(settings.mqtt.tls.key if settings.mqtt and settings.mqtt.tls else None)
        for served in (file for file in private if file and file.resolve().is_relative_to(root)):
            raise fault(keys["web"], f"`root` would serve {served} too; give the pages a folder of their own")
    return settings
