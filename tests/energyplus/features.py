#!/usr/bin/env python3
"""Measures on EnergyPlus what a forecast, `flex` and a learned fallback are worth, and where the
energy of adaptive control goes. The first week is not scored. It fails if a target is missed."""

import math
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import fmean

from cases import CASES, DAY, UNSCORED, Case, Run, price, read_cases
from closed_loop import Minute, play

SEEDS = range(3)
DEAD_DAYS = (8, 12, 16)
HALF_TOLERANCE = 0.25
CHANCE = 1.05  # Two runs that differ in a trifle may differ by this much in their error.

# Gives the first room's scored minutes in each run.
Player = Callable[..., list[list[Minute]]]
# Lines of the report, each with whether its target holds.
Report = Iterator[tuple[str, bool]]


def error(minutes: list[Minute]) -> float:
    return math.sqrt(fmean((now.air - now.target) ** 2 for now in minutes))


def kwh(minutes: list[Minute]) -> float:
    return sum(now.joules for now in minutes) / 3.6e6


def forecast(cases: dict[str, Case], player: Player) -> Report:
    for case in cases["floor"], cases["floor-sunny"]:
        realistic = (Run(case, forecast="realistic", seed=seed) for seed in SEEDS)
        none, wrong, *errors = map(
            error, player(Run(case), Run(case, forecast="wrong"), *realistic)
        )
        mean, each = fmean(errors), ", ".join(f"{it:.3f}" for it in errors)
        line = f"{case.name}: {none:.3f} K with no forecast, {mean:.3f} K with one ({each})"
        yield f"{line}: {mean / none - 1:+.0%}", mean < none
        yield f"{case.name}: {wrong:.3f} K with a wrong one", wrong < CHANCE * none


def flex(cases: dict[str, Case], player: Player) -> Report:
    runs = player(Run(cases["floor"], offset=-0.5), Run(cases["floor"], flex=True))
    lower, flexible = (sum(now.joules * price(n) for n, now in enumerate(run)) for run in runs)
    drifts, saving = [now.air - now.target for now in runs[1]], 1 - flexible / lower
    line = f"floor: {saving:.1%} cheaper with flex than held 0.5 K lower"
    yield f"{line}, from {min(drifts):+.2f} to {max(drifts):+.2f} K", saving >= 0.04


def dead_sensor(cases: dict[str, Case], player: Player) -> Report:
    spells = [range(day * DAY, (day + 1) * DAY) for day in DEAD_DAYS]
    runs = player(*(Run(cases["radiator"], dead_sensor=spell) for spell in spells))
    for day, spell, run in zip(DEAD_DAYS, spells, runs, strict=True):
        worst = max(abs(now.air - now.target) for now in run[spell.start - UNSCORED :][:DAY])
        yield f"radiator: within {worst:.2f} K with no sensor on day {day}", worst <= 1.5


def energy(cases: dict[str, Case], player: Player) -> Report:
    """Hysteresis stays short of its target, so it is also run with the target in its middle."""
    for case in (case for name, case in cases.items() if not name.startswith("quick")):
        plain, centred = (Run(case, "hysteresis", True, it) for it in (0, HALF_TOLERANCE))
        used = [kwh(run) for run in player(plain, centred, Run(case, scheduled=True))]
        line = f"{case.name}: {used[2] / used[0] - 1:+.1%} energy against hysteresis"
        yield f"{line}, {used[2] / used[1] - 1:+.1%} against it centred", True


def main() -> None:
    trials = {trial.__name__: trial for trial in (forecast, flex, dead_sensor, energy)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("hearth", metavar="HEARTH", help="the hearth binary")
    parser.add_argument("--only", action="append", choices=trials, help="may be repeated")
    parser.add_argument("--jobs", type=int, help="runs at a time; by default, one for each core")
    args, holds = parser.parse_args(), True
    with ProcessPoolExecutor(args.jobs) as pool:

        def player(*runs: Run) -> list[list[Minute]]:
            return [rooms[0][UNSCORED:] for rooms in pool.map(partial(play, args.hearth), runs)]

        for name in args.only or trials:
            for line, is_met in trials[name](read_cases(CASES), player):
                print(line if is_met else f"{line}: MISSED", flush=True)
                holds &= is_met
    sys.exit(not holds)


if __name__ == "__main__":
    main()
