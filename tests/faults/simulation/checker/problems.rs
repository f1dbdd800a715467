//! The list of problems: a low battery is in it, and a house that has recovered has none.

use serde::Deserialize;

use super::{Checked, Checker};

/// These need no fault, and the house rule is written to fail.
const WITHOUT_A_FAULT: [&str; 3] = ["limit", "no_effect", "rule"];

#[derive(Debug, Deserialize)]
pub struct Problem {
    code: String,
    subject: String,
    text: String,
}

impl Checker {
    pub fn shows_problems(&mut self, list: &str) -> Checked {
        self.problems =
            serde_json::from_str(list).map_err(|it| format!("state: {it} in {list}"))?;
        Ok(())
    }

    pub(super) fn check_batteries(&self) -> Checked {
        let sensors = self.sensors.iter().zip(&self.plan.sensors);
        for (_, about) in sensors.filter(|it| it.0.battery_is_low && self.is_connected) {
            let is_about_it =
                |it: &Problem| it.subject.strip_prefix("sensors.") == Some(&about.name);
            if !(self.problems.iter()).any(|it| it.code == "battery_low" && is_about_it(it)) {
                return Err(format!(
                    "battery: that of {} is low, and no problem",
                    about.name
                ));
            }
        }
        Ok(())
    }

    pub(super) fn check_problems_have_ended(&self) -> Checked {
        match (self.problems.iter()).find(|it| !WITHOUT_A_FAULT.contains(&it.code.as_str())) {
            Some(it) => Err(format!(
                "recovery: `{}` has not ended: {}",
                it.code, it.text
            )),
            None => Ok(()),
        }
    }
}
