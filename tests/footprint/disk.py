"""What the daemon writes in a day, with its clocks sped up by libfaketime.

It is a heavy day: every room is adaptive and on a schedule, someone gives a command every half
hour, and the history's file has grown to where it is written afresh.
"""

import json
import math
import time
from pathlib import Path
from typing import NamedTuple

from latency import Bench
from rig import counter, daemon, mosquitto, running, scratch, write_history

SPEED = 720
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


def live_a_day(bench: Bench, rooms: int, state: Path) -> list[int]:
    """Rooms with radiators, which report every minute. Gives the size of each save."""
    air, radiators = [18.0] * rooms, [0.0] * rooms
    start, saves = time.monotonic(), {}
    for minute in range(DAY_MINUTES):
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
        bench.serve(start + (minute + 1) * 60 / SPEED - time.monotonic())
        file = state.stat()
        saves[file.st_mtime_ns] = file.st_size
    return list(saves.values())


def measure(rooms: int) -> Writes:
    library = next(Path("/usr/lib").glob("**/faketime/libfaketime.so.1"))
    fast = {"LD_PRELOAD": str(library), "FAKETIME": f"+0 x{SPEED}", "TZ": "UTC"}
    with scratch() as folder, mosquitto(folder) as port:
        bench, command = Bench(port, rooms), daemon(folder, port, rooms, ADAPTIVE, relay="")
        write_history(folder, rooms, days=28)
        with running(command, folder, env=fast) as process:
            bench.wake(0)
            saves = live_a_day(bench, rooms, folder / "state/state.json")
            log = (folder / "log").read_bytes().splitlines(keepends=True)
            history = (folder / "state/history.jsonl").stat().st_size
            blocks = counter(process.pid, "io", "write_bytes")
    # At this speed a sync of a few milliseconds looks like a stalled disk.
    log = [line for line in log if b"alarm storage" not in line]
    return Writes(len(saves), sum(saves), history, len(log), sum(map(len, log)), blocks)
