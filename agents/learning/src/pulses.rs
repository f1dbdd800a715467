//! Turning a duty into pulses. On-time that is owed is carried forward, never rounded away: the
//! relay goes on when the debt is as large as the swing, and off when as much is paid in advance.

use hearth_config::Load;

use super::NEGLIGIBLE_DUTY;

const HOURS_IN_WEEK: f64 = 168.0;
/// Starts saved in quiet hours may be spent in busy ones, up to this many hours' worth.
const SAVINGS: f64 = 3.0;

/// The logarithm of a cycle's length over the affordable one, with no savings and with all. It
/// passes zero in between, so the savings settle there instead of running out.
const STRETCH: (f64, f64) = (0.1, -0.7);
/// Keeps the swing from vanishing at a duty near 0 or 1.
const LEAST_EVENNESS: f64 = 0.05;

/// The starts that a relay may still make, so that no week averages more than its `load` allows.
#[derive(Debug, Clone, PartialEq)]
pub struct Allowance {
    per_hour: f64,
    left: f64,
}

impl Allowance {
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

    /// What was saved or overspent before a reload still counts.
    pub fn after(mut self, old: &Self) -> Self {
        self.left = old.left;
        self
    }

    pub fn wait(&mut self, hours: f64) {
        self.left = (self.left + hours * self.income()).min(SAVINGS * self.per_hour);
    }

    pub fn spend(&mut self) {
        // Starts that were not ours to choose are paid back too, within reason.
        self.left = (self.left - 1.0).max(-self.per_hour);
    }

    /// Zero if it may start now.
    pub fn hours_to_wait(&self) -> f64 {
        (-self.left / self.income()).max(0.0)
    }

    /// Leaves room in each week for all the savings and one start more.
    fn income(&self) -> f64 {
        (self.per_hour * (HOURS_IN_WEEK - SAVINGS) - 1.0) / HOURS_IN_WEEK
    }

    /// The length of a cycle at half duty: shorter the more is saved.
    fn period(&self) -> f64 {
        let fullness = self.left / (SAVINGS * self.per_hour);
        (STRETCH.0 + (STRETCH.1 - STRETCH.0) * fullness).exp() / self.income()
    }
}

#[derive(Debug, Clone)]
pub struct Pulses {
    pub allowance: Allowance,
    /// The relay's minimum times, on and off.
    pub shortest: (f64, f64),
    pub duty: f64,
    /// Hours of running that the duty has asked for and not had.
    pub debt: f64,
}

impl Pulses {
    pub fn pass(&mut self, hours: f64, drive: f64) {
        let most = 2.0 * self.swing(0.5).max(self.swing(self.duty));
        self.debt = (self.debt + hours * (self.duty - drive)).clamp(-most, most);
        self.allowance.wait(hours);
    }

    /// Hours until it should switch, at the present duty. Zero is now, and infinity never.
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
            hours.max(self.allowance.hours_to_wait())
        }
    }

    /// Whether a pulse now would be early, but by no more than three quarters of the pause.
    pub fn may_join(&self) -> bool {
        self.duty > NEGLIGIBLE_DUTY
            && self.debt > -self.swing(self.duty) / 2.0
            && self.allowance.hours_to_wait() == 0.0
    }

    /// For a given number of starts, the ripple is least when the swing follows the cube root.
    fn swing(&self, duty: f64) -> f64 {
        let evenness = (4.0 * duty * (1.0 - duty)).max(LEAST_EVENNESS);
        let (on, off) = self.shortest;
        let least = (on * (1.0 - duty)).max(off * duty) / 2.0;
        // At half duty the debt crosses two swings in half a cycle, at half speed.
        (self.allowance.period() / 8.0 * evenness.cbrt()).max(least)
    }
}
