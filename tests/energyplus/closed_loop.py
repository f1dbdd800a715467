"""Joins EnergyPlus to a controller, a minute at a time."""

import math
from collections import deque
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from building import input_file
from cases import DAY, Case, Run, SimulationError
from controllers import Hearth, Tpi, controller
from pyenergyplus.api import EnergyPlusAPI

VALVE_DELAY = 2
METERS = {"convector": "heater:InteriorEquipment:Electricity", "cooler": "Cooling:Electricity"}


class Minute(NamedTuple):
    target: float
    air: float
    reading: float
    outdoor: float
    share: float
    starts: int
    fallback: bool
    joules: float  # of the whole building


class Room:
    """What lies between the simulator and a controller: a thermometer and a relay."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.air = self.sensed = case.comfort
        self.owed = 0.0
        self.on_its_way = deque([0.0] * (VALVE_DELAY if case.hydronic else 0))
        self.history: list[Minute] = []

    def read(self, air: float) -> float:
        """The air has moved evenly to this over a minute, and the sensor trails it."""
        trail, fading = (air - self.air) * self.case.sensor_lag, math.exp(-1 / self.case.sensor_lag)
        self.air, self.sensed = air, air - trail + (self.sensed - self.air + trail) * fading
        return round(self.sensed, 1)

    def call(self, share: float) -> float:
        """A convector takes the share. The rest run for whole minutes, on a far-off setpoint."""
        if self.case.emitter == "convector":
            return share
        self.on_its_way.append(share)
        self.owed += self.on_its_way.popleft()
        on = self.owed > 0.5
        self.owed -= on
        return self.case.comfort + self.case.sign * (20 if on else -20)


def simulate(run: Run, decide: Tpi | Hearth) -> list[list[Minute]]:
    """Returns each room's history."""
    case, api = run.case, EnergyPlusAPI()
    state, exchange = api.state_manager.new_state(), api.exchange
    rooms = [Room(case) for _ in case.rooms]
    variables = [("Site Outdoor Air Drybulb Temperature", "Environment")]
    variables += [("Zone Air Temperature", zone) for zone in case.rooms]
    meter = METERS.get(case.emitter, "Heating:NaturalGas")
    handles: list[int] = []
    calls: list[int] = []
    failures: list[BaseException] = []

    def step() -> None:
        """Runs at the end of each minute, and sets the next."""
        if not handles:
            handles.append(exchange.get_meter_handle(state, meter))
            handles.extend(exchange.get_variable_handle(state, *key) for key in variables)
            calls.extend(
                exchange.get_actuator_handle(
                    state, "Schedule:Constant", "Schedule Value", f"{zone} call"
                )
                for zone in case.rooms
            )
            if -1 in handles + calls:
                raise SimulationError("the model lacks a room or a meter")
        joules = exchange.get_meter_value(state, handles[0])
        outdoor, *airs = (exchange.get_variable_value(state, handle) for handle in handles[1:])
        readings = [room.read(air) for room, air in zip(rooms, airs, strict=True)]
        minute, outdoor = len(rooms[0].history), round(outdoor, 1)
        target, decisions = run.target(minute), decide(minute, readings, outdoor)
        for room, call, reading, decision in zip(rooms, calls, readings, decisions, strict=True):
            exchange.set_actuator_value(state, call, room.call(decision.share))
            room.history.append(Minute(target, room.air, reading, outdoor, *decision, joules))

    def callback(_: object) -> None:
        try:
            if exchange.kind_of_sim(state) == 3 and not exchange.warmup_flag(state):  # the run
                step()
        except BaseException as error:  # It would be lost in the simulator's C++.
            failures.append(error)
            api.runtime.stop_simulation(state)

    for key in variables:
        exchange.request_variable(state, *key)
    api.runtime.set_console_output_status(state, False)
    api.runtime.callback_end_zone_timestep_after_zone_reporting(state, callback)
    with TemporaryDirectory() as folder:
        model = Path(folder, "in.idf")
        model.write_text(input_file(case))
        arguments = ["-d", folder, "-w", str(case.weather_file), str(model)]
        status = api.runtime.run_energyplus(state, arguments)
        log = Path(folder, "eplusout.err").read_text(errors="replace")
    api.runtime.clear_callbacks()
    api.state_manager.delete_state(state)
    if failures:
        raise failures[0]
    if status or len(rooms[0].history) != case.days * DAY:
        raise SimulationError(f"EnergyPlus failed:\n{log[-4000:]}")
    return [room.history for room in rooms]


def play(binary: str, run: Run) -> list[list[Minute]]:
    with controller(binary, run) as decide:
        return simulate(run, decide)
