//! Each room's samples of the last week. Nothing is kept until a shell hands over the
//! saved history, in [`Event::History`](super::Event::History).

mod archive;
mod chart;
mod track;

use std::{collections::BTreeMap, time::Duration};

use bdi::Time;
use hearth_climate::{Activity, Outcome, RoomView};
use hearth_config::{Direction, Temperature};
use jiff::Timestamp;

pub use self::archive::{Archive, Stretch};
pub(super) use self::chart::Chart;
use self::{
    archive::Place,
    track::{Present, Track},
};
use super::{Context, HouseEvent};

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
    let target = |direction| view.setpoint.towards(direction);
    let (low, high) = (target(Direction::Heat), target(Direction::Cool));
    Present {
        celsius: [view.temperature, low, high].map(|it| it.map(Temperature::celsius)),
        runs: [Activity::Heating, Activity::Cooling].map(|it| it == view.activity),
    }
}

impl History {
    pub fn begin(&mut self, cx: &Context, archive: Archive) {
        self.save_at = Some(cx.now + SAVE_EVERY);
        self.follow_rooms(cx, archive);
    }

    pub fn stop(&mut self, now: Time) {
        self.save_at = self.save_at.and(Some(now));
    }

    pub fn take_unsaved(&mut self, cx: &Context, now: Time) -> Option<Vec<Stretch>> {
        self.save_at.filter(|at| *at <= now)?;
        self.save_at = Some(now + SAVE_EVERY);
        let (second, mut unsaved) = (second_of(cx.climate().wall(now)), Vec::new());
        for track in self.tracks.values_mut() {
            track.catch_up(second);
            unsaved.append(&mut track.unsaved);
        }
        Some(unsaved)
    }

    /// Keeps a track for the outdoors and each room, and no other.
    pub fn follow_rooms(&mut self, cx: &Context, mut archive: Archive) {
        if self.save_at.is_none() {
            return;
        }
        let mut before = std::mem::take(&mut self.tracks);
        for place in cx.config.rooms.keys().cloned().map(Some).chain([None]) {
            let track = before.remove(&place).unwrap_or_else(|| {
                let series = archive.0.remove(&place).unwrap_or_default();
                Track::new(place.clone(), series, second_of(cx.wall()))
            });
            self.tracks.insert(place.clone(), track);
            self.update(cx, &place);
        }
    }

    pub fn on_event(&mut self, cx: &Context, event: &HouseEvent) {
        match event {
            HouseEvent::Climate(Outcome::Room(room)) => self.update(cx, &Some(room.clone())),
            HouseEvent::OutdoorsChanged => self.update(cx, &None),
            _ => {}
        }
    }

    /// The wall clock is about to step to `wall`.
    pub fn step_clock(&mut self, cx: &Context, wall: Timestamp) {
        for track in self.tracks.values_mut() {
            track.step_clock(second_of(cx.wall()), second_of(wall));
        }
    }

    fn update(&mut self, cx: &Context, place: &Place) {
        let present = || match place {
            Some(room) => cx.climate().view(room.as_str()).map(present_of),
            None => Some(Present {
                celsius: [cx.outdoors.map(Temperature::celsius), None, None],
                ..Present::default()
            }),
        };
        if let Some(track) = self.tracks.get_mut(place)
            && let Some(present) = present()
        {
            track.advance(second_of(cx.wall()));
            track.present = present;
        }
    }
}
