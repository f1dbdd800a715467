"""Mosquitto, Hearth and Home Assistant, each a child process with a folder of its own."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from paho.mqtt.client import CallbackAPIVersion, Client

PATIENCE = 45


def eventually(look: Callable[[], object], wanted: object, what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while (seen := look()) != wanted:
        if time.monotonic() > deadline:
            raise AssertionError(f"{what} is {seen!r}, not {wanted!r}")
        time.sleep(0.05)


class Broker:
    """Mosquitto on a free loopback port, and a client that plays thermometers and relays."""

    def __init__(self, folder: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port: int = probe.getsockname()[1]
        settings = folder / "mosquitto.conf"
        settings.write_text(
            f"listener {self.port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n"
        )
        self.process = subprocess.Popen(["mosquitto", "-c", settings], stderr=subprocess.DEVNULL)
        self.latest: dict[str, str] = {}
        self.client = Client(CallbackAPIVersion.VERSION2)
        self.client.on_message = self.hear

    def connect(self) -> None:
        eventually(self.is_listening, True, "Mosquitto listening")
        self.client.connect("127.0.0.1", self.port)
        self.client.subscribe("#")
        self.client.loop_start()

    def is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def hear(self, _client: object, _user: object, message: Any) -> None:
        self.latest[message.topic] = message.payload.decode()

    def publish(self, topic: str, payload: object) -> None:
        """Retained, so that a Hearth that starts later has a reading too."""
        self.client.publish(topic, str(payload), qos=1, retain=True).wait_for_publish(PATIENCE)

    def carries(self, topic: str, payload: str) -> None:
        eventually(lambda: self.latest.get(topic), payload, topic)

    def stop(self) -> None:
        self.client.disconnect()
        self.client.loop_stop()
        self.process.terminate()
        self.process.wait()


class Hearth:
    def __init__(self, folder: Path, port: int) -> None:
        folder.mkdir()
        self.folder, self.port = folder, port
        self.file = folder / "hearth.toml"
        self.process: subprocess.Popen[bytes] | None = None

    def write(self, house: str) -> None:
        broker = f'mqtt.host = "127.0.0.1"\nmqtt.port = {self.port}'
        self.file.write_text(f"{broker}\nweb.listen = false\n{house}")
        check = [os.environ["HEARTH"], "check", "--config", str(self.file)]
        subprocess.run(check, env={"TZ": "UTC"}, stdout=subprocess.DEVNULL, check=True)

    def start(self, house: str) -> None:
        self.write(house)
        run = [os.environ["HEARTH"], "run", "--config", str(self.file), "--state", str(self.folder)]
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(run, env={"TZ": "UTC"}, stdout=log, stderr=log)

    def reload(self, house: str) -> None:
        assert self.process
        self.write(house)
        self.process.send_signal(signal.SIGHUP)

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        if self.process:
            self.process.send_signal(how)
            self.process.wait(PATIENCE)


class HomeAssistant:
    def __init__(self, folder: Path, port: int) -> None:
        folder.mkdir()
        self.folder, self.port = folder, port
        self.log = folder / "log"
        self.process: subprocess.Popen[str] | None = None

    def start(self, units: str = "metric", **configuration: object) -> None:
        script = Path(__file__).with_name("headless.py")
        arguments = [str(self.folder), str(self.port), units, json.dumps(configuration)]
        with open(self.log, "a") as log:
            self.process = subprocess.Popen(
                [sys.executable, script, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )

    def stop(self) -> None:
        if process := self.process:
            self.process = None
            try:
                process.communicate(timeout=PATIENCE)
            finally:
                process.kill()

    def ask(self, **request: object) -> Any:
        assert self.process and self.process.stdin and self.process.stdout
        print(json.dumps(request), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer, f"Home Assistant has ended:\n{self.log.read_text()}"
        return json.loads(answer)

    def call(self, service: str, entity: str, **data: object) -> None:
        self.ask(service=service, data={"entity_id": entity, **data})

    def entity(self, entity: str) -> Any:
        """Its attributes, and its `state`."""
        return self.ask()["entities"].get(entity, {})

    def shows(self, entity: str, **wanted: object) -> None:
        def look() -> dict[str, object]:
            seen = self.entity(entity)
            return {key: seen.get(key) for key in wanted}

        eventually(look, wanted, entity)

    def lacks(self, entity: str) -> None:
        eventually(lambda: self.entity(entity), {}, entity)

    def has_devices(self, *names: str) -> None:
        eventually(lambda: self.ask()["devices"], sorted(names), "the list of devices")
