"""Cuts a reference building down to a case's zones, and gives each an emitter."""

import re
from datetime import timedelta

from cases import DATA, Case

Record = list[str]  # An object of an input file: its class, then its fields.

SHARED = re.compile(
    r"Version|Site:.*|Schedule.*|Material.*|WindowMaterial.*|Construction|GlobalGeometryRules"
    r"|Surface\w+Algorithm.*|\w*HeatBalanceAlgorithm|Sizing:Parameters|SizingPeriod.*|Curve:.*",
    re.IGNORECASE,
)
ZONE_FIELD = {
    "Zone": 1,
    "People": 2,
    "Lights": 2,
    "ElectricEquipment": 2,
    "ZoneInfiltration:DesignFlowRate": 2,
    "InternalMass": 3,
    "BuildingSurface:Detailed": 4,
}
AIR_SYSTEM = re.compile(
    r"Air(LoopHVAC|Terminal).*|Branch.*|NodeList|Coil:.*|Fan:.*|Controller:.*|OutdoorAir:.*"
    r"|SetpointManager:.*|Sizing:(Zone|System)|DesignSpecification:.*|ZoneHVAC:.*"
)


def parse(text: str) -> list[Record]:
    objects = re.sub(r"!.*", "", text).split(";")
    return [[part.strip() for part in item.split(",")] for item in objects if item.strip()]


def envelope(source: list[Record], zones: list[str]) -> list[Record]:
    """The zones' fabric, gains and leaks. No heat crosses to a zone that is left out."""
    wanted = {zone.lower() for zone in zones}
    kept = [
        record
        for record in source
        if SHARED.fullmatch(record[0])
        or (record[0] in ZONE_FIELD and record[ZONE_FIELD[record[0]]].lower() in wanted)
    ]
    surfaces = {r[1].lower(): r for r in kept if r[0] == "BuildingSurface:Detailed"}
    for name, surface in surfaces.items():
        boundary, other = surface[6].lower(), surface[7].lower()
        if boundary in ("surface", "zone") and other not in (wanted | set(surfaces)) - {name}:
            surface[6:8] = ["Adiabatic", ""]
    windows = (r for r in source if r[0] == "FenestrationSurface:Detailed")
    return kept + [window for window in windows if window[4].lower() in surfaces]


def own_air_system(source: list[Record], zone: str) -> list[Record]:
    """The furnace and air conditioner that the model gives this zone, sized by the simulator."""
    unit = next(r for r in source if r[0] == "AirLoopHVAC:UnitaryHeatCool" and zone in r)
    names = (zone.lower(), unit[1].split("_")[0].lower())
    return [
        record
        for record in source
        if AIR_SYSTEM.fullmatch(record[0])
        and "WaterUse:Connections" not in record
        and any(name in ",".join(record).lower() for name in names)
    ]


def thermostat(case: Case, zone: str) -> str:
    way = "ThermostatSetpoint:" + ("SingleHeating" if case.sign > 0 else "SingleCooling")
    return f"""
    {way}, {zone} setpoint, {zone} call;
    ZoneControl:Thermostat, {zone}, {zone}, way, {way}, {zone} setpoint;
    """


def convector(zone: str, watts: float) -> str:
    """All of its heat goes to the air at once, as a fan heater's does."""
    return f"""
    ElectricEquipment, {zone} emitter, {zone}, {zone} call, EquipmentLevel, {watts},
      , , 0, 0, 0, heater;
    """


def water_emitter(case: Case, zone: str, watts: float, fabric: list[Record]) -> str:
    """Pipes in a surface. The simulator's own radiators store no heat, so one is a surface too."""
    kind = "ZoneHVAC:LowTemperatureRadiant:VariableFlow"
    if case.emitter == "floor":
        surfaces = (r for r in fabric if r[0] == "BuildingSurface:Detailed" and r[4] == zone)
        floor = next(surface for surface in surfaces if surface[2].lower() == "floor")
        floor[3] = "emitter"
        surface, text, drop = floor[1], "", 7
    else:
        surface, drop = f"{zone} radiator", 15
        text = f"InternalMass, {surface}, emitter, {zone}, , {watts / 330};"
    return f"""{text}
    ZoneHVAC:EquipmentConnections, {zone}, {zone} list, , , {zone} air;
    ZoneHVAC:EquipmentList, {zone} list, SequentialLoad, {kind}, {zone} emitter, 1, 1;
    {kind}, {zone} emitter, {zone} pipes, , {zone}, {surface}, {watts / 10}, {watts},
      {watts / drop / 4.18e6}, {zone} flow, {zone} return;
    {kind}:Design, {zone} pipes, ConvectionOnly, 0.013, 0.016, 0.35, MeanAirTemperature,
      HalfFlowPower, HeatingDesignCapacity, , , 0.5, {zone} call;
    Branch, {zone} branch, , {kind}, {zone} emitter, {zone} flow, {zone} return;
    """


