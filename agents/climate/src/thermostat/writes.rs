//! When a thermostat is written to. Each write costs battery, and most move a motor.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Direction, Id, Temperature, ThermostatSetting};

use super::{
    RoomTargets, Steered, Write,
    aim::{Aim, Steering},
    status::{ANSWERS_WITHIN, MOVES_WITHIN},
};
use crate::TokenBucket;

const MINUTE: Duration = Duration::from_secs(60);
/// 85 a day, which leaves 15 of the 100 for the writes that cannot wait.
pub(super) const WRITES: TokenBucket = TokenBucket::new(10, Duration::from_secs(86_400 / 75));
/// The writes that cannot wait may put off the others for this long at most.
const LONGEST_WAIT: Duration = Duration::from_mins(30);
const BETWEEN_ADJUSTMENTS: Duration = Duration::from_mins(10);
/// The minutes after each write that has no answer. The last repeats.
const RETRIES: [u32; 4] = [2, 5, 15, 30];
/// Zigbee2MQTT takes a day to call a battery device offline, so silence is tested sooner.
const SILENCE: Duration = Duration::from_hours(2);
/// Most valves report at least hourly.
const SILENCE_IN_A_CALL: Duration = Duration::from_mins(65);
/// A valve that stays shut gets a kelvin more after each of these.
const PUSH_EVERY: Duration = Duration::from_mins(10);
const MOST_PUSHES: u8 = 3;

/// A setting to send to a thermostat. It calls for heat or cold only with the guard's approval.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ThermostatCommand {
    pub id: Id,
    pub setting: ThermostatSetting,
    /// What the device is known to have, and need not be sent again.
    pub known: Option<ThermostatSetting>,
}

impl Steered {
    /// Gives the write that is due, if one is.
    pub fn step(&mut self, id: &Id, now: Time) -> Option<ThermostatCommand> {
        self.review_position(now);
        let (aim, due) = (self.aim()?, self.due_at(now).is_some_and(|at| at <= now));
        let is_turning = self.knob.turns_until.is_some_and(|until| now < until);
        if let Some(room) = self.room.as_mut().filter(|_| !is_turning) {
            room.is_urgent = false;
        }
        due.then(|| self.write(id, aim, now))
    }

    /// The last write, which leaves the device to regulate by itself.
    pub fn release(
        &self,
        id: &Id,
        lasting: RoomTargets,
        frost: Option<Temperature>,
    ) -> ThermostatCommand {
        ThermostatCommand {
            id: id.clone(),
            setting: (self.steering()).setting(Aim::Standby(self.released(lasting, frost))),
            known: None,
        }
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let unanswered = self.last.and_then(|it| it.unanswered_since);
        let push = PUSH_EVERY * u32::from(self.pushes + 1);
        let timers = [
            self.due_at(now),
            self.knob.deadline(),
            unanswered.map(|at| at + ANSWERS_WITHIN),
            self.asked_at.map(|at| at + ANSWERS_WITHIN),
            self.contrary_since.map(|at| at + MOVES_WITHIN),
            self.contrary_since.map(|at| at + push),
        ];
        timers.into_iter().flatten().filter(|&at| at > now).min()
    }

    fn aim(&self) -> Option<Aim> {
        let standby = Aim::Standby(self.standby(self.room?)?);
        let call = |it| Some(Aim::Call(it, self.approved[it]?));
        let call = Direction::BOTH.into_iter().find_map(call);
        let aim = call.filter(|_| !standby.is_release()).unwrap_or(standby);
        Some(self.last.map_or(aim, |last| aim.settled(last.aim)))
    }

    fn due_at(&self, now: Time) -> Option<Time> {
        let aim = self.aim().filter(|_| self.is_reachable())?;
        let Some(last) = self.last else {
            return Some(now);
        };
        if self.lacks_rest_of(last) {
            return Some(now);
        }
        let steering = self.steering();
        let is_other = aim.is_other_than(last.aim);
        if is_other && !(aim.may_wait() && last.aim.may_wait()) {
            return Some(now);
        }
        let has_new_level = matches!(aim, Aim::Call(..)) && aim != last.aim;
        let is_outdated = (has_new_level && self.differs(steering.setting(aim), last.setting))
            || steering.has_drifted(aim, last.setting);
        let turned_until = self.knob.turns_until.filter(|&until| until > last.at);
        let is_urgent = self.room.is_some_and(|it| it.is_urgent) && (is_other || is_outdated);
        if is_urgent || turned_until.is_some() {
            return turned_until.or(Some(now));
        }
        let has_first_reading = self.was_blind && self.report.temperature.is_some();
        let wanted_at = [
            is_other.then_some(now),
            // The first report shows how far off the first setpoint was.
            is_outdated.then(|| last.at + BETWEEN_ADJUSTMENTS * u32::from(!has_first_reading)),
            self.repeat_at(last),
        ];
        let affordable_at = self.budget.ready_at().min(last.at + LONGEST_WAIT);
        Some(wanted_at.into_iter().flatten().min()?.max(affordable_at))
    }

