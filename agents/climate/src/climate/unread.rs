//! How long a room waits for its first reading before `fallback_duty` heats it.
//!
//! A sensor's `timeout` may be hours, and a room can freeze in that time.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Delta, Id, Room};

use super::Climate;
use crate::Sensed;

/// Any room may have cooled while Hearth was down.
const WAIT: Duration = Duration::from_secs(30 * 60);
/// Enough for the broker to connect, and for a device on mains to report.
const WAIT_WHEN_COLD: Duration = Duration::from_secs(5 * 60);
/// A room is cold from the first of these above `frost`, until it is past the second. The gap
/// keeps a steady room from writing to the disk.
const COLD_MARGINS: (Delta, Delta) = (Delta::millikelvin(2000), Delta::millikelvin(4000));

impl Climate {
    /// When the room stops waiting. `None` unless it is waiting for a first reading.
    pub(super) fn end_of_wait(&self, id: &Id, room: &Room) -> Option<Time> {
        if self.indoors(room) != Sensed::NeverRead {
            return None;
        }
        let thermometers = room
            .sensors
            .iter()
            .filter_map(|id| self.thermometers.get(id));
        let since = thermometers.filter_map(|it| it.unread_since()).min()?;
        Some(
            since
                + if self.cold_rooms.contains(id) {
                    WAIT_WHEN_COLD
                } else {
                    WAIT
                },
        )
    }

    /// Notes whether the room is cold, and tells whether that has changed.
    pub(super) fn note_cold(&mut self, place: usize) -> bool {
        let Some((id, room)) = self.house.rooms.get_index(place) else {
            return false;
        };
        let was_cold = self.cold_rooms.contains(id);
        let margin = if was_cold {
            COLD_MARGINS.1
        } else {
            COLD_MARGINS.0
        };
        let is_cold = room.fallback_duty > 0.0
            && match self.indoors(room) {
                Sensed::NeverRead => was_cold,
                Sensed::Known(indoors) => room.frost.is_some_and(|frost| indoors < frost + margin),
                Sensed::Lost => true,
            };
        match is_cold {
            true => self.cold_rooms.insert(id.clone()),
            false => self.cold_rooms.remove(id),
        }
    }
}
