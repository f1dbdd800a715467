//! The figures of a comparison, for a terminal.

use std::fmt::{self, Display, Formatter};

use hearth_config::Id;
use indexmap::IndexSet;

use super::{
    Comparison, printable,
    score::{NEAR, Usage},
};

pub struct Report<'a>(pub &'a Comparison<'a>);

const USAGE_HEADINGS: &str = "  Starts  Starts/h  Run time";
const THERMOSTAT: &str = "Thermostat";

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Comparison { house, period, .. } = self.0;
        let outdoors = period.outdoors();
        writeln!(
            f,
            "{period}, {:.0} to {:.0} {} outdoors.\n",
            self.0.number(outdoors.low).round() + 0.0,
            self.0.number(outdoors.high).round() + 0.0,
            house.units.symbol()
        )?;
        self.rooms(f)?;
        self.stages(f)?;
        self.boilers(f)?;
        self.thermostats(f)?;
        self.bills(f)?;
        self.notes(f)?;
        writeln!(
            f,
            "Error is the air's distance from its target (root mean square). Preheating, coasting\n\
             down and warmth or chill that the weather gives for free do not count.\n\
             The rooms are simulated: typical of each relay's `load`, not measured in your house.\n\
             Run time is not energy, and no saving is claimed."
        )
    }
}

impl Report<'_> {
    fn rooms(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (house, width) = (self.0.house, self.width());
        let symbol = house.units.symbol();
        let near = format!("Within {} {symbol}", self.0.degrees(NEAR));
        writeln!(
            f,
            "{:width$}  Control        Error  {near}{USAGE_HEADINGS}",
            "Room"
        )?;
        for (id, room) in house.rooms_without_tanks() {
            let names = [printable(&room.name), String::new()];
            for (name, (control, results)) in names.iter().zip(self.0.sides()) {
                let score = &results.rooms[id];
                writeln!(
                    f,
                    "{name:width$}  {control:10}  {:5.2} {symbol}  {:12.0}%{}",
                    self.0.degrees(score.error()),
                    score.share_near() * 100.0,
                    self.usage(&score.usage)
                )?;
            }
        }
        writeln!(f)
    }

    /// The relays whose figures are not simply those of one room.
    fn stages(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let relays: IndexSet<&Id> = (self.0.house.rooms.values())
            .filter(|room| room.plant.is_some() || room.equipment.stage_relays().count() > 1)
            .flat_map(|room| room.equipment.stage_relays())
            .chain(self.heaters())
            .filter(|id| self.0.hysteresis.relays.contains_key(*id))
            .collect();
        if relays.is_empty() {
            return Ok(());
        }
        let width = self.width();
        writeln!(f, "{:width$}  Control   {USAGE_HEADINGS}", "Relay")?;
        for id in relays {
            for (name, (control, results)) in [id.as_str(), ""].iter().zip(self.0.sides()) {
                let usage = self.usage(&results.relays[id]);
                writeln!(f, "{name:width$}  {control:10}{usage}")?;
            }
        }
        writeln!(f)
    }

    fn boilers(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (house, width) = (self.0.house, self.width());
        if house.boilers.is_empty() {
            return Ok(());
        }
        writeln!(
            f,
            "{:width$}  Control   {USAGE_HEADINGS}  Mean flow",
            "Boiler"
        )?;
        for id in house.boilers.keys() {
            for (name, (control, results)) in [id.as_str(), ""].iter().zip(self.0.sides()) {
                let firing = &results.boilers[id];
                let degrees = |it| format!("{:.0} {}", self.0.number(it), house.units.symbol());
                let flow = firing.mean_flow().map_or("-".into(), degrees);
                let usage = self.usage(&firing.usage);
                writeln!(f, "{name:width$}  {control:10}{usage}{flow:>11}")?;
            }
        }
        writeln!(f)
    }

    fn thermostats(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (used, width) = (&self.0.hysteresis.thermostats, self.width());
        if used.is_empty() {
            return Ok(());
        }
        writeln!(
            f,
            "{THERMOSTAT:width$}  Control     Messages/day  Moves/day"
        )?;
        for id in used.keys() {
            for (name, (control, results)) in [id.as_str(), ""].iter().zip(self.0.sides()) {
                let wear = &results.thermostats[id];
                let [writes, moves] = [wear.writes, wear.moves]
                    .map(|it| f64::from(it) / f64::from(self.0.period.days));
                writeln!(f, "{name:width$}  {control:10}{writes:14.0}{moves:11.0}")?;
            }
        }
        writeln!(f)
    }

    fn heaters(&self) -> impl Iterator<Item = &Id> {
        (self.0.house.tanks.values()).filter_map(|it| it.heater.as_ref())
    }

    fn bills(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(bills) = &self.0.bills else {
            return Ok(());
        };
        writeln!(f, "The house as written        kWh{:>10}", bills.currency)?;
        let following = ("With the tariff", bills.following);
        let ignoring = bills.ignoring.map(|it| ("Tanks ignore the prices", it));
        for (name, bill) in [following].into_iter().chain(ignoring) {
            writeln!(f, "{name:23}{:8.1}{:10.2}", bill.kwh, bill.cost)?;
        }
        writeln!(f)
    }

    fn notes(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Comparison { house, period, .. } = self.0;
        let mut notes = period.notes.clone();
        for (id, room) in house.rooms_without_tanks() {
            for (control, results) in self.0.sides() {
                let name = printable(&room.name);
                let alarms = results.rooms[id].alarms.iter();
                notes.extend(alarms.map(|it| format!("{name} raised `{it}` ({control})")));
            }
        }
        let results = &self.0.hysteresis;
        let rooms = results.rooms.values().map(|it| &it.usage);
        if rooms
            .chain(results.relays.values())
            .all(|it| it.starts == 0)
        {
            notes.push("nothing had to run; try another season with --start".into());
        }
        if house.tariff.is_some() && self.0.bills.is_none() {
            notes.push("for the cost, give --prices a saved reply of the tariff's feed".into());
        }
        if !house.agents.is_empty() {
            notes.push("the house rules ran, but heard nothing on their MQTT topics".into());
        }
        for note in &notes {
            writeln!(f, "note: {note}")?;
        }
        f.write_str(if notes.is_empty() { "" } else { "\n" })
    }

    fn usage(&self, usage: &Usage) -> String {
        let hourly = f64::from(usage.starts) / (f64::from(self.0.period.days) * 24.0);
        let hours = usage.running.as_secs_f64() / 3600.0;
        format!("{:8}{hourly:10.2}{hours:8.1} h", usage.starts)
    }

    fn width(&self) -> usize {
        let (house, results) = (self.0.house, &self.0.hysteresis);
        let rooms = house.rooms.values();
        let relays = rooms.clone().flat_map(|room| room.equipment.stage_relays());
        let relays = relays.filter(|id| results.relays.contains_key(*id));
        let ids = relays
            .chain(self.heaters())
            .chain(results.thermostats.keys())
            .chain(house.boilers.keys());
        let headings = [
            (THERMOSTAT, results.thermostats.len()),
            ("Boiler", house.boilers.len()),
        ];
        let headings = headings.into_iter().filter(|it| it.1 > 0).map(|it| it.0);
        (rooms
            .map(|room| room.name.as_str())
            .chain(ids.map(Id::as_str))
            .chain(headings))
        .map(|name| name.chars().count())
        .fold("Relay".len(), usize::max)
    }
}
