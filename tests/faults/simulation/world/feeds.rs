//! Prices, the forecast and the whole house's meter.

use super::{Due, World};
use crate::simulation::{MINUTE, Ms, feeds::SENT_EVERY, message::Message};

const METER_REPORTS_EVERY: Ms = 10 * MINUTE;

#[derive(Default)]
pub struct Feeds {
    pub are_silent: bool,
    pub are_junk: bool,
    /// In kelvin.
    pub forecast_error: i64,
    pub is_meter_lost: bool,
    pub is_car_charging: bool,
}

impl World {
    pub(super) fn send_feeds(&mut self) {
        self.after(SENT_EVERY, Due::Feeds);
        let at = Some(self.now).filter(|_| !self.feeds.are_junk);
        if self.plan.has_tariff && !self.feeds.are_silent {
            self.publish(Message::Prices(at));
        }
        if self.plan.has_forecast && !self.feeds.are_silent {
            let celsius = self.building.outdoors as i64 + self.feeds.forecast_error;
            self.publish(Message::Forecast(at.zip(Some(celsius))));
        }
    }

    pub(super) fn read_meter(&mut self) {
        if !self.plan.has_meter {
            return;
        }
        self.after(METER_REPORTS_EVERY, Due::Meter);
        let closed = (self.relays.iter().zip(&self.plan.relays)).filter(|it| it.0.is_closed);
        let own: i64 = closed.map(|(_, about)| about.watts).sum();
        if !self.feeds.is_meter_lost {
            let others = 400 + 7000 * i64::from(self.feeds.is_car_charging);
            self.publish(Message::Meter(own + others));
        }
    }
}
