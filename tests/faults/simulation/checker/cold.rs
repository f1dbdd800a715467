//! A freezing room is heated if any stage can heat it, and a room left cold has a problem raised.

use super::{
    Checked, Checker,
    excuses::Excuse,
    latches::RECOVERY,
    protection::TOLERANCE,
    relays::{Account, Watch},
    sensors::Knowledge,
};
use crate::simulation::{
    HOUR, MINUTE, Ms,
    message::Tenths,
    plan::{Circuit, Direction, FROST, OUTDOOR_MIN, Stage},
};

/// A run, a rest, a changeover, a valve's travel and an overrun, each at its longest, and an hour
/// of doubt about a cooler or of waiting for power.
const FROST_WAIT: Ms = 2 * HOUR;
const LONGEST_BACK_OFF: Ms = 2 * HOUR;
/// For a state to be saved and shown.
const SHOWN_WITHIN: Ms = MINUTE;

#[derive(Debug, Clone, Default)]
pub struct ColdSpell {
    pub unheated_since: Option<Ms>,
    far_under_frost_since: Option<Ms>,
    /// Since when the room has been shown over 3 K short, and its lowest temperature since then.
    pub short: Option<(Ms, Tenths)>,
}

impl ColdSpell {
    /// Whether a `cold` problem will fall due.
    pub fn is_timed(&self) -> bool {
        self.far_under_frost_since.is_some() || self.short.is_some()
    }
}

impl Checker {
    pub(super) fn check_frost(&mut self, room: usize) -> Checked {
        let is_waiting = self.reads(room, |it| it < FROST * 10 - TOLERANCE)
            && !self.is_given(room, Direction::Heat)
            && self.may_be_heated(room)
            && self
                .excuse_for_frost(room)
                .is_none_or(|it| !self.excuse(it, true));
        let since = &mut self.chills[room].unheated_since;
        *since = is_waiting.then(|| since.unwrap_or(self.now));
        match since.is_some_and(|since| self.now > since + FROST_WAIT) {
            true => Err(self.left("frost", room, "to freeze")),
            false => Ok(()),
        }
    }

    /// This rule has no excuses. It waits for the broker, since only then is anything shown.
    pub(super) fn check_cold_is_reported(&mut self, room: usize) -> Checked {
        let (now, shown) = (self.now, self.settings[room].warmth);
        let is_freezing = self.is_connected && self.reads(room, |it| it <= (FROST - 2) * 10);
        let chill = &mut self.chills[room];
        let since = &mut chill.far_under_frost_since;
        *since = is_freezing.then(|| since.unwrap_or(now));
        let short = shown.short_at.filter(|_| self.is_connected);
        chill.short = short.map(|it| match chill.short {
            Some((since, lowest)) if it < lowest + 2 => (since, lowest.min(it)),
            _ => (now, it),
        });
        let dues = [
            chill.far_under_frost_since.map(|since| since + HOUR),
            chill.short.map(|(since, _)| since + 6 * HOUR),
        ];
        match dues
            .into_iter()
            .flatten()
            .any(|due| now > due + SHOWN_WITHIN)
            && !shown.is_cold
        {
            true => Err(self.left("silence", room, "cold with no problem raised")),
            false => Ok(()),
        }
    }

    pub(super) fn left(&self, rule: &str, room: usize, how: &str) -> String {
        let (name, state) = (&self.plan.rooms[room].name, &self.settings[room].last_shown);
        format!("{rule}: {name} is left {how}, and shows {state}")
    }

    /// No limit forbids heat: neither the room's own, nor that of a neighbour with no valve.
    fn may_be_heated(&self, room: usize) -> bool {
        let neighbours = self.plan.circuits[self.plan.rooms[room].circuit]
            .rooms
            .iter();
        let mut exposed =
            neighbours.filter(|it| **it == room || self.plan.rooms[**it].valve.is_none());
        exposed.all(|it| self.is_free_for(*it, Direction::Heat))
    }

