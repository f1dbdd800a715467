"""What decides each minute: `hearth replay`, or a time-proportional controller."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from cases import CHEAP_UNTIL, Run, SimulationError, price
from forecasts import Forecaster

TPI_PERIOD = 10
OUTDOOR_INTERVAL = 10
FORECAST_INTERVAL = 60


class Decision(NamedTuple):
    share: float  # of the coming minute for which the relay is on
    starts: int
    fallback: bool = False


class Tpi:
    """One pulse a period, with fixed gains and no minimum times."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.pulses = [0.0] * len(run.case.rooms)

    def __call__(self, minute: int, readings: list[float], outdoor: float) -> list[Decision]:
        before, phase = self.pulses, minute % TPI_PERIOD
        if phase == 0:
            target = self.run.target(minute)
            duties = (0.6 * (target - room) + 0.01 * (target - outdoor) for room in readings)
            self.pulses = [self.run.case.sign * duty * TPI_PERIOD for duty in duties]
        return [
            Decision(min(1, max(0, pulse - phase)), phase == 0 and pulse > 0 and old < TPI_PERIOD)
            for old, pulse in zip(before, self.pulses, strict=True)
        ]


class Hearth:
    """Talks to a running `hearth replay`, whose rooms, sensors and relays are numbered."""

    def __init__(self, run: Run, process: Popen[bytes]) -> None:
        self.run, self.process = run, process
        self.forecaster = Forecaster(run) if run.forecast else None
        self.on = [False] * len(run.case.rooms)
        self.fallback = [False] * len(run.case.rooms)

    def tell(self, events: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write("".join(json.dumps(event) + "\n" for event in events).encode())
        self.process.stdin.flush()
        for _ in events:
            answer = json.loads(self.process.stdout.readline() or '{"error": "it ended"}')
            if "error" in answer:
                raise SimulationError(f"hearth replay: {answer['error']}")
            yield from answer["out"]

    def __call__(self, minute: int, readings: list[float], outdoor: float) -> list[Decision]:
        now, end = minute * 60, (minute + 1) * 60
        sent = [] if minute in self.run.dead_sensor else readings
        values = {f"t/{n}": str(reading) for n, reading in enumerate(sent)}
        if minute % OUTDOOR_INTERVAL == 0:
            values["t/outdoor"] = str(outdoor)
        if self.forecaster and minute % FORECAST_INTERVAL == 0:
            values["t/forecast"] = self.forecaster.payload(minute // 60)
        clock = [] if minute else [{"t": 0, "clock": f"{self.run.case.start}T00:00:00Z"}]
        messages = [{"t": now, "topic": key, "payload": v} for key, v in values.items()]
        shares, starts = [float(on) for on in self.on], [0] * len(self.on)
        for out in self.tell([*clock, *messages, {"t": end}]):
            if "relay" in out:
                n = int(out["relay"])
                change = out["on"] - self.on[n]
                shares[n] += change * (end - out["t"]) / 60
                starts[n] += change > 0
                self.on[n] = out["on"]
            elif room := re.fullmatch(r"hearth/rooms/(\d+)/state", out["topic"]):
                learned = json.loads(out["payload"])["learned"]
                self.fallback[int(room[1])] = bool(learned) and not learned["predictions_hold"]
        return list(map(Decision, shares, starts, self.fallback))


def extra_keys(run: Run) -> Iterator[str]:
    if run.forecast:
        yield 'forecast = { format = "open-meteo", topic = "t/forecast" }'
    if run.flex:
        night = f'{{ at = "00:00", price = {price(0)} }}'
        day = f'{{ at = "{CHEAP_UNTIL // 60}:00", price = {price(CHEAP_UNTIL)} }}'
        yield f'tariff = {{ currency = "EUR", periods = [{night}, {day}] }}'
        yield "room_defaults.flex = [0.5, 1.5]"
    if run.dead_sensor:
        yield 'room_defaults.fallback_duty = "learned"'


def house_file(run: Run) -> str:
    case, extras = run.case, "\n".join(extra_keys(run))
    steps = ", ".join(
        f'{{ at = "{minute // 60}:{minute % 60:02}", target = {run.aim(target)} }}'
        for minute, target in case.steps.items()
    )
    rooms = (
        f"""
        sensors.{n} = {{ type = "mqtt", topic = "t/{n}" }}
        relays.{n} = {{ type = "gpio", pin = {5 + n}, load = "{case.load}" }}
        rooms.{n} = {{ sensor = "{n}", {"heat" if case.sign > 0 else "cool"} = "{n}" }}"""
        for n in range(len(case.rooms))
    )
    return f"""
        timezone = "UTC"
        outdoor = "outdoor"
        mqtt.discovery = false
        schedules.day = [{steps}]
        room_defaults.control = "{run.control}"
        room_defaults.target = {run.aim(case.comfort)}
        room_defaults.schedule = {'"day"' if run.scheduled else "false"}
        {extras}
        sensors.outdoor = {{ type = "mqtt", topic = "t/outdoor" }}{"".join(rooms)}
    """


@contextmanager
def controller(binary: str, run: Run) -> Iterator[Tpi | Hearth]:
    if run.control == "tpi":
        yield Tpi(run)
        return
    with TemporaryDirectory() as folder:
        config, log = Path(folder, "hearth.toml"), Path(folder, "log")
        config.write_text(house_file(run))
        command = [binary, "replay", "--config", str(config), "--state", folder]
        with log.open("wb") as stderr, Popen(command, stdin=PIPE, stdout=PIPE, stderr=stderr) as p:
            try:
                yield Hearth(run, p)
            except (SimulationError, BrokenPipeError) as error:
                raise SimulationError(f"{error}\n{log.read_text()[-1000:]}") from None
            finally:
                p.kill()
