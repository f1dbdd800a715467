"""Measures Hearth's footprint against its targets. Fails if one is missed."""

import argparse
import os
import sys
from pathlib import Path
from statistics import median

import disk
import flood
import full_house
import latency
from rig import daemon, uncache, write_history

HERE = Path(__file__).parent
PARTS = ["peers", "rooms", "flood", "disk"]
FEW, MANY = 10, 1000

# A target in words, and whether it holds.
Verdicts = dict[str, bool]
# By name: a thermostat, and its number of rooms.
Runs = dict[str, tuple[latency.Thermostat, int]]


def home_assistant(folder: Path, port: int, rooms: int) -> list[str]:
    return [sys.executable, str(HERE / "ha_peer.py"), str(folder), str(port), str(rooms)]


def node_red(folder: Path, port: int, rooms: int) -> list[str]:
    return ["node", str(HERE / "node_red_peer.mjs"), str(folder), str(port), str(rooms)]


def week_old_daemon(folder: Path, port: int, rooms: int) -> list[str]:
    write_history(folder, rooms, days=8)
    return daemon(folder, port, rooms)


def compare(rounds: int, runs: Runs, rest: float = 0) -> list[latency.Figures]:
    """They take turns, so that all meet the same noise. Each figure is the rounds' median."""
    taken = [[latency.measure(*run, rest) for run in runs.values()] for _ in range(rounds)]
    print(" " * 16, *(f"{name:>12}" for name in latency.Figures._fields), " over_echo by round")
    medians = []
    for name, figures in zip(runs, zip(*taken, strict=True), strict=True):
        medians.append(latency.Figures(*map(median, zip(*figures, strict=True))))
        spread = (f" {it.over_echo:.2f}" for it in figures)
        print(f"{name:16}", *(f"{it:12.3f}" for it in medians[-1]), *spread)
    return medians


def beside_peers(rounds: int) -> Verdicts:
    runs: Runs = {
        "Hearth": (daemon, FEW),
        "Home Assistant": (home_assistant, FEW),
        "Node-RED": (node_red, FEW),
    }
    ours, theirs, red = compare(rounds, runs, rest=16)
    smaller, faster = theirs.resident_mib / ours.resident_mib, theirs.start_s / ours.start_s
    p99, best = ours.p99_ms, min(theirs.p99_ms, red.p99_ms)
    return {
        f"p50 is {ours.over_echo:.2f} × the echo; at most 2.3": ours.over_echo <= 2.3,
        f"p99 is {p99:.2f} ms; under the better peer's {best:.2f}": p99 < best,
        f"{smaller:.1f} × less memory than Home Assistant; at least 22": smaller >= 22,
        f"starts {faster:.0f} × faster than Home Assistant; at least 20": faster >= 20,
        **in_a_full_house(theirs.resident_mib),
    }


def in_a_full_house(home_assistant_mib: float) -> Verdicts:
    day, waits = full_house.measure()
    print(f"full house: {day.state_bytes / 1e6:.2f} MB in {day.saves} saves, {day.notices} notices")
    print(f"{day.resident_mib:.1f} MiB resident after the day, {day.heap_mib:.1f} of it heap")
    print(f"{waits.resident_mib:.1f} MiB resident after the commands")
    print(f"a command waits {waits.p50_ms:.1f} ms at p50, and {waits.longest_ms:.1f} at most")
    smaller = home_assistant_mib / max(day.resident_mib, waits.resident_mib)
    written = day.block_bytes / 1e6
    return {
        f"a full house has {smaller:.1f} × less memory; at least 16": smaller >= 16,
        f"its commands wait {waits.p99_ms:.1f} ms at p99; under 20": waits.p99_ms < 20,
        f"it writes {written:.2f} MB of blocks in a day; under 5": 0 < written < 5,
    }


def with_many_rooms(rounds: int) -> Verdicts:
    runs: Runs = {f"{rooms} rooms": (daemon, rooms) for rooms in (FEW, MANY)}
    few, many, old = compare(rounds, {**runs, "after a week": (week_old_daemon, MANY)})
    slower = many.p50_ms / few.p50_ms
    fresh, full = ((it.resident_mib - few.resident_mib) * 1024 / (MANY - FEW) for it in (many, old))
    return {
        f"p50 of {MANY} rooms is {slower:.2f} × that of {FEW}; at most 1.5": slower <= 1.5,
        f"a room takes {fresh:.1f} KiB, and {full:.1f} with a full history; under 50": full < 50,
    }


def in_a_flood() -> Verdicts:
    seconds, lost, stale, unfed, peak = flood.measure()
    print(f"{flood.READINGS} readings in {seconds:.1f} s")
    print(f"at most {peak:.1f} MiB resident, under a cap of {flood.CAP_MIB}")
    return {
        f"{lost} of {flood.ROOMS} commands lost; none": lost == 0,
        f"{stale} of {flood.ROOMS} last readings lost; none": stale == 0,
        f"watchdog unfed for {unfed:.2f} s; under {flood.WATCHDOG_S}": unfed < flood.WATCHDOG_S,
    }


def on_disk() -> Verdicts:
    saves, state, history, lines, log, blocks = disk.measure(FEW)
    print(f"{state / 1e6:.2f} MB in {saves} saves, {history / 1e6:.2f} MB of history")
    print(f"{log / 1e6:.2f} MB in {lines} lines of log")
    return {f"{blocks / 1e6:.2f} MB of blocks written in a day; under 5": 0 < blocks < 5e6}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="of each timing")
    parser.add_argument("parts", nargs="*", choices=PARTS, help="all, if none is named")
    asked = parser.parse_args()
    parts = {
        "peers": lambda: beside_peers(asked.rounds),
        "rooms": lambda: with_many_rooms(asked.rounds),
        "flood": in_a_flood,
        "disk": on_disk,
    }
    peers = Path(sys.prefix)
    for program in (Path(os.environ["HEARTH"]), peers / "bin/node", *peers.glob("lib/**/*.so")):
        uncache(program)
    all_hold = True
    for part in asked.parts or PARTS:
        print(f"\n== {part} (load average {os.getloadavg()[0]:.1f})", flush=True)
        for target, holds in parts[part]().items():
            print("holds: " if holds else "MISSED:", target)
            all_hold &= holds
    sys.exit(not all_hold)


if __name__ == "__main__":
    main()
