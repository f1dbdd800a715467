"""A full house lives a day on a stepped clock, and restarts on the real one to time commands."""

import json
import time
from http.client import OK
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from clock import SteppedClock, settle
from disk import MINUTES_BETWEEN_COMMANDS
from home import DAY, HOUR, MINUTE, ROOMS, STEP, Home, daemon, write_past
from programs import PATIENCE
from rig import counter, mosquitto, open_page, running, scratch

COMMANDS = 200
# In seconds.
GAP = 0.1
PAGES = ("/api/usage", "/api/prices", "/api/rooms/room_0/why", "/api/rooms/room_0/schedule")


class Day(NamedTuple):
    saves: int
    state_bytes: int
    notices: int
    block_bytes: int
    resident_mib: float
    heap_mib: float


class Waits(NamedTuple):
    p50_ms: float
    p99_ms: float
    longest_ms: float
    resident_mib: float


class NoticeServer(HTTPServer):
    """`handle_request` takes a notice, if one is waiting."""

    timeout = 0

    def __init__(self) -> None:
        notices: list[bytes] = []
        self.notices = notices

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                notices.append(self.rfile.read(int(self.headers["Content-Length"])))
                self.send_response_only(OK)
                self.end_headers()

        super().__init__(("127.0.0.1", 0), Handler)


def command(home: Home, given: int) -> tuple[str, float]:
    """Gives the rooms a boost in turn, each unlike its last. Returns the state topic and target."""
    lap, n = divmod(given, ROOMS)
    target = 19.5 + lap % 3
    boost = json.dumps({"target": target, "for": "100m"})
    home.client.publish(f"hearth/rooms/room_{n}/set", boost, qos=1)
    return f"hearth/rooms/room_{n}/state", target


def live_a_day(home: Home, server: NoticeServer, folder: Path, hearth: list[str]) -> Day:
    """The day ends about now, so that the real clock can take over."""
    first, saves = (int(time.time()) - DAY) // MINUTE * MINUTE, {}
    clock = SteppedClock(first - STEP)
    home.send_prices(first)
    with running(hearth, folder, env=clock.environment) as process:
        if not home.serve(PATIENCE, "hearth/status", "online"):
            raise TimeoutError("Hearth never came online")
        for lived in range(0, DAY, STEP):
            settle(process.pid, home)
            file = (folder / "state/state.json").stat()
            saves[file.st_mtime_ns] = file.st_size
            server.handle_request()
            if lived % (6 * HOUR) == HOUR:
                open_page(folder, *PAGES)

            clock.set(now := first + lived)
            home.has_low_battery = 2 * HOUR < lived < 20 * HOUR
            home.step(now)
            if now % DAY == 13 * HOUR:
                home.send_prices(now)
            given, since = divmod(lived, MINUTES_BETWEEN_COMMANDS * MINUTE)
            if since == 0:
                command(home, given)
        if not server.notices or not all(15 < room.air < 25 for room in home.rooms):
            raise RuntimeError("the house sent no notice, or did not hold its rooms")
        return Day(
            len(saves),
            sum(saves.values()),
            len(server.notices),
            counter(process.pid, "io", "write_bytes"),
            counter(process.pid, "status", "VmRSS") / 1024,
            counter(process.pid, "status", "RssAnon") / 1024,
        )


def wait_of(home: Home, given: int) -> float:
    """From a command, sent right behind new prices, to the state that shows it. In milliseconds."""
    tariff = home.latest["hearth/tariff"][0]
    home.send_prices(time.time(), revision=given + 1)
    start = time.perf_counter()
    topic, target = command(home, given)
    if not home.serve_until(
        PATIENCE, lambda: json.loads(home.latest[topic][0])["target"] == target
    ):
        raise TimeoutError(f"no target of {target} on {topic}")
    if home.carries("hearth/tariff", tariff):
        raise RuntimeError("the command did not wait behind the new prices")
    return (home.latest[topic][1] - start) * 1000


def time_commands(home: Home) -> list[float]:
    waits = []
    home.serve(2)
    first = DAY // MINUTE // MINUTES_BETWEEN_COMMANDS
    for given in range(first, first + COMMANDS):
        home.step(int(time.time()) // MINUTE * MINUTE)
        home.serve(GAP)
        waits.append(wait_of(home, given))
        home.serve(GAP)
    return waits


def measure() -> tuple[Day, Waits]:
    with scratch() as folder, mosquitto(folder) as port, NoticeServer() as server:
        home, hearth = Home(port), daemon(folder, port, server.server_port)
        write_past(folder)
        day = live_a_day(home, server, folder, hearth)
        with running(hearth, folder) as process:
            waits = time_commands(home)
            open_page(folder, *PAGES)
            resident = counter(process.pid, "status", "VmRSS") / 1024
    return day, Waits(median(waits), quantiles(waits, n=100)[-1], max(waits), resident)
