"""What the daemon writes in a day, on a stepped clock.

It is a heavy day: every room is adaptive and on a schedule, someone gives a command every half
hour, and the history's file has grown to where it is written afresh.
"""

import json
import math
import time
from pathlib import Path
from typing import NamedTuple

from clock import SteppedClock, settle
from latency import Bench
from programs import eventually
from rig import counter, daemon, mosquitto, running, scratch, write_history

DAY_MINUTES, MINUTES_BETWEEN_COMMANDS = 24 * 60, 30

ADAPTIVE = """
outdoor = "outdoors"
sensors.outdoors = { type = "mqtt", topic = "bench/outdoors" }
room_defaults = { control = "adaptive", schedule = "week" }
schedules.week = [
  { at = "06:30", target = 21 }, { at = "08:30", target = 18 },
  { at = "16:30", target = 21 }, { at = "22:30", target = 17 },
]
"""


class Writes(NamedTuple):
    saves: int
    state_bytes: int
    history_bytes: int
    log_lines: int
    log_bytes: int
    # Of all three, as the kernel counts them.
    block_bytes: int


def live_a_day(bench: Bench, rooms: int, state: Path, clock: SteppedClock, pid: int) -> list[int]:
    """Rooms with radiators, which report every minute. Gives the size of each save."""
    air, radiators = [18.0] * rooms, [0.0] * rooms
    start, saves = int(time.time()), {}
    for minute in range(DAY_MINUTES):
        clock.set(start + (minute + 1) * 60)
        outdoors = 2 - 4 * math.cos(2 * math.pi * minute / DAY_MINUTES)
        bench.client.publish("bench/outdoors", f"{outdoors:.1f}")
        for n in range(rooms):
            radiators[n] += (bench.carries(f"bench/{n}/relay/set", "ON") - radiators[n]) / 15
            air[n] += (outdoors + 35 * radiators[n] - air[n]) / (600 + 60 * n)
            bench.client.publish(f"bench/{n}/temp", f"{air[n]:.1f}")
        given, since = divmod(minute, MINUTES_BETWEEN_COMMANDS)
        if since == 0:
            boost = json.dumps({"target": 20 + given % 3, "for": "100m"})
            bench.client.publish(f"hearth/rooms/room_{given % rooms}/set", boost, qos=1)
        settle(pid, bench)
        file = state.stat()
        saves[file.st_mtime_ns] = file.st_size
    return list(saves.values())


def measure(rooms: int) -> Writes:
    with scratch() as folder, mosquitto(folder) as port:
        bench, command = Bench(port, rooms), daemon(folder, port, rooms, ADAPTIVE, relay="")
        write_history(folder, rooms, days=28)
        clock = SteppedClock(int(time.time()))
        with running(command, folder, env=clock.environment) as process:
            eventually(lambda: "connected to" in (folder / "log").read_text(), True, "connected")
            saves = live_a_day(bench, rooms, folder / "state/state.json", clock, process.pid)
            log = (folder / "log").read_bytes().splitlines(keepends=True)
            history = (folder / "state/history.jsonl").stat().st_size
            blocks = counter(process.pid, "io", "write_bytes")
    return Writes(len(saves), sum(saves), history, len(log), sum(map(len, log)), blocks)
