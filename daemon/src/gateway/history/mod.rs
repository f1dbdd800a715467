//! What each room has been through in the last week. Nothing is kept until a shell hands over what
//! it had, in [`Event::History`](super::Event::History).

mod archive;
mod chart;
mod track;

use std::{collections::BTreeMap, time::Duration};

use bdi::Time;
use hearth_climate::{Activity, RoomView};
use hearth_config::{Direction, Id, Temperature};
use jiff::Timestamp;

pub use self::archive::{Archive, Stretch};
use self::{
    archive::Place,
    track::{Present, Track},
};
use super::Gateway;

const SAVE_EVERY: Duration = Duration::from_hours(1);

#[derive(Debug, Default)]
pub(super) struct History {
    tracks: BTreeMap<Place, Track>,
    /// `None` while no history is kept.
    save_at: Option<Time>,
}

fn second_of(wall: Timestamp) -> u64 {
    wall.as_second().try_into().unwrap_or_default()
}

fn present_of(view: &RoomView) -> Present {
    let target = |way| view.setpoint.towards(way);
    let (low, high) = (target(Direction::Heat), target(Direction::Cool));
    Present {
        celsius: [view.temperature, low, high].map(|it| it.map(Temperature::celsius)),
        runs: [Activity::Heating, Activity::Cooling].map(|it| it == view.activity),
    }
}

impl Gateway {
    /// What is new since last time, once an hour has passed or the gateway has stopped.
    pub fn take_history(&mut self, now: Time) -> Option<Vec<Stretch>> {
        self.history.save_at.filter(|at| *at <= now)?;
        self.history.save_at = Some(now + SAVE_EVERY);
        let (second, mut news) = (self.second(now), Vec::new());
        for track in self.history.tracks.values_mut() {
            track.catch_up(second);
            news.append(&mut track.unsaved);
        }
        Some(news)
    }

    pub(super) fn begin_history(&mut self, archive: Archive) {
        self.history.save_at = Some(self.now + SAVE_EVERY);
        self.track_house(archive);
    }

    pub(super) fn end_history(&mut self) {
        self.history.save_at = self.history.save_at.and(Some(self.now));
    }

    /// Keeps a track for the outdoors and each room, and none other.
    pub(super) fn track_house(&mut self, mut archive: Archive) {
        if self.history.save_at.is_none() {
            return;
        }
        let second = self.second(self.now);
        let mut before = std::mem::take(&mut self.history.tracks);
        let rooms: Vec<_> = self.house().rooms.keys().cloned().collect();
        for place in rooms.iter().cloned().map(Some).chain([None]) {
            let track = before.remove(&place).unwrap_or_else(|| {
                let series = archive.0.remove(&place).unwrap_or_default();
                Track::new(place.clone(), series, second)
            });
            self.history.tracks.insert(place, track);
        }
        rooms.iter().for_each(|room| self.track_room(room));
        self.track_outdoors();
    }

    pub(super) fn track_room(&mut self, room: &Id) {
        if self.history.save_at.is_some()
            && let Some(view) = self.climate.view(room.as_str())
        {
            self.track(&Some(room.clone()), present_of(view));
        }
    }

    pub(super) fn track_outdoors(&mut self) {
        let present = Present {
            celsius: [self.outdoors.map(Temperature::celsius), None, None],
            ..Present::default()
        };
        self.track(&None, present);
    }

    /// The wall clock is about to step to `wall`.
    pub(super) fn step_history(&mut self, wall: Timestamp) {
        let from = self.second(self.now);
        for track in self.history.tracks.values_mut() {
            track.leap(from, second_of(wall));
        }
    }

    fn track(&mut self, place: &Place, present: Present) {
        let second = self.second(self.now);
        if let Some(track) = self.history.tracks.get_mut(place) {
            track.advance(second);
            track.present = present;
        }
    }

    fn second(&self, now: Time) -> u64 {
        second_of(self.climate.wall(now))
    }
}
