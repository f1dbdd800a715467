"""Times any thermostat from its start to its first answers, and from a reading to its command.

One reading is in flight at a time, going round the rooms, and each one switches a relay. Before
each, a message is echoed off the broker, which gives the floor under the same noise. The echo
crosses the broker once; a reading and its command cross it twice.
"""

import os
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from programs import PATIENCE
from rig import Connection, counter, mosquitto, open_page, running, scratch

READING = {"ON": 15, "OFF": 25}
WARM_UP, SAMPLES = 50, 500
# In seconds: the rest after the start, between messages, and before an unanswered first reading
# is sent again.
SETTLE, GAP, RETRY = 6, 0.005, 0.02

# From a folder, the broker's port and a number of rooms, to the command that runs it.
Thermostat = Callable[[Path, int, int], list[str]]


class Figures(NamedTuple):
    p50_ms: float
    p99_ms: float
    echo_ms: float
    over_echo: float
    resident_mib: float
    heap_mib: float
    start_s: float


class Bench(Connection):
    """Thermometers and relays."""

    def __init__(self, port: int, rooms: int) -> None:
        super().__init__(port, ["bench/+/relay/set"])
        for n in range(rooms):
            self.client.publish(f"bench/{n}/relay", "OFF", retain=True)
        self.echo()

    def answer(self, topic: str, payload: str) -> None:
        if topic.endswith("/set"):
            self.client.publish(topic.removesuffix("/set"), payload)

    def switch(self, n: int, state: str) -> float:
        return self.round_trip(f"bench/{n}/temp", READING[state], f"bench/{n}/relay/set", state)

    def wake(self, n: int) -> None:
        for tries in range(int(PATIENCE / RETRY)):
            # A thermostat may ignore a repeated value.
            self.client.publish(f"bench/{n}/temp", READING["ON"] - tries % 2)
            if self.serve(RETRY, f"bench/{n}/relay/set", "ON"):
                return
        raise TimeoutError(f"room {n} never answered")


def measure(thermostat: Thermostat, rooms: int, rest: float) -> Figures:
    """Memory is read after `rest` idle seconds, in which a garbage collector may give some back."""
    with scratch() as folder, mosquitto(folder) as port:
        bench, command = Bench(port, rooms), thermostat(folder, port, rooms)
        started = time.perf_counter()
        with running(command, folder) as process:
            for n in range(rooms):
                bench.wake(n)
            start = time.perf_counter() - started
            if command[0] == os.environ["HEARTH"]:
                open_page(folder)
            bench.serve(SETTLE)

            echoes, answers = [], []
            for sample in range(WARM_UP + SAMPLES):
                lap, n = divmod(sample, rooms)
                bench.serve(GAP)
                echoes.append(bench.echo())
                bench.serve(GAP)
                answers.append(bench.switch(n, "ON" if lap % 2 else "OFF"))
            bench.serve(rest)
            resident = counter(process.pid, "status", "VmRSS") / 1024
            heap = counter(process.pid, "status", "RssAnon") / 1024
    p50, echo = median(answers[WARM_UP:]), median(echoes[WARM_UP:])
    p99 = quantiles(answers[WARM_UP:], n=100)[-1]
    return Figures(p50, p99, echo, p50 / echo, resident, heap, start)
