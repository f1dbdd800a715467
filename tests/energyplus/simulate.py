#!/usr/bin/env python3
"""Plays `hearth replay` against EnergyPlus, in closed loop, a minute at a time.

The buildings are the US Department of Energy's reference models that come with the simulator,
cut down to the zones that a case names. Each controller is run at a constant target, and again on
a schedule with a setback. The first week is not scored. `run` installs the simulator.

  error     RMS of the true air temperature from a constant target, K
  swing     the same about its own mean, which forgives a steady offset, K
  short     on the schedule, K·h more than 0.5 K short of the target
  past      on the schedule, K·h more than 0.5 K past it while the room is in use
  kWh       on the schedule, the fuel or electricity for heating or cooling
  starts/h  in the busier run
  fallback  the share of the time that adaptive control was on hysteresis, in the worse run

With several rooms, each figure but kWh is their mean. It fails if adaptive control's error is over
hysteresis's in any case, if it falls back over 0.5% of the time, or if the mean is under --mean.
"""

import csv
import math
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean, geometric_mean, pstdev
from typing import NamedTuple

from cases import CASES, UNSCORED, Case, Run, SimulationError, read_cases
from closed_loop import Minute, play

CONTROLS = ("hysteresis", "tpi", "adaptive")
COMFORT_BAND = 0.5


class Score(NamedTuple):
    error: float
    swing: float
    short: float
    past: float
    kwh: float
    starts: float
    fallback: float


def score(case: Case, constant: list[Minute], scheduled: list[Minute]) -> Score:
    runs = constant, scheduled = constant[UNSCORED:], scheduled[UNSCORED:]
    errors = [now.air - now.target for now in constant]
    excesses = [(case.sign * (now.air - now.target), now.target) for now in scheduled]
    return Score(
        error=math.sqrt(fmean(error**2 for error in errors)),
        swing=pstdev(errors),
        short=sum(max(0, -excess - COMFORT_BAND) for excess, _ in excesses) / 60,
        past=sum(max(0, e - COMFORT_BAND) for e, target in excesses if target == case.comfort) / 60,
        kwh=sum(now.joules for now in scheduled) / 3.6e6,
        starts=max(fmean(now.starts for now in run) for run in runs) * 60,
        fallback=max(fmean(now.fallback for now in run) for run in runs),
    )


def trial(binary: str, case: Case, control: str, traces: Path | None) -> Score:
    runs = []
    for name in ("constant", "scheduled"):
        runs.append(play(binary, Run(case, control, name == "scheduled")))
        for n, history in enumerate(runs[-1]):
            if traces:
                with (traces / f"{case.name}.{control}.{name}.{n}.csv").open("w") as file:
                    csv.writer(file).writerows([Minute._fields, *history])
    scores = [score(case, *histories) for histories in zip(*runs, strict=True)]
    return Score(*map(fmean, zip(*scores, strict=True)))


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("hearth", metavar="HEARTH", help="the hearth binary")
    parser.add_argument("names", metavar="CASE", nargs="*", help="all, if none is given")
    parser.add_argument("--cases", metavar="FILE", type=Path, default=CASES)
    parser.add_argument("--control", action="append", choices=CONTROLS, help="may be repeated")
    parser.add_argument("--traces", metavar="DIR", type=Path, help="write every minute there")
    parser.add_argument("--mean", type=float, default=0, help="the least geometric mean ratio")
    parser.add_argument("--jobs", type=int, help="runs at a time; by default, one for each core")
    args = parser.parse_intermixed_args()
    cases = read_cases(args.cases)
    if unknown := [name for name in args.names if name not in cases]:
        parser.error(f"no case {unknown[0]}; there are {', '.join(cases)}")
    if args.traces:
        args.traces.mkdir(parents=True, exist_ok=True)

    scores: dict[str, dict[str, Score]] = {control: {} for control in args.control or CONTROLS}
    print(f"{'case':18}{'control':11} error swing  short   past    kWh starts/h fallback")
    with ProcessPoolExecutor(args.jobs) as pool:
        trials = {
            (name, control): pool.submit(trial, args.hearth, cases[name], control, args.traces)
            for name in args.names or cases
            for control in scores
        }
        for (name, control), result in trials.items():
            try:
                s = result.result()
            except (SimulationError, OSError) as error:
                pool.shutdown(cancel_futures=True)
                sys.exit(f"{name}, {control}: {error}")
            scores[control][name] = s
            print(
                f"{name:18}{control:11}{s.error:6.3f}{s.swing:6.3f}{s.short:7.1f}{s.past:7.1f}"
                f"{s.kwh:7.1f}{s.starts:9.1f}{s.fallback:9.1%}",
                flush=True,
            )
    if "hysteresis" in scores and "adaptive" in scores:
        sys.exit(judge(scores["hysteresis"], scores["adaptive"], args.mean))


def judge(plain: dict[str, Score], adaptive: dict[str, Score], least_mean: float) -> bool:
    """Prints the verdict, and says whether a target was missed."""
    ratios = {name: plain[name].error / score.error for name, score in adaptive.items()}
    missed = [
        name for name, ratio in ratios.items() if ratio < 1 or adaptive[name].fallback > 0.005
    ]
    usual = [ratio for name, ratio in ratios.items() if not name.startswith("quick")]
    mean = geometric_mean(usual or ratios.values())
    print(f"{mean:.2f} times less error than hysteresis; worse or falling back: {missed}")
    return bool(missed) or mean < least_mean


if __name__ == "__main__":
    main()
