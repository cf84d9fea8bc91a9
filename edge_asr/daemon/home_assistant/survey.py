"""Asks Home Assistant what can be named, and which of its devices is this satellite."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...config.home_assistant.house import Entity, House
from ...events import Message
from .link import Link, well_formed

# Whatever changes a name fires one of these, but for an entity outside the registry and a paused automation.
CHANGES = (
    *(f"{registry}_registry_updated" for registry in ("entity", "area", "floor", "device")),
    "automation_reloaded",
    "homeassistant_started",
)


@dataclass(frozen=True)
class Survey:
    house: House
    device_id: str | None = None  # It gives a command its area, and a timer its bell.
    pipeline_select: str | None = None  # The entity with which a user chooses the satellite's assistant.


def _texts(values: list[object]) -> list[str]:
    return [" ".join(value.split()) for value in values if isinstance(value, str) and value.strip()]


def _entities(states: list[Message], entries: dict[str, Message | None]) -> Iterator[Entity]:
    # Newer versions list the entity's own name among its aliases, as null, and a user may take it out.
    name_is_an_alias = any(None in entry.get("aliases", ()) for entry in entries.values() if entry)
    for state in states:
        entry = entries.get(state["entity_id"]) or {}
        domain, _, object_id = state["entity_id"].partition(".")
        aliases = entry.get("aliases", [None])
        named = None in aliases or not name_is_an_alias
        own = [state.get("friendly_name") or object_id.replace("_", " ")] * named
        for name in _texts([*own, *aliases]) if not entry.get("disabled_by") else ():
            yield Entity(name, domain, str(state.get("device_class") or ""))


def _places(entries: list[Message]) -> dict[str, str]:
    pairs = ((name, entry["name"]) for entry in entries for name in _texts([entry["name"], *entry.get("aliases", ())]))
    return {name: str(place) for name, place in sorted(pairs)}


async def _device(link: Link, mac: str | None) -> Message:
    devices = await link.call_or([], "config/device_registry/list") if mac else []
    return next((device for device in devices if ["mac", mac] in device["connections"]), {})


async def is_starting(link: Link) -> bool:
    """It answers before its integrations have their entities, which would all seem to be gone."""
    with well_formed():
        return str((await link.call_or({}, "get_config")).get("state", "RUNNING")) != "RUNNING"


async def survey(link: Link, mac: str | None) -> Survey:
    with well_formed():
        exposure = (await link.call("homeassistant/expose_entity/list"))["exposed_entities"]
        states = await link.call("get_states")
        exposed = [state for state in states if exposure.get(state["entity_id"], {}).get("conversation")]
        selects = [state for state in states if state["entity_id"].startswith("select.")]
        ids = [state["entity_id"] for state in exposed + selects]
        entries = await link.call("config/entity_registry/get_entries", entity_ids=ids)
        areas = await link.call("config/area_registry/list")
        floors = await link.call_or([], "config/floor_registry/list")
        triggers = (await link.call_or({}, "conversation/sentences/list")).get("trigger_sentences", [])
        device = await _device(link, mac)
        house = House(
            sorted(set(_entities(exposed, entries))),
            _places(areas),
            _places(floors),
            sorted(set(_texts(triggers))),
            next((str(area["name"]) for area in areas if device and area["area_id"] == device["area_id"]), None),
        )
        by_unique_id = {str(entry.get("unique_id")).lower(): name for name, entry in entries.items() if entry}
        return Survey(house, device.get("id"), by_unique_id.get(f"{mac}-pipeline"))