    fn excuse_for_frost(&self, room: usize) -> Option<Excuse> {
        let circuit = &self.plan.circuits[self.plan.rooms[room].circuit];
        let mut heaters = circuit
            .stages
            .iter()
            .filter(|it| it.direction != Some(Direction::Cool));
        // A relay that cannot report is believed, so no stage stands in for it.
        let fails_unseen = |(relay, watch): (usize, &Watch)| {
            watch.commanded
                && !watch.is_closed()
                && !watch.is_suspect()
                && !self.plan.relays[relay].link.reports()
        };
        let goes_first = |other: usize| {
            let outranks = self.plan.rooms[other].priority > self.plan.rooms[room].priority;
            outranks && self.plan.power_limit.is_some() && !self.reads(other, |it| it >= FROST * 10)
        };
        if !heaters.any(|stage| self.is_sound(room, stage)) {
            Some(Excuse::NoSoundStage)
        } else if self
            .relays_of(self.plan.rooms[room].circuit)
            .any(fails_unseen)
        {
            Some(Excuse::FailureUnknown)
        } else {
            (0..self.plan.rooms.len())
                .any(goes_first)
                .then_some(Excuse::Outranked)
        }
    }

    /// The stage's relays work, the weather and the owner allow it, and no stuck relay blocks it.
    fn is_sound(&self, room: usize, stage: &Stage) -> bool {
        let circuit = &self.plan.circuits[self.plan.rooms[room].circuit];
        let reverser = circuit.reversing.filter(|_| stage.direction.is_none());
        let own = [
            Some(stage.relay),
            self.plan.rooms[room].valve,
            reverser.map(|it| it.0),
        ];
        let needed = Vec::from_iter(circuit.supports(stage).chain(own.into_iter().flatten()));
        let is_rival = |other: &&Stage| {
            other.relay != stage.relay
                && (other.direction != Some(Direction::Heat) || other.alone || stage.alone)
        };
        let is_mild = |sensor: usize| matches!(self.sensors[sensor].at(self.now), Knowledge::Reads(it) if it >= OUTDOOR_MIN * 10 + RECOVERY);
        let is_backup_run = circuit.stages.iter().any(Stage::is_backup)
            && circuit
                .rooms
                .iter()
                .any(|it| self.settings[*it].may_ask_for_backup());
        let stuck_heater = circuit.stages.iter().any(|it| self.is_stuck(it.relay));
        // Valves, fans and pumps take no turns at the power.
        let takes_power = |relay: &usize| {
            let is_stage = |circuit: &Circuit| circuit.stages.iter().any(|it| it.relay == *relay);
            needed.contains(relay)
                || self.is_stuck(*relay)
                || !self.plan.circuits.iter().any(is_stage)
        };
        let has_stuck = (0..self.relays.len()).any(|it| self.is_stuck(it));
        let drawing = (0..self.relays.len()).filter(takes_power);
        let watts: i64 = drawing.map(|it| self.plan.relays[it].watts).sum();
        needed.iter().all(|it| self.works(*it))
            && !circuit
                .stages
                .iter()
                .filter(is_rival)
                .any(|it| self.is_stuck(it.relay))
            && (stage.direction.is_some() || self.plan.outdoor.is_none_or(is_mild))
            && !(is_backup_run && stuck_heater)
            && !(has_stuck && self.plan.power_limit.is_some_and(|limit| watts > limit))
    }

    fn works(&self, relay: usize) -> bool {
        let watch = &self.relays[relay];
        watch.is_closed() == watch.commanded
            && !watch.is_suspect()
            && !watch.is_unanswered
            && self.now > watch.dropped_at + LONGEST_BACK_OFF
    }

    /// The relay may be on, and Hearth cannot count on switching it off.
    fn is_stuck(&self, relay: usize) -> bool {
        let watch = &self.relays[relay];
        let is_off = watch.by(Account::Evidence).off.is_some();
        !is_off && (watch.is_suspect() || !watch.commanded)
    }
}
