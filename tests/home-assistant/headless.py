"""A headless Home Assistant that answers one JSON line for each that it reads, until input ends.

    headless.py CONFIG_DIR BROKER_PORT UNIT_SYSTEM CONFIGURATION_AS_JSON

The `hass` launcher would load the frontend, analytics and more, so this sets up components one by
one. It listens on no port. It uses Home Assistant's internal API: check it with each new version.
"""

import asyncio
import json
import logging
import sys
from pathlib import Path
from types import MappingProxyType
from typing import Any

from homeassistant import bootstrap, config_entries, core, loader
from homeassistant.config import async_hass_config_yaml
from homeassistant.core_config import async_process_ha_core_config
from homeassistant.helpers import device_registry
from homeassistant.runner import create_event_loop
from homeassistant.setup import async_setup_component


async def start(folder: str, port: int, units: str, domains: list[str], config: Any) -> Any:
    # The MQTT integration reads the file itself. JSON is valid YAML.
    Path(folder, "configuration.yaml").write_text(json.dumps(config))
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    config = await async_hass_config_yaml(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await loader.async_get_custom_components(hass)
    await bootstrap.async_load_base_functionality(hass)
    await async_process_ha_core_config(hass, {"unit_system": units, "time_zone": "UTC"})

    # MQTT wants these only for uploading certificates, and the real `http` would open a port.
    hass.config.components.add("http")
    hass.config.components.add("file_upload")
    for domain in ("homeassistant", "mqtt", *domains):
        if not await async_setup_component(hass, domain, config):
            raise RuntimeError(f"could not set up {domain}")

    if not hass.config_entries.async_entries("mqtt"):
        entry = config_entries.ConfigEntry(
            domain="mqtt",
            title="broker",
            data={"broker": "127.0.0.1", "port": port, "protocol": "5"},
            options={},
            version=2,
            minor_version=1,
            source="user",
            unique_id=None,
            discovery_keys=MappingProxyType({}),
            subentries_data=None,
        )
        await hass.config_entries.async_add(entry)
    # It needs the entry above.
    stream = "mqtt_statestream"
    if stream in config and not await async_setup_component(hass, stream, config):
        raise RuntimeError(f"could not set up {stream}")
    await hass.async_start()
    return hass


async def answer(hass: Any, request: dict[str, Any]) -> dict[str, Any]:
    """Makes the service call, if there is one, and lists all entities and devices."""
    if "service" in request:
        domain, service = request["service"].split(".")
        await hass.services.async_call(domain, service, request["data"], blocking=True)
    entry = hass.config_entries.async_entries("mqtt")[0]
    registry = device_registry.async_get(hass)
    devices = device_registry.async_entries_for_config_entry(registry, entry.entry_id)
    states = hass.states.async_all()
    return {
        "entities": {it.entity_id: {**it.attributes, "state": it.state} for it in states},
        "devices": sorted(device.name for device in devices),
    }


async def main(folder: str, port: str, units: str, configuration: str) -> None:
    config = json.loads(configuration)
    domains = ["sensor", "binary_sensor", "select", "climate"]
    hass = await start(folder, int(port), units, domains, config)
    try:
        while line := await asyncio.to_thread(sys.stdin.readline):
            print(json.dumps(await answer(hass, json.loads(line)), default=str), flush=True)
    finally:
        await hass.async_stop()


if __name__ == "__main__":
    logging.basicConfig(level=logging.WARNING)
    with asyncio.Runner(loop_factory=create_event_loop) as runner:
        runner.run(main(*sys.argv[1:]))
