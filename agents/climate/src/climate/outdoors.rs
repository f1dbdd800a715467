//! The forecast, and how far it stands in for the outdoor sensor.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Id, Room, Temperature};

use super::{Climate, ContactNews, Timer};
use crate::{Sensed, Weather};

/// How often the present temperature is read off the forecast.
const READ_EVERY: Duration = Duration::from_mins(10);

impl Climate {
    /// Replaces the forecast, which should reach a few hours into the past. An empty one is none.
    pub fn set_forecast(&mut self, now: Time, mut forecast: Vec<Weather>) {
        self.advance(now);
        forecast.retain(|it| it.celsius.is_finite() && it.sun.is_none_or(f64::is_finite));
        forecast.sort_by_key(|it| it.at);
        forecast.dedup_by_key(|it| it.at);
        if std::mem::replace(&mut self.forecast, forecast) != self.forecast {
            self.renew_outlooks();
        }
        self.read_forecast();
    }

    /// In order of time, and empty while there is none to trust.
    pub fn forecast(&self) -> &[Weather] {
        &self.forecast
    }

    /// By the outdoor sensor, or by the forecast [in its place](Self::is_outdoors_forecast).
    pub fn outdoors(&self) -> Sensed {
        (self.stand_in()).map_or_else(|| self.measured_outdoors(), Sensed::Known)
    }

    /// Whether the forecast stands in for an outdoor sensor that is lost, or that the house lacks.
    pub fn is_outdoors_forecast(&self) -> bool {
        self.stand_in().is_some()
    }

    pub(super) fn measured_outdoors(&self) -> Sensed {
        let sensor = self.house.outdoor.as_ref();
        sensor.map_or(Sensed::NeverRead, |id| self.sensed(id))
    }

    pub(super) fn stand_in(&self) -> Option<Temperature> {
        let is_needed = || self.house.outdoor.is_none() || self.measured_outdoors() == Sensed::Lost;
        self.forecast_now.filter(|_| is_needed())
    }

    /// A room with no reading that is off, or has a window open, is heated only while it may freeze
    /// outdoors. A mild forecast must not end that, so such a room hears only the sensor.
    pub(super) fn outdoors_for(&self, id: &Id, room: &Room, indoors: Sensed) -> Sensed {
        let is_open = |id| self.contacts.get(id) == Some(&ContactNews::Open);
        let is_heated_anyway = || {
            self.rooms.get(id).is_some_and(|state| {
                state.setpoint.as_ref().is_some_and(|it| it.mode.heats())
                    && state.agent.open_window().is_none()
                    && !room.windows.iter().any(is_open)
            })
        };
        match indoors.known().is_some() || is_heated_anyway() {
            true => self.outdoors(),
            false => self.measured_outdoors(),
        }
    }

    pub(super) fn read_forecast(&mut self) {
        let before = self.stand_in();
        let weather = Weather::interpolate(&self.forecast, self.wall_now());
        self.forecast_now =
            weather.and_then(|it| Temperature::from_celsius((it.celsius * 10.0).round() / 10.0));
        if self.stand_in() != before {
            self.unsettle_all();
        }
        let next = (!self.forecast.is_empty()).then(|| self.now + READ_EVERY);
        self.timers.set(Timer::Forecast, next);
    }
}
