"""Readings as fast as the broker takes them, with commands among them, under a memory cap.

Each room gets one command, so a lost one cannot hide behind a later one.
"""

import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple

from paho.mqtt.client import CallbackAPIVersion, Client
from programs import PATIENCE, eventually
from rig import counter, daemon, mosquitto, running, scratch

READINGS, ROOMS = 100_000, 1000
CAP_MIB, WATCHDOG_S = 64, 1
TARGET, LAST_READING = 21.5, 26


class Figures(NamedTuple):
    seconds: float
    commands_lost: int
    last_readings_lost: int
    longest_unfed_s: float
    peak_mib: float


def feedings(systemd: socket.socket) -> list[float]:
    """When the watchdog was fed, and last when the daemon began to stop."""
    times = []
    while b"STOPPING=1" not in (message := systemd.recv(4096)):
        if b"WATCHDOG=1" in message:
            times.append(time.monotonic())
    return [*times, time.monotonic()]


def loaded_client(port: int) -> Any:
    """A client with the whole flood in its queue, so that Python is not what limits the rate."""
    client = Client(CallbackAPIVersion.VERSION2)
    client.max_inflight_messages = 0
    client.connect("127.0.0.1", port)
    client.loop()
    # With this callback, publishing only queues.
    client.on_socket_register_write = lambda *_: None
    for sent in range(READINGS):
        lap, n = divmod(sent, ROOMS)
        is_last = sent >= READINGS - ROOMS
        client.publish(f"bench/{n}/temp", LAST_READING if is_last else (15, 25)[lap % 2])
        commanded, since = divmod(sent, READINGS // ROOMS)
        if since == 0:
            client.publish(f"hearth/rooms/room_{commanded}/set/target", TARGET, qos=1)
    return client


def pour(port: int) -> tuple[float, int, int]:
    """The seconds until each room shows its command and last reading, and how many never did."""
    client, obeyed, current = loaded_client(port), set(), set()

    def hear(_client: object, _user: object, message: Any) -> None:
        state = json.loads(message.payload)
        if state["target"] == TARGET:
            obeyed.add(message.topic)
        if state["temperature"] == LAST_READING:
            current.add(message.topic)

    client.on_message = hear
    # Last in the queue. States are retained, so none is missed.
    client.subscribe("hearth/rooms/+/state")
    start = time.monotonic()
    while min(len(obeyed), len(current)) < ROOMS and time.monotonic() < start + PATIENCE:
        client.loop(0.1)
    return time.monotonic() - start, ROOMS - len(obeyed), ROOMS - len(current)


def measure() -> Figures:
    with (
        scratch() as folder,
        mosquitto(folder) as port,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd,
        ThreadPoolExecutor() as threads,
    ):
        systemd.bind(str(folder / "notify"))
        systemd.settimeout(PATIENCE)
        fed = threads.submit(feedings, systemd)
        service = {"NOTIFY_SOCKET": systemd.getsockname(), "WATCHDOG_USEC": f"{WATCHDOG_S}000000"}
        capped = f'ulimit -d {CAP_MIB * 1024} && WATCHDOG_PID=$$ exec "$@"'
        command = ["/bin/sh", "-c", capped, "sh", *daemon(folder, port, ROOMS)]
        with running(command, folder, env=service) as process:
            eventually(lambda: "connected to" in (folder / "log").read_text(), True, "connected")
            seconds, lost, stale = pour(port)
            if process.poll() is not None:
                raise RuntimeError("Hearth did not outlive the flood")
            peak = counter(process.pid, "status", "VmHWM") / 1024
        return Figures(seconds, lost, stale, max(b - a for a, b in pairwise(fed.result())), peak)
