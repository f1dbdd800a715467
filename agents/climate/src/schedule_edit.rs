//! A schedule that a user has edited, as it is saved.

use hearth_config::{Aim, Id, Schedule, Step, StepSetting, Temperature};
use jiff::civil::{Time, Weekday};
use serde::{Deserialize, Serialize};

/// It wins until the house file's schedule is no longer `file`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ScheduleEdit {
    pub steps: SavedSchedule,
    pub file: SavedSchedule,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SavedSchedule(Vec<SavedStep>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct SavedStep {
    at: Time,
    /// A bit for each day, with Monday's the lowest.
    days: u8,
    sets: SavedSetting,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
enum SavedSetting {
    One(Temperature),
    Both(Temperature, Temperature),
    Preset(Id),
}

fn bit(day: Weekday) -> u8 {
    1 << day.to_monday_zero_offset()
}

/// Steps that differ only in their days are joined, so two ways of writing a week come out equal.
impl From<&Schedule> for SavedSchedule {
    fn from(schedule: &Schedule) -> Self {
        let mut steps: Vec<SavedStep> = Vec::new();
        for step in &schedule.steps {
            let sets = match step.sets.clone() {
                StepSetting::Target(Aim::One(target)) => SavedSetting::One(target),
                StepSetting::Target(Aim::Both { heat, cool }) => SavedSetting::Both(heat, cool),
                StepSetting::Preset(name) => SavedSetting::Preset(name),
            };
            let (at, days) = (
                step.at,
                step.days.iter().fold(0, |days, it| days | bit(*it)),
            );
            match steps.iter_mut().find(|it| it.at == at && it.sets == sets) {
                Some(same) => same.days |= days,
                None => steps.push(SavedStep { at, days, sets }),
            }
        }
        steps.sort_by_key(|it| (it.at, it.days));
        Self(steps)
    }
}

impl From<&SavedSchedule> for Schedule {
    fn from(saved: &SavedSchedule) -> Self {
        let step = |step: &SavedStep| Step {
            days: (Weekday::Monday.cycle_forward().take(7))
                .filter(|day| step.days & bit(*day) != 0)
                .collect(),
            at: step.at,
            sets: match step.sets.clone() {
                SavedSetting::One(target) => StepSetting::Target(Aim::One(target)),
                SavedSetting::Both(heat, cool) => StepSetting::Target(Aim::Both { heat, cool }),
                SavedSetting::Preset(name) => StepSetting::Preset(name),
            },
        };
        let steps = saved.0.iter().map(step).collect();
        Self { steps }
    }
}
