"""The `actions` and `fallback` keys."""

import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ...config.keys import HTTP, PUBLISH
from ...config.shapes import Entries, Keys
from ...config.tree import Items, Node, Table, Text, as_choice, as_items, as_text, fault, to_json
from ...events import changed_where
from ..secrets import Secrets
from ..service_settings import origin_of
from .placeholders import Template
from .steps import Http, Publish, Run, Say, Step

HEADER_NAME = re.compile("[!-9;-~]+")


@dataclass(frozen=True)
class Action:
    steps: list[Step] = field(default_factory=list)
    timeout: float | None = None  # Each kind of step has a default.
    confirm: bool | None = None
    context: str | None = None


def _long_form(value: Text | Entries, keys: Keys, name: str) -> Entries:
    entries: Entries = value if isinstance(value, Entries) else keys.read(Table.at(value.place, {name: value}), "")
    return entries


@dataclass
class ActionReader:
    folder: Path
    secrets: Secrets
    slots: Collection[str]
    contexts: Collection[str]

    def _text(self, text: Text) -> Template:
        return Template.read(text, text, self.slots)

    def _json(self, node: Node | None) -> Any:
        if node is None:
            return None
        read = partial(Template.read, node=node, slots=self.slots)
        return changed_where(json.loads(to_json(node)), lambda part: isinstance(part, str), read)

    def _run(self, node: Node) -> Run:
        if not isinstance(node, Items) and len(as_text(node, "`run`").split()) > 1:
            raise fault(node, "`run` uses no shell: give the program and each argument in a list, as in [./light, on]")
        items = node if isinstance(node, Items) else as_items(node)
        arguments = [self._text(as_text(item, "an argument")) for item in items]
        if not arguments or not arguments[0].is_fixed:
            raise fault(node, "`run` must start with a program, whose name holds no placeholder")
        return Run(arguments, self.folder)

    def _http(self, value: Text | Entries) -> Http:
        keys = _long_form(value, HTTP, "url")
        url = Template.read(self.secrets.read(keys["url"], "`url`"), keys["url"], self.slots)
        if not origin_of(url.with_values_as("{")):
            raise keys.fault(
                "url", "`url` must start with http:// or https:// and a fixed host; a password goes in `headers`"
            )
        headers = {str(name): self.secrets.read(node, "a header") for name, node in keys["headers"].items()}
        if "token" in keys:
            headers["Authorization"] = f"Bearer {self.secrets.read(keys['token'], '`token`')}"
        if not all(HEADER_NAME.fullmatch(name) and re.fullmatch("[ -~]*", text) for name, text in headers.items()):
            raise fault(keys.node, "a header or token must be one line of ASCII")
        return Http(url, (keys["method"] or "post").upper(), headers, self._json(keys["json"]))

    def _mqtt(self, value: Text | Entries) -> Publish:
        keys = _long_form(value, PUBLISH, "topic")
        if not keys["topic"] or re.search("[+#]", keys["topic"]):
            raise keys.fault("topic", "an `mqtt` action needs a `topic`, without + or #")
        return Publish(self._text(keys["topic"]), self._json(keys["payload"]), keys["retain"])

    def action(self, node: Node, what: str, known: Keys) -> Action:
        """One table of steps and options, or a list of them."""
        readers: dict[str, Callable[[Any], Step]] = {
            "run": self._run,
            "http": self._http,
            "mqtt": self._mqtt,
            "say": lambda text: Say(self._text(text)),
        }
        pairs = [pair for item in as_items(node) for pair in known.read(item, what).items()]
        options, confirms = dict(pairs), [value for key, value in pairs if key == "confirm"]
        return Action(
            [readers[key](value) for key, value in pairs if key in readers],
            options.get("timeout"),
            any(confirms) if confirms else None,
            as_choice(options["context"], "`context`", self.contexts) if "context" in options else None,
        )
