//! Ending the holds and shifts that their rule may never take back.

use std::{collections::BTreeMap, time::Duration};

use bdi::Time;
use hearth_climate::{HoldCommand, HoldKind, HoldView, Instruction};
use hearth_config::Id;
use log::Level;

use crate::gateway::{Context, event_log::Subject};

const RULE: &str = "rule ";
/// Time for the broker to come back, for devices to report, and for a rule's own delays.
const TIME_TO_REPEAT: Duration = Duration::from_mins(30);

/// A rule as its holds name it.
pub(super) fn signature(rule: &Id) -> String {
    format!("{RULE}{rule}")
}

/// Ends the holds and shifts of rules that the house no longer has, and of those that were `edited`.
pub(super) fn end_orphans(cx: &mut Context, edited: &[Id]) {
    let house = cx.config.clone();
    let is_gone = |rule: &str| {
        !house.agents.contains_key(rule) || edited.iter().any(|it| it.as_str() == rule)
    };
    let is_orphan = |hold: &HoldView| hold.by.strip_prefix(RULE).is_some_and(is_gone);
    end(
        cx,
        Level::Info,
        "the rule was edited or removed",
        |_, hold| (hold.yields || hold.kind == HoldKind::Shift) && is_orphan(hold),
    );
}

fn end(cx: &mut Context, level: Level, cause: &str, is_over: impl Fn(&Id, &HoldView) -> bool) {
    let over = Vec::from_iter(
        (cx.climate()
            .all_holds()
            .filter(|(room, it)| is_over(room, it)))
        .map(|(room, it)| (room.clone(), it)),
    );
    for (room, hold) in over {
        cx.climate_mut().end_hold(&room, hold.id);
        let kind = if hold.kind == HoldKind::Shift {
            "shift"
        } else {
            "hold"
        };
        let text = format!("ended the {kind} of {}: {cause}", hold.by);
        cx.log(Subject::Room(room), level, text);
    }
}

/// A room, a sender, and whether it is that sender's shift or else its hold.
type Key = (Id, String, bool);

fn key(room: &Id, hold: &HoldView) -> Key {
    (room.clone(), hold.by.clone(), hold.kind == HoldKind::Shift)
}

/// The holds with no end whose rule has restarted or failed, and so may have lost the plan that
/// would take them back. Each ends at its time here, unless the rule repeats it.
#[derive(Debug, Default)]
pub(super) struct Doubts(BTreeMap<Key, Time>);

impl Doubts {
    pub fn raise(&mut self, cx: &Context, rule: &Id) {
        let by = signature(rule);
        for (room, hold) in cx.climate().all_holds() {
            if hold.yields && hold.by == by && hold.until.is_none() {
                self.0
                    .entry(key(room, &hold))
                    .or_insert(cx.now + TIME_TO_REPEAT);
            }
        }
    }

    /// The sender has said what it wants now.
    pub fn settle(&mut self, room: &Id, command: &Instruction) {
        if let Some(hold @ (HoldCommand::Own | HoldCommand::Shift(_))) = &command.hold {
            let is_shift = *hold != HoldCommand::Own;
            self.0.remove(&(room.clone(), command.by.clone(), is_shift));
        }
    }

    pub fn deadline(&self) -> Option<Time> {
        self.0.values().min().copied()
    }

    /// True if any was due.
    pub fn end_due(&mut self, cx: &mut Context) -> bool {
        let due = BTreeMap::from_iter(self.0.extract_if(.., |_, at| *at <= cx.now));
        if !due.is_empty() {
            let cause = "the rule has not repeated it since it restarted or failed";
            end(cx, Level::Warn, cause, |room, hold| {
                hold.yields && due.contains_key(&key(room, hold))
            });
        }
        !due.is_empty()
    }
}
