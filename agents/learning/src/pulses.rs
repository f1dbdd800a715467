//! PWM by a delta-sigma rule. `debt` integrates the duty minus what ran: the relay goes on when the
//! debt reaches `+swing` and off at `-swing`, so no on-time is rounded away.

use hearth_config::Load;

use super::NEGLIGIBLE_DUTY;

const HOURS_IN_WEEK: f64 = 168.0;
/// Starts saved in quiet hours may be spent in busy ones, up to this many hours' worth. They come
/// out of the week's total, so only a cooler, which rests each night, gains by saving many.
const SAVINGS: f64 = 3.0;
const COOLER_SAVINGS: f64 = 8.0;

/// The logarithm of a cycle's length over the sustainable length, with an empty and a full budget.
/// It passes zero in between, so the budget settles there instead of running out.
const EMPTY_STRETCH: f64 = 0.1;
const FULL_STRETCH: f64 = -0.7;
/// Keeps the swing from vanishing at a duty near 0 or 1.
const LEAST_EVENNESS: f64 = 0.05;
/// In a quick room the swing pays for only this share of the shortest pulse, so that a wavering
/// duty does not lengthen that.
const SHORTEST_SHARE: f64 = 0.7;
/// Under hysteresis, a room overshoots for this share of its emitter's and its sensor's lags.
const OVERSHOOT_LAGS: f64 = 0.7;
/// A pulse that jolts the room by more than twice its tolerance does more harm than good, until the
/// room is short by this share of the jolt.
const JOLT_SHARE: f64 = 0.25;

/// A token bucket of relay starts, so that no week averages more than the relay's `load` allows.
#[derive(Debug, Clone, PartialEq)]
pub struct StartBudget {
    per_hour: f64,
    most: f64,
    left: f64,
}

impl StartBudget {
    pub fn of(load: Load) -> Self {
        let per_hour = match load {
            Load::Underfloor => 1.0,
            Load::Compressor => 3.0,
            Load::Radiator | Load::Furnace => 4.0,
            Load::Electric | Load::Boiler | Load::Accessory => 6.0,
        };
        let hours = if load == Load::Compressor {
            COOLER_SAVINGS
        } else {
            SAVINGS
        };
        Self {
            per_hour,
            most: hours * per_hour,
            left: 0.0,
        }
    }

    /// Takes over the balance of the budget from before a reload.
    pub fn after(mut self, old: &Self) -> Self {
        self.left = old.left;
        self
    }

    pub fn wait(&mut self, hours: f64) {
        self.left = (self.left + hours * self.income()).min(self.most);
    }

    pub fn spend(&mut self) {
        // Starts that other plans caused are charged too, down to an hour's worth of overdraft.
        self.left = (self.left - 1.0).max(-self.per_hour);
    }

    /// Zero if the relay may start now.
    pub fn hours_to_wait(&self) -> f64 {
        (-self.left / self.income()).max(0.0)
    }

    /// The refill rate, set so that a full budget and one start more still fit in a week's total.
    fn income(&self) -> f64 {
        self.per_hour - (self.most + 1.0) / HOURS_IN_WEEK
    }

    /// The length of a cycle at half duty, which is shorter the fuller the budget is.
    fn period(&self) -> f64 {
        let fullness = self.left / self.most;
        (EMPTY_STRETCH + (FULL_STRETCH - EMPTY_STRETCH) * fullness).exp() / self.income()
    }
}

#[derive(Debug, Clone)]
pub struct Pulses {
    pub budget: StartBudget,
    /// The relay's minimum times, on and off.
    pub shortest: (f64, f64),
    pub duty: f64,
    /// Hours of running that the duty has asked for and not had.
    pub debt: f64,
    /// The swing that hysteresis would give this room. Longer pulses would hold it worse, so the
    /// budget gives way to this.
    widest: f64,
    /// How far short the room must be for a pulse to begin, in K.
    least_shortfall: Option<f64>,
    is_early: bool,
    hours_on: f64,
}

/// How a room answers its equipment: in K/h at full power, and after how many hours.
#[derive(Debug, Clone, Copy)]
pub struct Reaction {
    pub power: f64,
    pub emitter_lag: f64,
    pub sensor_lag: f64,
}

impl Pulses {
    pub fn new(budget: StartBudget, shortest: (f64, f64)) -> Self {
        Self {
            budget,
            shortest,
            duty: 0.0,
            debt: 0.0,
            widest: f64::INFINITY,
            least_shortfall: None,
            is_early: false,
            hours_on: 0.0,
        }
    }

    /// Suits the pulses to a room that is quick beside its relay's start budget and minimum times.
    pub fn fit(&mut self, room: Reaction, tolerance: f64) {
        let overshoot = OVERSHOOT_LAGS * (room.emitter_lag + room.sensor_lag);
        self.widest = (tolerance / room.power + overshoot) / 2.0;
        let jolt = room.power * (self.shortest.0 - room.emitter_lag);
        self.least_shortfall =
            (jolt > 2.0 * tolerance && self.duty < 0.5).then(|| (JOLT_SHARE * jolt).min(tolerance));
    }

    /// `shortfall` is the air's, with its ripple, if that is known.
    pub fn advance(&mut self, hours: f64, drive: f64, shortfall: Option<f64>) {
        self.is_early = (shortfall.zip(self.least_shortfall)).is_some_and(|(it, least)| it < least);
        let most = 2.0 * self.swing(0.5).max(self.swing(self.duty));
        self.debt = (self.debt + hours * (self.duty - drive)).clamp(-most, most);
        if self.is_early {
            self.debt = self.debt.min(self.swing(self.duty));
        }
        self.hours_on = if drive > 0.0 {
            self.hours_on + hours
        } else {
            0.0
        };
        self.budget.wait(hours);
    }

    /// Hours until the relay should switch, at the present duty. Zero is now, and infinity never.
    pub fn hours_to_switch(&self, is_on: bool) -> f64 {
        let swing = self.swing(self.duty);
        let (to_go, rate) = if is_on {
            (self.debt + swing, 1.0 - self.duty)
        } else {
            (swing - self.debt, self.duty)
        };
        let hours = if rate > 0.0 {
            (to_go / rate).max(0.0)
        } else {
            f64::INFINITY
        };
        hours.max(match is_on {
            true if self.hours_on > 0.0 && self.is_quick() => self.shortest.0 - self.hours_on,
            false if self.is_early => 1.0 / 60.0,
            false if !self.is_quick() => self.budget.hours_to_wait(),
            _ => 0.0,
        })
    }

    /// Whether a pulse now would be early, but by no more than three quarters of the pause.
    pub fn may_join(&self) -> bool {
        self.duty > NEGLIGIBLE_DUTY
            && self.debt > -self.swing(self.duty) / 2.0
            && self.budget.hours_to_wait() == 0.0
    }

    fn is_quick(&self) -> bool {
        self.widest < self.affordable(self.duty)
    }

    /// The debt at which to switch.
    fn swing(&self, duty: f64) -> f64 {
        let (on, off) = self.shortest;
        let share = if self.is_quick() { SHORTEST_SHARE } else { 1.0 };
        let least = (share * on * (1.0 - duty)).max(off * duty) / 2.0;
        self.affordable(duty).min(self.widest).max(least)
    }

    /// The swing that the budget pays for. For a given number of starts, a cube root minimises the
    /// ripple.
    fn affordable(&self, duty: f64) -> f64 {
        let evenness = (4.0 * duty * (1.0 - duty)).max(LEAST_EVENNESS);
        // At half duty the debt crosses two swings in half a cycle, at half speed.
        self.budget.period() / 8.0 * evenness.cbrt()
    }
}
