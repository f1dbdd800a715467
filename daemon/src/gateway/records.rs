//! What is saved apart from the state file, because it is large and control does not need it.

use bdi::Time;

use super::Gateway;
use super::{metrics::RecentSwitchings, usage::UsageDays};

#[derive(Debug, Default)]
pub(crate) struct Records {
    pub usage: Option<UsageDays>,
    pub switchings: Option<RecentSwitchings>,
}

impl Gateway {
    pub(crate) fn recall_records(&mut self, records: Records) {
        self.usage.recall_days(records.usage.unwrap_or_default());
        (self.metrics).recall(records.switchings.unwrap_or_default(), &self.cx.config);
    }

    /// Those that are due to be written.
    pub(crate) fn take_records(&mut self, now: Time) -> Records {
        let is_stopped = self.saves.is_stopped();
        Records {
            usage: self.usage.take_days(is_stopped),
            switchings: self.metrics.take_unsaved(now, is_stopped),
        }
    }
}
