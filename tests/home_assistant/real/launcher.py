"""A real Home Assistant core that can reach nothing but loopback. Its own Python runs this: launcher FOLDER PORT.

Plain `hass` would load the frontend and analytics, scan for Bluetooth, and open sockets to find its own address.
"""

import asyncio
import datetime
import json
import os
import signal
import sys
from pathlib import Path

import homeassistant  # noqa: F401 - It must come before its parts.
from homeassistant import bootstrap, runner
from homeassistant.components import bluetooth, usb, zeroconf
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.components.http.config import async_get_and_load_store
from homeassistant.components.network import util
from homeassistant.helpers import area_registry, entity_registry, floor_registry
from homeassistant.util import slugify

from ..houses import ENTITIES, FLOORS

NOTHING = [{"event": "nothing"}]
SWITCHED = {"turn_on": NOTHING, "turn_off": NOTHING}
TEMPLATES = {
    "light": SWITCHED | {"set_level": NOTHING, "set_hs": NOTHING},
    "switch": SWITCHED,
    "fan": SWITCHED | {"set_percentage": NOTHING},
    "cover": {"open_cover": NOTHING, "close_cover": NOTHING, "set_cover_position": NOTHING},
    "lock": {"lock": NOTHING, "unlock": NOTHING},
    "sensor": {"state": "21.5", "device_class": "temperature", "unit_of_measurement": "°C"},
}
THERMOSTAT = {"heater": "switch.boiler", "target_sensor": "sensor.kitchen_temperature"}
INTEGRATIONS = ("api", "auth", "websocket_api", "config", "conversation", "assist_pipeline", "intent")


def refuse_all_but_loopback(event, arguments):
    on_a_socket = event in ("socket.connect", "socket.sendto", "socket.bind")
    address = arguments[1] if on_a_socket else arguments if event == "socket.getaddrinfo" else None
    # paho binds ("", 0) before it connects.
    if isinstance(address, tuple) and address != ("", 0) and address[0] not in ("127.0.0.1", "::1", "localhost"):
        raise OSError(f"not loopback: {address}")


def confine():
    sys.addaudithook(refuse_all_but_loopback)
    util.async_get_source_ip = lambda _: "127.0.0.1"
    zeroconf._async_get_zc_args = lambda _: {"interfaces": ["127.0.0.1"], "unicast": True}
    for names in ("DEFAULT_INTEGRATIONS", "CRITICAL_INTEGRATIONS", "DEFAULT_INTEGRATIONS_RECOVERY_MODE"):
        getattr(bootstrap, names).clear()

    async def set_up(*_):
        return True

    bluetooth.async_setup = usb.async_setup = set_up  # ESPHome's integration depends on them.
    bluetooth.async_remove_scanner = usb.async_register_serial_port_scanner = lambda *_: None


def template(domain, name):
    kind = {"device_class": "blind" if "Blinds" in name else "garage"} if domain == "cover" else {}
    return {domain: [{"name": name, "unique_id": slugify(name), **TEMPLATES[domain], **kind}]}


def configuration(folder, port):
    return {
        "homeassistant": {"time_zone": "UTC", "language": "en", "internal_url": f"http://127.0.0.1:{port}"},
        "http": {"server_host": "127.0.0.1", "server_port": port},
        "logger": {"default": "warning"},
        **{name: {} for name in INTEGRATIONS},
        "template": [template(domain, name) for domain, name, _ in ENTITIES if domain in TEMPLATES],
        "climate": [{"platform": "generic_thermostat", "name": "Thermostat", "unique_id": "thermostat", **THERMOSTAT}],
        "automation": json.loads((folder / "automations.json").read_text()),
    }


async def furnish(hass, folder):
    await hass.config_entries.flow.async_init("shopping_list", context={"source": "user"}, data={})
    await hass.async_block_till_done()
    areas, floors, entities = (
        registry.async_get(hass) for registry in (area_registry, floor_registry, entity_registry)
    )
    for floor, names in FLOORS.items():
        floor_id = floors.async_create(floor).floor_id
        for name in names:
            areas.async_create(name, floor_id=floor_id)
    for domain, name, area in ENTITIES:
        entity_id = f"{domain}.{slugify(name)}"
        entities.async_update_entity(entity_id, area_id=areas.async_get_area_by_name(area).id)
        async_expose_entity(hass, "conversation", entity_id, True)
    user = await hass.auth.async_create_user("test", group_ids=["system-admin"])
    lasting = {"token_type": "long_lived_access_token", "access_token_expiration": datetime.timedelta(days=1)}
    token = hass.auth.async_create_access_token(
        await hass.auth.async_create_refresh_token(user, None, "test", **lasting)
    )
    await hass.async_add_executor_job((folder / "token").write_text, token)


async def main(folder, is_new):
    hass = await bootstrap.async_setup_hass(runner.RuntimeConfig(str(folder), skip_pip=True))
    assert hass and not hass.config.recovery_mode
    if (store := await async_get_and_load_store(hass)).pending:
        await store.async_promote_pending()  # Or after five minutes it goes back to 0.0.0.0:8123.
    await hass.async_start()
    if is_new:
        await furnish(hass, folder)
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, (ended := asyncio.Event()).set)
    os.write(1, b"READY\n")  # In one piece, or the log's thread may write into the line.
    await ended.wait()
    await hass.async_stop()


if __name__ == "__main__":
    confine()
    home = Path(sys.argv[1]).resolve()
    (home / "configuration.yaml").write_text(json.dumps(configuration(home, int(sys.argv[2]))))
    asyncio.run(main(home, not (home / "token").exists()))
