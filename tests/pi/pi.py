"""The emulated Pi of rig.sh, as a test sees it."""

import json
import os
import shlex
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

RIG_SCRIPT = Path(__file__).with_name("rig.sh")
# Turns a hang into a failure; it is no test of speed.
PATIENCE_SECONDS = 240


def eventually(what: str, condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.3)


class Pi:
    def __init__(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.environment = os.environ | {"PORT": str(free.getsockname()[1])}

    def rig(self, *arguments: str) -> str:
        done = subprocess.run(
            [RIG_SCRIPT, *arguments],
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        if done.returncode != 0:
            raise AssertionError(f"{shlex.join(arguments)} failed:\n{done.stdout}")
        return done.stdout.strip()

    def run(self, command: str) -> str:
        """Runs a command in the guest as root, and fails if it does."""
        return self.rig("ssh", command)

    def write(self, path: str, text: str) -> None:
        self.run(f"mkdir -p {Path(path).parent} && printf %s {shlex.quote(text)} >{path}")

    def level(self, pin: int) -> str:
        """From the SoC's registers, with no help from the guest: `in`, `out 0` or `out 1`."""
        return self.rig("pin", str(pin))

    def await_level(self, pin: int, level: str) -> None:
        eventually(f"{level!r} on pin {pin}", lambda: self.level(pin) == level)

    def service(self, property_name: str) -> str:
        return self.run(f"systemctl show hearth --value -p {property_name}")

    def now(self) -> str:
        """A place in the journal."""
        self.run("journalctl --sync")
        return self.run("journalctl -q -n 0 --show-cursor").removeprefix("-- cursor: ")

    def journal(self, since: str, matches: str = "-u hearth") -> list[dict[str, str]]:
        after = shlex.quote(since)
        lines = self.run(f"journalctl --sync; journalctl -o json --after-cursor {after} {matches}")
        return [json.loads(line) for line in lines.splitlines()]

    def messages(self, since: str, matches: str = "-u hearth") -> str:
        return "\n".join(entry["MESSAGE"] for entry in self.journal(since, matches))

    def await_message(self, since: str, words: str) -> None:
        eventually(f"{words!r} in the journal", lambda: words in self.messages(since))

    def await_halt(self) -> None:
        console = Path(self.environment["RIG"], "console.log")
        eventually("the halt", lambda: b"System halted" in console.read_bytes())
