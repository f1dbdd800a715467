"""A full house: its file, and the rooms, valves, boiler, tank, meter and tariff that it names."""

import json
import math
import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from rig import Connection, write_history

ROOMS = 12
# In seconds: the meter's pace, and that of thermometers and the boiler, and of idle valves.
STEP, MINUTE, VALVE_REPORTS = 10, 60, 1800
HOUR, DAY, PRICE_SLOT = 3600, 86400, 900
BOILER = "OTGW/value/boiler"
# By the hour: the share of the tank that the household draws.
DRAWS = {7: 0.35, 13: 0.1, 19: 0.15, 21: 0.3}

HEAD = """
timezone = "UTC"
outdoor = "outdoors"
mqtt = {{ host = "127.0.0.1", port = {broker} }}
web.listen = "127.0.0.1:0"
tariff = {{ currency = "EUR", format = "evcc", topic = "prices" }}
meter = {{ topic = "meter", field = "data.P", limit = 5000 }}
notify.phone = {{ type = "ntfy", url = "http://127.0.0.1:{notices}/hearth" }}
boilers.gas = {{ type = "otgw", device = "boiler", max_flow = 65 }}
plants.heating = {{ heat = "gas", bypass = true }}
tanks.water = {{ sensor = "water", heat = "immersion" }}
schedules.week = [
  {{ at = "06:30", target = 21 }}, {{ at = "08:30", target = 18 }},
  {{ at = "16:30", target = 21 }}, {{ at = "22:30", target = 17 }},
]
[room_defaults]
plant = "heating"
control = "adaptive"
schedule = "week"
flex = [0.5, 1.5]
[relays.immersion]
type = "mqtt"
topic = "immersion/set"
state_topic = "immersion"
power = 3000
[sensors.outdoors]
type = "zigbee2mqtt"
device = "outdoors"
[sensors.water]
type = "zigbee2mqtt"
device = "water"
"""
ROOM = """
[sensors.temp_{n}]
type = "zigbee2mqtt"
device = "temp_{n}"
[thermostats.valve_{n}]
type = "zigbee2mqtt"
device = "valve_{n}"
model = "TRVZB"
[rooms.room_{n}]
sensor = "temp_{n}"
thermostats = "valve_{n}"
"""


def daemon(folder: Path, broker: int, notices: int) -> list[str]:
    """Writes the house file, and gives the command to run it."""
    file = folder / "hearth.toml"
    rooms = "".join(ROOM.format(n=n) for n in range(ROOMS))
    file.write_text(HEAD.format(broker=broker, notices=notices) + rooms)
    return [os.environ["HEARTH"], "run", "--config", str(file), "--state", str(folder / "state")]


def write_past(folder: Path) -> None:
    """Leaves what a daemon keeps after a year that ended a day ago, each file at its largest."""
    write_history(folder, ROOMS, days=28, days_ago=1)
    then = datetime.now(UTC) - timedelta(days=2)
    dates = [str(then.date() - timedelta(back)) for back in range(400)]
    unpowered = ["plants.heating", *(f"rooms.room_{n}" for n in range(ROOMS))]
    usage: dict[str, object] = dict.fromkeys(
        unpowered, dict.fromkeys(dates, (30364.59601584001, 0.0))
    )
    joules = 37470838.04495999
    usage["tanks.water"] = dict.fromkeys(dates, (12490.27934832, joules, 2.6021415308999, joules))
    reason = "preheating for 21 °C at 06:30, now 18.4 °C; waiting for thermostat valve_0 to confirm"
    last = [
        {"number": n, "at": then.isoformat(), "on": n % 2 == 0, "reason": reason} for n in range(20)
    ]
    switchings = dict.fromkeys(["gas", "immersion", *(f"valve_{n}" for n in range(ROOMS))], last)
    for name, data in (("usage", usage), ("switchings", switchings)):
        (folder / f"state/{name}.json").write_text(json.dumps({"format": 1, "data": data}))


