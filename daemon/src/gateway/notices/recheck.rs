//! Whether a problem of the last run is over.
//!
//! A start finds most problems again only after a wait: a stuck sensor takes two days. To call one
//! ended before then would tell it twice.

use std::time::Duration;

use bdi::Time;
use hearth_climate::RoomView;
use hearth_config::{Direction, Room, Temperature};

use super::incidents::Key;
use crate::gateway::Context;

const LOOK_EVERY: Duration = Duration::from_mins(1);
/// Added to each wait, for devices that are slow to report after a start.
const MARGIN: Duration = Duration::from_mins(10);

#[derive(Debug, Default)]
pub(super) struct Recheck {
    looked: Duration,
    first_reading: Option<Temperature>,
}

impl Recheck {
    pub fn is_over(&mut self, cx: &Context, key: &Key) -> bool {
        self.looked = cx.now.since_start();
        self.looked >= time_to_find(cx, &key.code) + MARGIN || self.is_disproved(cx, key)
    }

    pub fn deadline(&self) -> Time {
        Time::from_start(self.looked + LOOK_EVERY)
    }

    fn is_disproved(&mut self, cx: &Context, key: &Key) -> bool {
        let Some(id) = key.room() else {
            return key.code == "broker" && cx.connected;
        };
        let Some(room) = cx.config.rooms.get(id) else {
            return true;
        };
        let climate = cx.climate();
        let Some((view, reading)) = climate.view(id).and_then(|it| Some((it, it.temperature?)))
        else {
            return false;
        };
        match &*key.code {
            "cold" | "frost" | "no_effect" => is_warm(room, view, reading),
            "sensor_lost" => true,
            "sensor_stuck" => *self.first_reading.get_or_insert(reading) != reading,
            "window_open" => !view.window_open,
            _ => false,
        }
    }
}

/// The longest that a start takes to find a problem which never went away.
fn time_to_find(cx: &Context, code: &str) -> Duration {
    let timeouts = cx.config.sensors.values().map(|it| it.timeout);
    let first_reading = timeouts.max().unwrap_or_default();
    match code {
        "house_file" | "storage" => Duration::ZERO,
        "sensor_lost" | "degraded" | "limit" | "clock" => first_reading,
        "window_open" => first_reading + Duration::from_hours(3),
        "cold" | "hot" | "frost" | "no_effect" => first_reading + Duration::from_hours(6),
        "battery_low" => Duration::from_hours(24),
        "sensor_stuck" => first_reading + Duration::from_hours(48),
        _ => Duration::from_hours(1),
    }
}

fn is_warm(room: &Room, view: &RoomView, reading: Temperature) -> bool {
    let target = view.setpoint.towards(Direction::Heat);
    target.is_none_or(|target| target - reading <= room.tolerance)
        && room.frost.is_none_or(|frost| reading >= frost)
}