def boiler(case: Case) -> str:
    """One modulating boiler for all rooms, which holds the flow temperature if it can."""
    if case.emitter == "floor":  # 65 mm of screed on 50 mm of insulation
        layers = """
        Material, back, Rough, 0.05, 0.035, 30, 1400;
        Material, under, Rough, 0.02, 1.4, 2000, 1000;
        Material, over, Smooth, 0.045, 1.4, 2000, 1000, 0.9, 0.7, 0.7;"""
    else:  # A time constant of about half an hour, and about a third of the heat as radiation
        layers = """
        Material:NoMass, back, Rough, 20;
        Material, under, Smooth, 0.0015, 0.6, 1000, 4180;
        Material, over, Smooth, 0.0015, 0.6, 1000, 4180, 0.35, 0.1, 0.1;"""
    branches = ", ".join(f"{zone} branch" for zone in case.rooms)
    pipes = "".join(
        f"Pipe:Adiabatic, {p}, {p} in, {p} out;Branch, {p}, , Pipe:Adiabatic, {p}, {p} in, {p} out;"
        for p in ("supply", "head", "bypass", "tail")
    )
    return f"""{layers}{pipes}
    Construction, emitter, back, under, over;
    ConstructionProperty:InternalHeatSource, pipes, emitter, 2, 2, 1, 0.15;
    SurfaceProperty:HeatTransferAlgorithm:Construction, pipes, ConductionFiniteDifference, emitter;
    PlantLoop, water, Water, , scheme, supply out, 100, 5, 0.005, 0, 0.01, pump in, supply out,
      sources, source joints, head in, tail out, sinks, sink joints;
    Pump:VariableSpeed, pump, pump in, pump out, 0.005, 1, 0.01, 1, 0, 0, 1, 0, 0, 0, Intermittent;
    Boiler:HotWater, boiler, NaturalGas, {sum(case.watts)}, 1, , , 0.005, 0, 1, 1,
      boiler in, boiler out, 99, NotModulated;
    Branch, pump, , Pump:VariableSpeed, pump, pump in, pump out;
    Branch, boiler, , Boiler:HotWater, boiler, boiler in, boiler out;
    BranchList, sources, pump, boiler, supply;
    BranchList, sinks, head, {branches}, bypass, tail;
    ConnectorList, source joints, Connector:Splitter, source split, Connector:Mixer, source mix;
    ConnectorList, sink joints, Connector:Splitter, sink split, Connector:Mixer, sink mix;
    Connector:Splitter, source split, pump, boiler;
    Connector:Mixer, source mix, supply, boiler;
    Connector:Splitter, sink split, head, {branches}, bypass;
    Connector:Mixer, sink mix, tail, {branches}, bypass;
    PlantEquipmentOperationSchemes, scheme, PlantEquipmentOperation:HeatingLoad, always, one;
    PlantEquipmentOperation:HeatingLoad, always, 0, 1e9, boilers;
    PlantEquipmentList, boilers, Boiler:HotWater, boiler;
    Schedule:Constant, flow temperature, , {case.flow_temperature};
    SetpointManager:Scheduled, flow, Temperature, flow temperature, supply out;
    """


def input_file(case: Case) -> str:
    """Each room's equipment obeys the schedule `ROOM call`, which `simulate` overrides."""
    source = parse((DATA / "model" / f"{case.building}.idf").read_text(encoding="latin-1"))
    records = envelope(source, case.rooms + case.unheated)
    own = case.emitter in ("furnace", "cooler")
    sized = "Yes" if own else "No"
    first, last = case.start, case.start + timedelta(case.days - 1)
    text = f"""
    SimulationControl, {sized}, {sized}, No, No, Yes;
    Building, building, 0, City, 0.5, 0.5, FullExterior, 3, 1;
    Timestep, 60;
    ConvergenceLimits, 1, 25;
    RunPeriod, run, {first.month}, {first.day}, {first.year}, {last.month}, {last.day}, {last.year},
      , No, No, No, Yes, Yes;
    ZoneCapacitanceMultiplier:ResearchSpecial, furniture, , {case.air_capacity};
    Schedule:Constant, one, , 1;
    ScheduleTypeLimits, way, 0, 4, Discrete;
    Schedule:Constant, way, way, {1 if case.sign > 0 else 2};
    """
    for n, zone in enumerate(case.rooms):
        if case.emitter == "convector":
            text += f"Schedule:Constant, {zone} call, , 0;" + convector(zone, case.watts[n])
        else:
            text += f"Schedule:Constant, {zone} call, , {case.comfort};" + thermostat(case, zone)
        if case.hydronic:
            text += water_emitter(case, zone, case.watts[n], records)
        if own:
            records += own_air_system(source, zone)
        else:  # The fresh air came with the air system.
            text += f"ZoneVentilation:DesignFlowRate, {zone}, {zone}, one, AirChanges/Hour,,,, 0.5;"
    if case.hydronic:
        text += boiler(case)
    return "".join(",".join(record) + ";\n" for record in records + parse(text))
