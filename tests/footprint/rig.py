"""What every measurement needs: a folder, a broker, a house, and a process to look at.

Room N of each thermostat under test heats to 20 °C, with no minimum times, on these topics:

    bench/N/temp        a reading, as a plain number
    bench/N/relay/set   its command, ON or OFF
    bench/N/relay       the relay's report of its state
"""

import json
import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.client import OK, HTTPConnection
from pathlib import Path
from typing import Any

from paho.mqtt.client import CallbackAPIVersion, Client
from programs import PATIENCE, Broker, eventually

AT_ONCE = 'min_on = "0s"\nmin_off = "0s"'
UNIT = (Path(__file__).parents[2] / "deploy/hearth.service").read_text(encoding="utf-8")
# Hearth is measured with the variables that its service sets.
SERVICE_VARIABLES = dict(re.findall(r"^Environment=(\w+)=(.*)$", UNIT, re.MULTILINE))


@contextmanager
def scratch() -> Iterator[Path]:
    # /tmp may be in memory, where a save costs nothing and writes no blocks.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        yield Path(folder)


@contextmanager
def mosquitto(folder: Path) -> Iterator[int]:
    """Gives its port."""
    broker = Broker(folder)
    try:
        eventually(broker.is_listening, True, "Mosquitto listening")
        yield broker.port
    finally:
        broker.stop()


@contextmanager
def running(command: list[str], folder: Path, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Its standard error goes to the file `log`, whose end is shown after a failure."""
    log = folder / "log"
    if os.environ["HEARTH"] in command:
        options["env"] = options.get("env", os.environ) | SERVICE_VARIABLES
    with log.open("wb") as errors, subprocess.Popen(command, stderr=errors, **options) as process:
        try:
            yield process
        except Exception as failure:
            failure.add_note(log.read_text()[-2000:])
            raise
        finally:
            process.terminate()
            try:
                process.wait(PATIENCE)
            finally:
                process.kill()


class Connection:
    """Devices on one connection to the broker, with no background thread."""

    def __init__(self, port: int, topics: list[str]) -> None:
        # By topic: the last payload, and when it came.
        self.latest: dict[str, tuple[str, float]] = {}
        self.heard = 0
        self.client = Client(CallbackAPIVersion.VERSION2)
        self.client.on_message = self.hear
        self.client.connect("127.0.0.1", port)
        self.client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.client.subscribe([(topic, 0) for topic in [*topics, "bench/echo"]])

    def hear(self, _client: object, _user: object, message: Any) -> None:
        self.latest[message.topic] = (message.payload.decode(), time.perf_counter())
        self.heard += 1
        self.answer(message.topic, message.payload.decode())

    def answer(self, topic: str, payload: str) -> None:
        raise NotImplementedError

    def carries(self, topic: str, payload: str) -> bool:
        return topic in self.latest and self.latest[topic][0] == payload

    def serve(self, seconds: float, topic: str = "", payload: str = "") -> bool:
        """Until the time is up, or `topic` carries `payload`. Says whether it does."""
        return self.serve_until(seconds, lambda: self.carries(topic, payload))

    def serve_until(self, seconds: float, is_done: Callable[[], bool]) -> bool:
        deadline = time.perf_counter() + seconds
        while not is_done():
            if (left := deadline - time.perf_counter()) <= 0:
                return False
            if self.client.loop(min(left, 1)):
                raise ConnectionError("lost the broker")
        return True

    def round_trip(self, topic: str, payload: object, answer_topic: str, answer: str) -> float:
        """In milliseconds."""
        self.latest.pop(answer_topic, None)
        start = time.perf_counter()
        self.client.publish(topic, payload)
        if not self.serve(PATIENCE, answer_topic, answer):
            raise TimeoutError(f"no {answer} on {answer_topic}")
        return (self.latest[answer_topic][1] - start) * 1000

    def echo(self) -> float:
        return self.round_trip("bench/echo", "x", "bench/echo", "x")


def house(rooms: int, relay: str) -> str:
    return "".join(
        f"""
[sensors.temp_{n}]
type = "mqtt"
topic = "bench/{n}/temp"
[relays.relay_{n}]
type = "mqtt"
topic = "bench/{n}/relay/set"
state_topic = "bench/{n}/relay"
{relay}
[rooms.room_{n}]
sensor = "temp_{n}"
heat = "relay_{n}"
"""
        for n in range(rooms)
    )


def daemon(folder: Path, port: int, rooms: int, head: str = "", relay: str = AT_ONCE) -> list[str]:
    """Writes the house file, with the page on at any free port, and gives the command to run it."""
    ports = f'mqtt.host = "127.0.0.1"\nmqtt.port = {port}\nweb.listen = "127.0.0.1:0"\n'
    file = folder / "hearth.toml"
    file.write_text(ports + head + house(rooms, relay))
    return [os.environ["HEARTH"], "run", "--config", str(file), "--state", str(folder / "state")]


def open_page(folder: Path, *more: str) -> None:
    """Fetches the page and its data from the daemon that logs in this folder."""
    port = re.findall(r"http://127\.0\.0\.1:(\d+)", (folder / "log").read_text())[0]
    for path in ("/", "/api/house", "/api/rooms/room_0/history?span=week", *more):
        with closing(HTTPConnection("127.0.0.1", int(port), timeout=PATIENCE)) as page:
            page.request("GET", path)
            answer = page.getresponse()
            if answer.status != OK or not answer.read():
                raise RuntimeError(f"{path} gave {answer.status}")


def write_history(folder: Path, rooms: int, days: int, days_ago: int = 0) -> None:
    """Leaves the history of a daemon that has run for these days, in its five-minute samples."""
    samples = json.dumps([[[2012, 2000, -32768], [40, 0]]] * days * 288, separators=(",", ":"))
    first = int(time.time()) // 300 - (days + days_ago) * 288
    lines = (f'\n["room_{n}",{first},{samples}]' for n in range(rooms))
    (folder / "state").mkdir()
    with (folder / "state/history.jsonl").open("w") as file:
        file.writelines(['{"hearth_history":1}', *lines])
        file.flush()
        os.fsync(file)


def uncache(file: Path) -> None:
    """Has the kernel read it afresh, as after a boot.

    A file that was just written is cached in large pieces, each of which is mapped whole.
    """
    with file.open("rb") as opened:
        os.fsync(opened)
        os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def counter(pid: int, file: str, name: str) -> int:
    """A number from /proc/PID/status, where sizes are in KiB, or from /proc/PID/io."""
    lines = Path(f"/proc/{pid}/{file}").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{name}:"))
