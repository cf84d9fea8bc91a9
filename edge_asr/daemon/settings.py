"""The daemon's keys, checked against the bundle that they go with."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, cast

from ..binding.bundle import Bundle
from ..binding.engine import Mode
from ..config.file import Config
from ..config.grammar import Sensitivity
from ..config.keys import CHIMES, CONTEXT, FALLBACK_STEP, HANDED_ON, STEP
from ..config.shapes import Entries
from ..config.tree import YES, Table, Text, as_choice, as_table, fault, named_path
from .actions.settings import Action, ActionReader
from .actions.steps import Publish, Step
from .secrets import Secrets
from .services import SERVICES
from .text_to_speech import Voice, read_voice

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
    voice: Voice
    mode: Mode
    sensitivity: Sensitivity
    follow_up: float
    default_context: str | None
    context_timeout: float
    chimes: frozenset[str]
    record: Recording | None
    actions: dict[str, Action]  # By intent.
    event_actions: dict[str, Action]
    fallback: Action | Literal["home_assistant"] | None
    services: dict[str, Any]  # Each one's own settings, by its key.

    def has_step(self, kind: type[Step]) -> bool:
        actions = [*self.actions.values(), *self.event_actions.values(), self.fallback]
        return any(isinstance(step, kind) for one in actions if isinstance(one, Action) for step in one.steps)


def serves_home_assistant(config: Config) -> bool:
    return "home_assistant" in config.keys or "satellite" in config.keys


def _mode(config: Config, bundle: Bundle) -> Mode:
    if not (mode := config.read("mode")):
        return "wake" if bundle.phrases else "always"
    if not (bundle.phrases if mode == "wake" else bundle.intents):
        raise fault(config.keys["mode"], f"`mode: {mode}` needs {'`wake` phrases' if mode == 'wake' else '`intents`'}")
    return cast(Mode, mode)


def _actions(config: Config, reader: ActionReader, intents: list[str]) -> dict[str, Action]:
    actions = {}
    for name, node in as_table(config.read("actions"), "`actions`", [*intents, *EVENTS_WITH_ACTIONS]).items():
        known = STEP if name in intents else STEP.only(*(key for key in STEP.keys if key not in ("confirm", "context")))
        action = actions[str(name)] = reader.action(node, f"the action for {name}", known)
        if "mqtt" not in config.keys and any(isinstance(step, Publish) for step in action.steps):
            raise fault(name, "an `mqtt` action needs a broker: add `mqtt: {host: localhost}` beside `actions`")
    return actions


def _fallback(config: Config, reader: ActionReader) -> Action | Literal["home_assistant"] | None:
    node = config.read("fallback")
    if not isinstance(node, Text) or not node:
        return None if node is None else reader.action(node, "`fallback`", FALLBACK_STEP)
    HANDED_ON.read(node, "`fallback`")
    if not serves_home_assistant(config):
        raise fault(node, "`fallback: home_assistant` needs the key `home_assistant` or `satellite` beside it")
    return "home_assistant"


def _keep_private_files_unserved(settings: Settings, config: Config, files: list[Path]) -> None:
    if root := getattr(settings.services.get("web"), "root", None):
        for served in (file for file in files if file.resolve().is_relative_to(root)):
            raise fault(config.keys["web"], f"`root` would serve {served} too; give the pages a folder of their own")


def read_settings(config: Config, path: Path, bundle: Bundle, with_secrets: bool = True) -> Settings:
    folder, intents = path.absolute().parent, bundle.intents
    secrets = Secrets(folder, with_secrets)
    reader = ActionReader(folder, secrets, bundle.slots, bundle.contexts)
    actions = _actions(config, reader, intents)
    audio, chimes, record = config.read("audio"), config.read("chimes"), config.read("record")
    if "chimes" not in config.keys and serves_home_assistant(config):
        chimes = ["wake", "refusal"]  # Its replies tell of success.
    context = config.read("context") or CONTEXT.read(Table.at("", {}), "")
    settings = Settings(
        microphone=None if audio == "off" else Microphone(config.device, config.channel),
        speaker=str(audio["output"]) if isinstance(audio, Entries) and "output" in audio else None,
        voice=read_voice(config.read("voice"), folder),
        mode=_mode(config, bundle),
        sensitivity=config.sensitivity(bundle),
        follow_up=config.read("follow_up") or 0,
        default_context=as_choice(context["default"], "`default`", bundle.contexts) if "default" in context else None,
        context_timeout=context["timeout"],
        chimes=frozenset(name for name in CHIMES if name in chimes or set(chimes) & set(YES)),
        record=Recording(named_path(record["folder"], folder), record["keep"]) if record else None,
        actions={name: action for name, action in actions.items() if name in intents},
        event_actions={name: action for name, action in actions.items() if name not in intents},
        fallback=_fallback(config, reader),
        services={
            key: kind.read(config.keys[key], folder, secrets) for key, kind in SERVICES.items() if key in config.keys
        },
    )
    recordings = [settings.record.folder] if settings.record else []
    _keep_private_files_unserved(settings, config, [path, *secrets.files, *recordings])
    return settings
