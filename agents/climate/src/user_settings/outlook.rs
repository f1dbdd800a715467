//! What a room shows of its holds, and what comes next.

use hearth_config::{Mode, Temperature};
use jiff::Timestamp;

use super::{HoldKind, HoldSettings, Programme, Setpoint, UserSettings, hold::Hold};
use crate::schedule::steps_after;

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct HoldView {
    /// Never used twice. A command for several rooms gives them all the same.
    pub id: u64,
    pub kind: HoldKind,
    pub by: String,
    /// Only in a holiday that has yet to begin.
    pub from: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub sets: HoldSettings,
    /// A rule's own, which that rule takes back.
    pub yields: bool,
}

impl HoldView {
    pub(super) fn of(hold: &Hold, now: Timestamp) -> Self {
        Self {
            id: hold.origin.id,
            kind: hold.present_kind(),
            by: hold.origin.by.clone(),
            from: hold.from.filter(|&from| from > now),
            until: hold.until(),
            sets: hold.sets.clone(),
            yields: hold.yields,
        }
    }
}

/// A room's holds and its next change.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outlook {
    /// Those that apply, from the top down.
    pub holds: Vec<HoldView>,
    /// The holidays that have yet to begin, the soonest first.
    pub planned: Vec<HoldView>,
    /// When the mode or a target next changes, and to what.
    pub next: Option<(Timestamp, Setpoint)>,
    /// What would be in force in each of the room's modes, before any shift.
    pub by_mode: Vec<Setpoint>,
}

impl UserSettings {
    pub fn outlook(&self, programme: Programme<'_>, now: Timestamp) -> Outlook {
        let view = |hold| HoldView::of(hold, now);
        let manual = self.manual.origin.as_ref().map(|origin| HoldView {
            id: origin.id,
            kind: HoldKind::Target,
            by: origin.by.clone(),
            from: None,
            until: self.manual.next_end(now),
            yields: false,
            sets: HoldSettings {
                targets: self.manual.at(now),
                ..HoldSettings::default()
            },
        });
        let layers = self.holds.layers(now).into_iter().rev();
        let planned = self.holds.0.iter().filter(|it| it.from > Some(now));
        let mut planned = Vec::from_iter(planned.map(view));
        planned.sort_by_key(|it| it.from);
        let modes = Mode::ALL
            .into_iter()
            .filter(|it| programme.room.allows(*it));
        Outlook {
            holds: layers.map(view).chain(manual).collect(),
            planned,
            next: self.next_difference(programme, now),
            by_mode: Vec::from_iter(modes.map(|it| self.unshifted(programme, now, Some(it)))),
        }
    }

    /// A schedule repeats, so a week of steps is enough to search between two changes of the holds.
    fn next_difference(
        &self,
        programme: Programme<'_>,
        now: Timestamp,
    ) -> Option<(Timestamp, Setpoint)> {
        let (present, mut after) = (shown(&self.setpoint(programme, now)), now);
        loop {
            let change = self.next_change_of_holds(after);
            let steps = programme.schedule.into_iter();
            let steps = steps.flat_map(|it| steps_after(it, programme.zone, after));
            let steps = (steps.map(|(at, _)| at)).take_while(|&at| change.is_none_or(|it| at < it));
            let mut setpoints = (steps.chain(change)).map(|at| (at, self.setpoint(programme, at)));
            if let Some(next) = setpoints.find(|(_, it)| shown(it) != present) {
                return Some(next);
            }
            after = change?;
        }
    }
}

fn shown(setpoint: &Setpoint) -> (Mode, Temperature, Temperature) {
    match setpoint.mode {
        Mode::HeatCool => (Mode::HeatCool, setpoint.low, setpoint.high),
        mode => (mode, setpoint.target, setpoint.target),
    }
}
