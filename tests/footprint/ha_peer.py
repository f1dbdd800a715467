"""Home Assistant with a generic_thermostat for each room, until it is killed.

ha_peer.py CONFIG_DIR BROKER_PORT ROOMS
"""

import asyncio
import logging
import sys

from headless import start
from homeassistant.runner import create_event_loop


def configuration(rooms: range) -> dict[str, object]:
    sensors = [
        {"name": f"temp_{n}", "state_topic": f"bench/{n}/temp", "unit_of_measurement": "°C"}
        for n in rooms
    ]
    switches = [
        {
            "name": f"relay_{n}",
            "command_topic": f"bench/{n}/relay/set",
            "state_topic": f"bench/{n}/relay",
        }
        for n in rooms
    ]
    thermostats = [
        {
            "platform": "generic_thermostat",
            "name": f"room_{n}",
            "target_sensor": f"sensor.temp_{n}",
            "heater": f"switch.relay_{n}",
            "target_temp": 20,
            "cold_tolerance": 0.5,
            "hot_tolerance": 0.5,
            "initial_hvac_mode": "heat",
        }
        for n in rooms
    ]
    return {"mqtt": {"sensor": sensors, "switch": switches}, "climate": thermostats}


async def main(folder: str, port: str, rooms: str) -> None:
    domains = ["sensor", "switch", "climate"]
    await start(folder, int(port), "metric", domains, configuration(range(int(rooms))))
    await asyncio.Event().wait()


if __name__ == "__main__":
    logging.basicConfig(level=logging.ERROR)
    with asyncio.Runner(loop_factory=create_event_loop) as runner:
        runner.run(main(*sys.argv[1:]))