class Room:
    def __init__(self, n: int) -> None:
        self.air = self.radiator = 18.0
        self.hours_to_cool = 20 + 2 * n
        self.valve: dict[str, Any] = {"occupied_heating_setpoint": 18, "valve_opening_degree": 100}
        self.is_open = False

    def live_a_minute(self, outdoors: float, flow: float) -> None:
        self.is_open = self.air < self.valve["occupied_heating_setpoint"]
        opening = self.is_open * self.valve["valve_opening_degree"] / 100
        self.radiator += opening * (flow - self.radiator) / 8 + (self.air - self.radiator) / 40
        gain = outdoors - self.air + 1.2 * (self.radiator - self.air)
        self.air += gain / (60 * self.hours_to_cool)

    def valve_report(self) -> dict[str, Any]:
        state = "heat" if self.is_open else "idle"
        return {**self.valve, "local_temperature": round(self.air, 1), "running_state": state}


class Home(Connection):
    """A winter's day. Every device answers at once."""

    def __init__(self, port: int) -> None:
        super().__init__(port, ["zigbee2mqtt/+/set", "OTGW/set/#", "immersion/set", "hearth/#"])
        self.rooms = [Room(n) for n in range(ROOMS)]
        self.water, self.flow = 50.0, 20.0
        self.has_low_battery = False
        self.client.publish(BOILER, "online", retain=True)
        self.client.publish("immersion", "OFF", retain=True)

    def answer(self, topic: str, payload: str) -> None:
        if topic == "immersion/set":
            self.client.publish("immersion", payload, retain=True)
        elif topic.startswith("zigbee2mqtt/valve_"):
            n = int(topic.removeprefix("zigbee2mqtt/valve_").removesuffix("/set"))
            self.rooms[n].valve |= json.loads(payload)
            self.report(f"valve_{n}", **self.rooms[n].valve_report())

    def report(self, device: str, **fields: object) -> None:
        self.client.publish(f"zigbee2mqtt/{device}", json.dumps({"battery": 90, **fields}))

    def send_prices(self, now: float, revision: int = 0) -> None:
        """Today's and tomorrow's, by the quarter of an hour. Each revision changes them all."""

        def slot(start: int) -> dict[str, object]:
            phase = 4 * math.pi * (start + revision * HOUR) / DAY
            price = 0.25 + revision % 2 * 0.25 - 0.12 * math.cos(phase)
            ends = (
                datetime.fromtimestamp(it, UTC).isoformat() for it in (start, start + PRICE_SLOT)
            )
            return {**dict(zip(("start", "end"), ends, strict=True)), "value": round(price, 4)}

        midnight = int(now) // DAY * DAY
        slots = [slot(start) for start in range(midnight, midnight + 2 * DAY, PRICE_SLOT)]
        self.client.publish("prices", json.dumps(slots), retain=True)

    def step(self, now: int) -> None:
        """`now` is Unix time, in whole steps."""
        is_heating_water = self.carries("immersion/set", "ON")
        is_cooking = now % DAY // HOUR == 18
        watts = 400 + now // STEP % 7 * 20 + 2500 * is_cooking + 3000 * is_heating_water
        self.client.publish("meter", json.dumps({"data": {"P": watts}}))
        if now % MINUTE:
            return

        drawn = DRAWS.get(now % DAY // HOUR, 0) / 60
        self.water += 0.22 * is_heating_water - drawn * (self.water - 10) - 0.005
        self.report("water", temperature=round(self.water, 1))
        outdoors = 2 - 4 * math.cos(2 * math.pi * now / DAY)
        self.report("outdoors", temperature=round(outdoors, 1))

        setpoint = float(self.latest.get("OTGW/set/boiler/ctrlsetpt", ("0",))[0])
        burns = self.carries("OTGW/set/boiler/chenable", "1") and setpoint > 20
        self.flow += ((setpoint if burns else 20) - self.flow) / 4
        self.client.publish(f"{BOILER}/Tboiler", f"{self.flow:.1f}")
        self.client.publish(f"{BOILER}/flame", "ON" if burns else "OFF")

        for n, room in enumerate(self.rooms):
            was_open = room.is_open
            room.live_a_minute(outdoors, self.flow if burns else room.radiator)
            battery = 5 if self.has_low_battery and n == 0 else 90
            self.report(f"temp_{n}", temperature=round(room.air, 1), battery=battery)
            if room.is_open != was_open or now % VALVE_REPORTS == n * MINUTE:
                self.report(f"valve_{n}", **room.valve_report())
