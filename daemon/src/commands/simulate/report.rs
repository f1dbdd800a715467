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
        for (id, room) in &house.rooms {
            let names = [printable(&room.name), String::new()];
            for (name, (control, findings)) in names.iter().zip(self.0.sides()) {
                let score = &findings.rooms[id];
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
            .collect();
        if relays.is_empty() {
            return Ok(());
        }
        let width = self.width();
        writeln!(f, "{:width$}  Control   {USAGE_HEADINGS}", "Relay")?;
        for id in relays {
            for (name, (control, findings)) in [id.as_str(), ""].iter().zip(self.0.sides()) {
                let usage = self.usage(&findings.relays[id]);
                writeln!(f, "{name:width$}  {control:10}{usage}")?;
            }
        }
        writeln!(f)
    }

    fn notes(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Comparison { house, period, .. } = self.0;
        let mut notes = period.notes.clone();
        for (id, room) in &house.rooms {
            for (control, findings) in self.0.sides() {
                let name = printable(&room.name);
                let alarms = findings.rooms[id].alarms.iter();
                notes.extend(alarms.map(|it| format!("{name} raised `{it}` ({control})")));
            }
        }
        if self.0.hysteresis.relays.values().all(|it| it.starts == 0) {
            notes.push("nothing had to run; try another season with --start".into());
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
        let rooms = self.0.house.rooms.values();
        let relays = rooms.clone().flat_map(|room| room.equipment.stage_relays());
        (rooms
            .map(|room| room.name.as_str())
            .chain(relays.map(Id::as_str)))
        .map(|name| name.chars().count())
        .fold("Relay".len(), usize::max)
    }
}
