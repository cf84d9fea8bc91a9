"""Which commands let somebody in, and so ask first."""

import re

from ...config.home_assistant.house import House
from ...events import Message

DOOR_CLASSES = ("door", "garage", "gate")
DOOR = r"\b(doors?|gates?|garage$)\b"
OPENING = re.compile(rf"\bunlock\b|\b(open|raise|lift)\b.*{DOOR}", re.IGNORECASE)


class Doors:
    """It forgets no name, since a command may come from sentences that were compiled before a rename."""

    def __init__(self) -> None:
        self._closed_by: dict[str, set[str]] = {"HassTurnOn": set(), "HassTurnOff": set()}

    def learn(self, house: House) -> None:
        for entity in house.entities:
            is_door = entity.device_class in DOOR_CLASSES or re.search(DOOR, entity.name, re.IGNORECASE)
            if entity.domain == "lock":
                self._closed_by["HassTurnOn"].add(entity.name)
            elif entity.domain == "cover" and is_door:
                self._closed_by["HassTurnOff"].add(entity.name)

    def may_open(self, command: Message) -> bool:
        intent, name = command["intent"], str(command["slots"].get("name"))
        named = any(name in names for closing, names in self._closed_by.items() if intent != closing)
        return intent != "HassGetState" and (named or bool(OPENING.search(command["written"])))
