//! Saving open windows across a restart, since a battery contact reports only when it moves.

use std::{collections::BTreeMap, time::Duration};

use hearth_config::{Contact, Id};
use jiff::Timestamp;

use super::{Climate, ContactNews, Outcome, Timer};

/// The window may have been closed while Hearth was down, so a restored state expires.
const REMEMBERED_FOR: Duration = Duration::from_secs(60 * 60);
/// A door that someone walks through is not worth two writes to the disk.
const STORED_AFTER: Duration = Duration::from_secs(30);

impl Climate {
    pub(super) fn recall_windows(&mut self, stored: BTreeMap<Id, Option<Timestamp>>) {
        let latest = self.now + REMEMBERED_FOR;
        for (id, until) in stored {
            let end = until.map_or(latest, |until| self.clock.when(until, self.now).min(latest));
            if end > self.now && self.is_on_network(&id) {
                self.contacts.insert(id.clone(), ContactNews::Open);
                self.open_windows
                    .insert(id.clone(), Some(self.clock.wall(end)));
                self.timers.set(Timer::Contact(id), Some(end));
            }
        }
    }

    /// Updates the saved windows after a contact's report. `before` is its previous report.
    pub(super) fn note_contact(&mut self, id: &Id, before: Option<ContactNews>) {
        let timer = Timer::Contact(id.clone());
        let is_news = if self.contacts.get(id) != Some(&ContactNews::Open) {
            self.timers.set(timer, None);
            self.open_windows.remove(id).is_some()
        } else if let Some(until) = self.open_windows.get_mut(id) {
            self.timers.set(timer, None);
            until.take().is_some()
        } else {
            if before != Some(ContactNews::Open) && self.is_on_network(id) {
                self.timers.set(timer, Some(self.now + STORED_AFTER));
            }
            false
        };
        self.save_if(is_news);
    }

    /// On a timer: expires a restored window that has not reported, or saves a window left open.
    pub(super) fn review_window(&mut self, id: &Id) {
        if self.open_windows.remove(id).is_some() {
            self.contacts.remove(id);
            self.unsettle_dependents(id);
        } else if self.contacts.get(id) == Some(&ContactNews::Open) {
            self.open_windows.insert(id.clone(), None);
        }
        self.outcomes.push_back(Outcome::Remember);
    }

    fn is_on_network(&self, id: &Id) -> bool {
        matches!(self.house.contacts.get(id), Some(Contact::Network(_)))
    }
}
