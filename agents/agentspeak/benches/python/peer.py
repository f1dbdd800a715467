"""The workloads of ../speed/workloads.rs, on python-agentspeak.

Usage: peer.py version | WORKLOAD SIZE ROUNDS
"""

import math
import sys
import time
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import agentspeak
import agentspeak.stdlib
from agentspeak import GoalType, Literal, Trigger
from agentspeak.runtime import Environment, Intention

POWER = {"off": 0.0, "heating": 0.4, "cooling": -0.4}
DEPTH = 50


class World:
    """Builds agents, and counts their actions."""

    def __init__(self) -> None:
        self.environment = Environment()
        self.actions = agentspeak.Actions(agentspeak.stdlib.actions)
        self.actions.add(".act", 1, self.act)
        self.count = 0
        self.last = "off"

    def act(self, _agent: Any, term: Any, _intention: Any) -> Iterator[None]:
        self.count += 1
        self.last = term.args[0].functor
        yield

    def agent(self, name: str, text: str) -> Any:
        source = agentspeak.StringSource(name, text.replace("act(", ".act("))
        return self.environment.build_agent(source, self.actions, name=name)


def thermostat(world: World, readings: int) -> None:
    text = (Path(__file__).parent / "../speed/thermostat.asl").read_text()
    agent, temperature, old = world.agent("thermostat", text), 15.0, None
    for reading in range(readings):
        temperature = temperature + (10 - temperature) * 0.02 + POWER[world.last]
        target = 17 if reading // 100 % 2 else 21
        rounded = math.floor(temperature * 10 + 0.5) / 10
        new = Literal("room", (rounded, target, Literal(world.last)))
        if old is not None:
            agent.call(Trigger.removal, GoalType.belief, old, Intention())
        agent.call(Trigger.addition, GoalType.belief, new, Intention())
        agent.run()
        old = new


def subgoals(world: World, goals: int) -> None:
    text = "+!count(N) : N > 1 <- !count(N - 1); act(done). +!count(1) <- act(done)."
    agent = world.agent("counter", text)
    for _ in range(goals // DEPTH):
        goal = Literal("count", (DEPTH,))
        agent.call(Trigger.addition, GoalType.achievement, goal, Intention())
        agent.run()


def ping_pong(world: World, round_trips: int) -> None:
    pong = "+!ping(N)[source(S)] <- act(done); .send(S, achieve, pong(N))."
    ping = f"+!pong(N) : N < {round_trips} <- .send(pong, achieve, ping(N + 1))."
    world.agent("pong", pong)
    world.agent("ping", f"!pong(0). {ping} +!pong(N).")
    world.environment.run()


WORKLOADS = {"thermostat": thermostat, "subgoals": subgoals, "ping-pong": ping_pong}


def main() -> None:
    if sys.argv[1:] == ["version"]:
        print("agentspeak", version("agentspeak"))
        return
    name, size, rounds = sys.argv[1:]
    for _ in range(int(rounds)):
        world, start = World(), time.process_time()
        WORKLOADS[name](world, int(size))
        print(time.process_time() - start, world.count)


if __name__ == "__main__":
    main()
