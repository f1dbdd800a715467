//! PWM by a delta-sigma rule. `debt` integrates the duty minus what ran: the relay goes on when the
//! debt reaches `+swing` and off at `-swing`, so no on-time is rounded away.

use hearth_config::Load;

use super::NEGLIGIBLE_DUTY;

const HOURS_IN_WEEK: f64 = 168.0;
/// Starts saved in quiet hours may be spent in busy ones, up to this many hours' worth.
const SAVINGS: f64 = 3.0;

/// The logarithm of a cycle's length over the sustainable length, with an empty and a full budget.
/// It passes zero in between, so the budget settles there instead of running out.
const STRETCH: (f64, f64) = (0.1, -0.7);
/// Keeps the swing from vanishing at a duty near 0 or 1.
const LEAST_EVENNESS: f64 = 0.05;

/// A token bucket of relay starts, so that no week averages more than the relay's `load` allows.
#[derive(Debug, Clone, PartialEq)]
pub struct StartBudget {
    per_hour: f64,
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
        Self {
            per_hour,
            left: 0.0,
        }
    }

    /// Takes over the balance of the budget from before a reload.
    pub fn after(mut self, old: &Self) -> Self {
        self.left = old.left;
        self
    }

    pub fn wait(&mut self, hours: f64) {
        self.left = (self.left + hours * self.income()).min(SAVINGS * self.per_hour);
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
        (self.per_hour * (HOURS_IN_WEEK - SAVINGS) - 1.0) / HOURS_IN_WEEK
    }

    /// The length of a cycle at half duty, which is shorter the fuller the budget is.
    fn period(&self) -> f64 {
        let fullness = self.left / (SAVINGS * self.per_hour);
        (STRETCH.0 + (STRETCH.1 - STRETCH.0) * fullness).exp() / self.income()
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
}

impl Pulses {
    pub fn advance(&mut self, hours: f64, drive: f64) {
        let most = 2.0 * self.swing(0.5).max(self.swing(self.duty));
        self.debt = (self.debt + hours * (self.duty - drive)).clamp(-most, most);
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
        if is_on {
            hours
        } else {
            hours.max(self.budget.hours_to_wait())
        }
    }

    /// Whether a pulse now would be early, but by no more than three quarters of the pause.
    pub fn may_join(&self) -> bool {
        self.duty > NEGLIGIBLE_DUTY
            && self.debt > -self.swing(self.duty) / 2.0
            && self.budget.hours_to_wait() == 0.0
    }

    /// The debt at which to switch. For a given number of starts, a cube root minimises the ripple.
    fn swing(&self, duty: f64) -> f64 {
        let evenness = (4.0 * duty * (1.0 - duty)).max(LEAST_EVENNESS);
        let (on, off) = self.shortest;
        let least = (on * (1.0 - duty)).max(off * duty) / 2.0;
        // At half duty the debt crosses two swings in half a cycle, at half speed.
        (self.budget.period() / 8.0 * evenness.cbrt()).max(least)
    }
}
