"""What every measurement needs: a folder, a broker, a house, and a process to look at.

Room N of each thermostat under test heats to 20 °C, with no minimum times, on these topics:

    bench/N/temp        a reading, as a plain number
    bench/N/relay/set   its command, ON or OFF
    bench/N/relay       the relay's report of its state
"""

import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import OK, HTTPConnection
from pathlib import Path
from typing import Any

from programs import PATIENCE, Broker, eventually

AT_ONCE = 'min_on = "0s"\nmin_off = "0s"'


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


def open_page(folder: Path) -> None:
    """Fetches the page and its data from the daemon that logs in this folder."""
    port = re.findall(r"http://127\.0\.0\.1:(\d+)", (folder / "log").read_text())[0]
    for path in ("/", "/api/house", "/api/rooms/room_0/history?span=week"):
        with closing(HTTPConnection("127.0.0.1", int(port), timeout=PATIENCE)) as page:
            page.request("GET", path)
            answer = page.getresponse()
            if answer.status != OK or not answer.read():
                raise RuntimeError(f"{path} gave {answer.status}")


def write_history(folder: Path, rooms: int, days: int) -> None:
    """Leaves the history of a daemon that has run for these days, in its five-minute samples."""
    samples = json.dumps([[[2012, 2000, -32768], [40, 0]]] * days * 288, separators=(",", ":"))
    first = int(time.time()) // 300 - days * 288
    lines = (f'\n["room_{n}",{first},{samples}]' for n in range(rooms))
    (folder / "state").mkdir()
    with (folder / "state/history.jsonl").open("w") as file:
        file.writelines(['{"hearth_history":1}', *lines])
        file.flush()
        os.fsync(file)


def counter(pid: int, file: str, name: str) -> int:
    """A number from /proc/PID/status, where sizes are in KiB, or from /proc/PID/io."""
    lines = Path(f"/proc/{pid}/{file}").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{name}:"))
