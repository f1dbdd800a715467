#!/usr/bin/env python3
"""What a tariff saves on hot water, on day-ahead prices plus 0.20 a kWh.

A family draws about 170 litres a day from a layered tank of 200, with a 3 kW heater at the bottom
and two sensors. Tomorrow's prices come at noon. The first of six weeks is not scored. All three
controls run a weekly legionella cycle.

  thermostat  keeps the lower sensor between 50 and 55 °C
  reference   heats to 60 °C in the two cheapest hours of each half day, and whenever the upper
              sensor is under 45 °C

It fails if Hearth costs more than the reference, gives more lukewarm water, or overheats the tank.
"""

import csv
import json
import random
import sys
import tempfile
from argparse import ArgumentParser, RawTextHelpFormatter
from bisect import bisect
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import NamedTuple

HOUR, DAY = 60, 1440  # minutes
DAYS, LAYERS, LITRES, WATTS, SURCHARGE = 42, 10, 200, 3000, 0.20
UPPER, LOWER = 6, 1  # the sensors' layers
# From the minute and the two readings, to whether the heater is on.
Controller = Callable[[int, float, float], bool]

HOUSE = f"""
timezone = "UTC"
mqtt.discovery = false
tariff = {{ currency = "EUR", format = "evcc", topic = "prices", surcharge = {SURCHARGE} }}
sensors.upper = {{ type = "mqtt", topic = "tank/upper" }}
sensors.lower = {{ type = "mqtt", topic = "tank/lower" }}
relays.heater = {{ type = "gpio", pin = 17, load = "electric", power = {WATTS} }}
tanks.water = {{ sensor = ["upper", "lower"], heat = "heater" }}
"""


class Prices:
    def __init__(self, path: Path) -> None:
        with path.open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        self.epoch = int(rows[0]["unix_seconds"])
        self.starts = [(int(row["unix_seconds"]) - self.epoch) // 60 for row in rows]
        self.values = [float(row["eur_per_mwh"]) / 1000 for row in rows]

    def at(self, minute: int) -> float:
        return self.values[bisect(self.starts, minute) - 1] + SURCHARGE

    def stamp(self, minute: int) -> str:
        return datetime.fromtimestamp(self.epoch + minute * 60, UTC).isoformat()

    def of_day(self, day: int) -> list[dict[str, object]]:
        return [
            {"start": self.stamp(start), "end": self.stamp(end), "value": value}
            for (start, end), value in zip(pairwise(self.starts), self.values[:-1], strict=True)
            if start // DAY == day
        ]


class Score(NamedTuple):
    cost: float
    kwh: float
    lukewarm: float  # litres that came out under 40 °C
    hottest: float


def draws() -> dict[int, float]:
    """Litres at 40 °C in each minute: showers around 07:00 and 20:00, and taps all day."""
    rng, litres = random.Random(2), dict[int, float]()
    for day in range(DAYS):
        for hour, chance in [(6.5, 0.9), (7.2, 0.7), (19.5, 0.6), (21, 0.6)]:
            start = day * DAY + round(rng.gauss(hour, 0.5) * HOUR)
            if rng.random() < chance:
                litres |= dict.fromkeys(range(start, start + rng.randint(4, 8)), 8.0)
        litres |= {day * DAY + rng.randint(7 * HOUR, 23 * HOUR): 4.0 for _ in range(9)}
    return litres


def live(prices: Prices, heats: Controller) -> Score:
    layers, litres = [55.0] * LAYERS, draws()
    cost = kwh = lukewarm = hottest = 0.0
    for minute in range(DAYS * DAY):
        on = heats(minute, round(layers[UPPER], 1), round(layers[LOWER], 1))
        wanted = litres.get(minute, 0)
        share = wanted * min(1, 30 / max(1, layers[-1] - 10)) / (LITRES / LAYERS)
        if minute >= 7 * DAY:
            kwh += on * WATTS / 60_000
            cost += on * WATTS / 60_000 * prices.at(minute)
            lukewarm += wanted * (layers[-1] < 40)
        layers = [
            it + share * (below - it) - (it - 18) / 8000 for below, it in pairwise([10.0, *layers])
        ]
        layers[0] += on * WATTS * 60 / (4186 * LITRES / LAYERS)
        mixed = 1  # warm water rises
        while mixed < LAYERS and sum(layers[:mixed]) / mixed > layers[mixed]:
            mixed += 1
        layers[:mixed] = [sum(layers[:mixed]) / mixed] * mixed
        hottest = max(hottest, layers[-1])
    return Score(cost, kwh, lukewarm, hottest)


def baseline(prices: Prices | None) -> Controller:
    """The reference, or with no prices the thermostat."""
    on, cycled_at = False, 0

    def heats(minute: int, upper: float, lower: float) -> bool:
        nonlocal on, cycled_at
        cycled_at = minute if lower >= 61 else cycled_at
        due = minute - cycled_at > 7 * DAY
        if prices is None:
            on = lower < (61 if due else 55 if on else 50)
            return on
        half_day = range(minute // 720 * 720, minute // 720 * 720 + 720, HOUR)
        cheapest = sorted(half_day, key=lambda start: prices.at(start + 30))[:2]
        cheap = minute // HOUR * HOUR in cheapest
        on = (cheap and lower < (61 if due else 60 if on else 57)) or upper < (47 if on else 45)
        return on

    return heats


def with_hearth(binary: str, prices: Prices) -> Score:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "hearth.toml")
        file.write_text(HOUSE)
        command = [binary, "replay", "--config", str(file), "--state", str(Path(folder, "state"))]
        with Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True) as hearth:
            on = False

            def tell(minute: int, **event: str) -> None:
                nonlocal on
                assert hearth.stdin and hearth.stdout
                print(json.dumps({"t": minute * 60, **event}), file=hearth.stdin, flush=True)
                for item in json.loads(hearth.stdout.readline())["out"]:
                    on = item.get("on", on)

            def heats(minute: int, upper: float, lower: float) -> bool:
                if minute == 0 or minute % DAY == 12 * HOUR:
                    slots = prices.of_day(minute // DAY + (minute > 0))
                    tell(minute, topic="prices", payload=json.dumps(slots))
                tell(minute, topic="tank/upper", payload=str(upper))
                tell(minute, topic="tank/lower", payload=str(lower))
                return on

            tell(0, clock=prices.stamp(0))
            score = live(prices, heats)
            hearth.communicate()
            return score


def main() -> int:
    parser = ArgumentParser(description=__doc__, formatter_class=RawTextHelpFormatter)
    parser.add_argument("hearth")
    parser.add_argument(
        "prices",
        type=Path,
        help="six weeks from midnight UTC, as CSV with the columns unix_seconds and eur_per_mwh",
    )
    args = parser.parse_args()
    prices = Prices(args.prices)
    if prices.starts[-1] < DAYS * DAY - HOUR:
        parser.error(f"{args.prices} has less than {DAYS} days of prices")
    plain = live(prices, baseline(None))
    reference, own = live(prices, baseline(prices)), with_hearth(args.hearth, prices)
    for name, score in [("thermostat", plain), ("reference", reference), ("Hearth", own)]:
        print(
            f"{name:11} saves {1 - score.cost / plain.cost:5.1%}, {score.kwh:.0f} kWh,"
            f" {score.lukewarm:.0f} l lukewarm, up to {score.hottest:.1f} °C"
        )
    return own.cost > reference.cost or own.lukewarm > reference.lukewarm + 20 or own.hottest > 65.5


if __name__ == "__main__":
    sys.exit(main())
