//! The boilers as MQTT and the page show them. A gateway may report every second, so this paces it.

use std::{collections::BTreeMap, time::Duration};

use bdi::Time;
use hearth_climate::{BoilerView, Climate};
use hearth_config::{Delta, Id};

use super::TokenBucket;

/// For a new setpoint or flame, and for a flow that becomes known or unknown.
const CHANGES: TokenBucket = TokenBucket::new(4, Duration::from_secs(30));
const FLOW_STEP: Delta = Delta::millikelvin(1000);
const FLOW_EVERY: Duration = Duration::from_secs(60);

#[derive(Debug, Default)]
pub(super) struct BoilerViews(BTreeMap<Id, Shown>);

#[derive(Debug)]
struct Shown {
    view: BoilerView,
    since: Time,
    changes: TokenBucket,
    /// When a change that has been put off is shown.
    due: Option<Time>,
}

impl BoilerViews {
    pub fn get(&self, id: &Id) -> Option<&BoilerView> {
        Some(&self.0.get(id)?.view)
    }

    /// Takes over the changes that are due, and gives their boilers.
    pub fn refresh(&mut self, climate: &Climate, now: Time) -> Vec<Id> {
        let boilers = &climate.config().boilers;
        self.0.retain(|id, _| boilers.contains_key(id));
        let mut changed = Vec::new();
        for id in boilers.keys() {
            let Some(view) = climate.boiler_view(id) else {
                continue;
            };
            let shown = self.0.entry(id.clone()).or_insert_with(|| Shown {
                view: view.clone(),
                since: now,
                changes: CHANGES,
                due: None,
            });
            shown.due = shown.may_show_at(&view);
            if shown.due.take_if(|due| *due <= now).is_some() {
                shown.changes.spend(now, 1);
                (shown.view, shown.since) = (view, now);
                changed.push(id.clone());
            }
        }
        changed
    }

    pub fn deadline(&self) -> Option<Time> {
        self.0.values().filter_map(|it| it.due).min()
    }
}

impl Shown {
    /// `None` if `new` is not worth showing.
    fn may_show_at(&self, new: &BoilerView) -> Option<Time> {
        let outline = |it: &BoilerView| (it.setpoint, it.flame, it.flow.is_some());
        if outline(&self.view) != outline(new) {
            return Some(self.changes.ready_at());
        }
        let (old, new) = self.view.flow.zip(new.flow)?;
        ((new - old).max(old - new) >= FLOW_STEP).then(|| self.since + FLOW_EVERY)
    }
}