    /// A silent valve has taken a bare setpoint, and will lose it to its own schedule.
    fn lacks_rest_of(&self, last: Write) -> bool {
        last.is_partial
            && self.heard_at >= Some(last.at)
            && self.report.is_manual == Some(false)
            && self.has_setpoint(last.setting)
    }

    fn repeat_at(&self, last: Write) -> Option<Time> {
        match last.unanswered_since {
            // It is back in reach.
            Some(since) if since > last.at && self.heard_at.is_none() => Some(since),
            Some(_) => Some(last.at + MINUTE * RETRIES[last.repeats.min(RETRIES.len() - 1)]),
            None if self.is_zigbee() => {
                let is_calling = matches!(last.aim, Aim::Call(..));
                let silence = if is_calling {
                    SILENCE_IN_A_CALL
                } else {
                    SILENCE
                };
                Some(self.heard_at?.max(last.at) + silence)
            }
            None if self.thermostat.can_answer() => None,
            // Nothing shows that the write arrived, but many units beep at each one.
            None if matches!(last.aim, Aim::Call(..)) => Some(last.at + 60 * MINUTE),
            None => (last.repeats == 0).then(|| last.at + BETWEEN_ADJUSTMENTS),
        }
    }

    fn differs(&self, one: ThermostatSetting, other: ThermostatSetting) -> bool {
        one.setpoint != other.setpoint
            || (one.opening != other.opening && self.steering().takes_opening())
    }

    fn write(&mut self, id: &Id, aim: Aim, now: Time) -> ThermostatCommand {
        let same_aim = self.last.filter(|it| !aim.is_other_than(it.aim));
        // A valve that is stuck open at rest is no less stuck when a window opens.
        if self.last.is_none_or(|it| it.aim.is_call() != aim.is_call()) {
            (self.contrary_since, self.pushes) = (None, 0);
        }
        let mut setting = self.steering().setting(aim);
        // A shut valve's opening is left as it is, which spares a move.
        if let Some(last) = self
            .last
            .filter(|_| aim.may_wait() && !matches!(aim, Aim::Call(..)))
        {
            setting.opening = last.setting.opening;
        }
        let unanswered_since = self.last.and_then(|it| it.unanswered_since);
        let is_answered = |_: &Write| unanswered_since.is_none() && self.thermostat.can_answer();
        let known = self.last.filter(is_answered).map(|it| it.setting);
        // A valve that stays silent is only asked for its setpoint, which is one message. Not
        // every answer shows an opening, so that is never assumed.
        let is_gone = |it: &Write| it.repeats >= RETRIES.len() && self.heard_at < Some(it.at);
        let assumed = same_aim
            .filter(|it| self.is_zigbee() && is_gone(it) && !self.steering().takes_opening())
            .map(|_| setting);
        // Nor are fields that each cost a message repeated on credit, unless one is known to be
        // wrong and the valve may be listening.
        let is_deaf = |it: Write| it.repeats >= RETRIES.len() && !self.has_setpoint(it.setting);
        let saves_messages = self.thermostat.messages(false) > 1
            && self.budget.ready_at() > now
            && (self.report.is_manual != Some(false) || same_aim.is_some_and(is_deaf));
        let assumed = assumed.or(saves_messages.then_some(setting));
        self.last = Some(Write {
            aim,
            setting,
            at: now,
            unanswered_since: (unanswered_since.or(Some(now)))
                .filter(|_| self.thermostat.can_answer()),
            repeats: same_aim
                .filter(|_| known.is_none())
                .map_or(0, |it| it.repeats + 1),
            is_partial: known.is_none() && assumed.is_some(),
        });
        self.was_blind = self.report.temperature.is_none() && self.thermostat.can_answer();
        self.asked_at.get_or_insert(now);
        // The answer may leave the opening out.
        self.report.opening = None;
        self.budget
            .spend(now, self.thermostat.messages(known.or(assumed).is_some()));
        self.knob.note_write(setting.setpoint, now);
        if !self.is_zigbee() {
            self.review_answer(now);
        }
        let id = id.clone();
        let known = known.or(assumed);
        ThermostatCommand { id, setting, known }
    }

    pub(super) fn steering(&self) -> Steering<'_> {
        Steering {
            thermostat: &self.thermostat,
            reading: (self.report.temperature).or(self.room.and_then(|it| it.air)),
            push: self.pushes.into(),
            room_is_short: self.room.is_some_and(|it| it.is_short),
        }
    }

    /// Times a valve that has its setting, and reports the opposite position.
    pub fn review_position(&mut self, now: Time) {
        let is_contrary = self.last.is_some_and(|last| {
            let should_be_open = matches!(last.aim, Aim::Call(..));
            !last.aim.is_release()
                && self.report.is_open == Some(!should_be_open)
                && (self.setpoint_calls() == Some(should_be_open)
                    || (should_be_open && self.is_past_range()))
                && self.answers(now)
        });
        self.contrary_since = is_contrary.then(|| self.contrary_since.unwrap_or(now));
        if let Some(since) = self
            .contrary_since
            .filter(|_| self.report.is_open == Some(false))
        {
            let is_due = now >= since + PUSH_EVERY * u32::from(self.pushes + 1);
            self.pushes = (self.pushes + u8::from(is_due)).min(MOST_PUSHES);
        }
    }
}
