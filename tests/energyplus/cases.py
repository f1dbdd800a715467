"""A building with its weather, and what one run asks of it. Times are minutes."""

import tomllib
from dataclasses import dataclass, field
from datetime import date
from importlib.resources import files
from pathlib import Path
from typing import Literal

DATA = Path(str(files("pyenergyplus"))) / "data"
CASES = Path(__file__).with_name("cases.toml")
DAY = 24 * 60
UNSCORED = 7 * DAY
CHEAP_UNTIL = 7 * 60


class SimulationError(Exception):
    """EnergyPlus or `hearth replay` failed."""


@dataclass(frozen=True)
class Case:
    """A table of cases.toml, which explains the keys."""

    name: str
    building: str
    weather: str
    start: date
    rooms: list[str]
    emitter: Literal["convector", "radiator", "floor", "furnace", "cooler"]
    watts: list[float] = field(default_factory=list)
    unheated: list[str] = field(default_factory=list)
    days: int = 21
    air_capacity: float = 7
    sensor_lag: float = 3
    flow_temperature: float = 70

    @property
    def sign(self) -> int:
        return -1 if self.emitter == "cooler" else 1

    @property
    def hydronic(self) -> bool:
        return self.emitter in ("radiator", "floor")

    @property
    def load(self) -> str:
        loads = {"convector": "electric", "floor": "underfloor", "cooler": "compressor"}
        return loads.get(self.emitter, self.emitter)

    @property
    def comfort(self) -> float:
        return 21 if self.sign > 0 else 24

    @property
    def steps(self) -> dict[int, float]:
        """The schedule, as the minute of the day at which each target begins."""
        return {390: 21, 1350: 17} if self.sign > 0 else {510: 28, 1050: 24}

    @property
    def weather_file(self) -> Path:
        return DATA / "weather" / f"{self.weather}.epw"


@dataclass(frozen=True)
class Run:
    case: Case
    control: str = "adaptive"
    scheduled: bool = False
    offset: float = 0  # of every target, in K towards more work
    forecast: Literal["realistic", "wrong"] | None = None
    seed: int = 0  # of the forecast's errors
    flex: bool = False  # [0.5, 1.5], on half-price nights
    dead_sensor: range = range(0)  # with fallback_duty = "learned"

    def aim(self, target: float) -> float:
        return target + self.case.sign * self.offset

    def target(self, minute: int) -> float:
        """Without the offset."""
        if not self.scheduled:
            return self.case.comfort
        (morning, by_day), (evening, by_night) = self.case.steps.items()
        return by_day if morning <= minute % DAY < evening else by_night


def price(minute: int) -> float:
    return 0.5 if minute % DAY < CHEAP_UNTIL else 1


def read_cases(path: Path) -> dict[str, Case]:
    tables = tomllib.loads(path.read_text(encoding="utf-8"))
    return {name: Case(name, **table) for name, table in tables.items()}
