//! What sensors and contacts on the network say, and what their silence means.

mod absence;
mod asking;
mod battery;
mod clocks;
mod dating;
mod readings;

use std::collections::BTreeMap;

use bdi::Time;
use hearth_climate::ContactNews;
use hearth_config::{Contact, House, Id, NetworkSensor, SensorSource};
use hearth_drivers::network::{self, Junk, Report, Sample};

use self::clocks::{Source, Watched};
use super::{Gateway, presence::Verdict, routes::Listener};

#[derive(Debug, Default)]
pub(super) struct Sensing {
    has_connected: bool,
    reconnected_at: Option<Time>,
    /// When each missing device is given up.
    give_up_at: BTreeMap<Listener, Time>,
    /// When each sensor that must be asked for its reading is next asked.
    ask_at: BTreeMap<Id, Time>,
    clocks: BTreeMap<Source, Watched>,
}

/// What has been heard of one sensor or contact. A reload that replaces the device drops it.
#[derive(Debug, Default)]
pub(super) struct Notes {
    last: Option<Sample>,
    /// It is out of reach, and has not been given up yet.
    is_missing: bool,
    battery_is_low: bool,
}

impl Sensing {
    pub fn deadline(&self) -> Option<Time> {
        let times = self.give_up_at.values().chain(self.ask_at.values());
        times.min().copied()
    }
}

fn network_sensor<'a>(house: &'a House, id: &Id) -> Option<&'a NetworkSensor> {
    match &house.sensors.get(id)?.source {
        SensorSource::Network(sensor) => Some(sensor),
        SensorSource::Wired(_) => None,
    }
}

impl Gateway {
    /// Does what is due.
    pub(super) fn tend_sensors(&mut self) {
        self.give_up_missing();
        self.ask_due();
    }

    /// The broker has connected.
    pub(super) fn greet_sensors(&mut self) {
        let is_again = std::mem::replace(&mut self.sensing.has_connected, true);
        self.sensing.reconnected_at = is_again.then_some(self.now);
        self.ask_all();
    }

    /// The house file has changed.
    pub(super) fn reload_sensors(&mut self) {
        self.review_batteries();
        self.review_clocks();
        self.ask_all();
    }

    pub(super) fn hear_sensor(
        &mut self,
        id: &Id,
        topic: &str,
        text: &str,
        retained: bool,
    ) -> Result<(), Junk> {
        let Some(sensor) = network_sensor(self.house(), id) else {
            return Ok(());
        };
        let heard = network::read_sensor(sensor, topic, text);
        let battery = network::sensor_battery_is_low(sensor, topic, text);
        let from = Listener::Sensor(id.clone());
        self.note_battery(&from, battery);
        if heard.as_ref().is_err_and(Junk::is_failure) {
            self.climate.sensor_failed(id, retained);
            self.ask_again_soon(id);
        }
        match heard? {
            Some(Report::Value(sample)) => self.hear_sample(id, sample, text, retained),
            // A sleeper says "offline" after every report.
            Some(Report::Online(_)) if self.config().sleeping_sensors.contains(id) => {}
            Some(report) => self.hear_presence(&from, report, retained),
            None => {}
        }
        Ok(())
    }

    pub(super) fn hear_contact(
        &mut self,
        id: &Id,
        topic: &str,
        text: &str,
        retained: bool,
    ) -> Result<(), Junk> {
        let Some(Contact::Network(contact)) = self.house().contacts.get(id) else {
            return Ok(());
        };
        let heard = network::read_contact(contact, topic, text);
        let battery = network::contact_battery_is_low(contact, topic, text);
        let from = Listener::Contact(id.clone());
        self.note_battery(&from, battery);
        if heard.as_ref().is_err_and(Junk::is_failure) {
            self.miss(&from);
        }
        match heard? {
            Some(Report::Value(is_open)) if self.admit(&from, retained) => {
                let news = if is_open {
                    ContactNews::Open
                } else {
                    ContactNews::Closed
                };
                self.climate.hear_contact(id, news);
            }
            Some(Report::Value(_)) | None => {}
            Some(report) => self.hear_presence(&from, report, retained),
        }
        Ok(())
    }

    /// Notes that a value has come, and tells whether it counts. What a broker or a bridge
    /// remembers of a device that has been given up does not.
    fn admit(&mut self, from: &Listener, retained: bool) -> bool {
        let verdict = self.judge(from, Some(Report::Value(())), retained);
        let is_there = matches!(verdict, Some(Verdict::Value(())));
        if is_there {
            self.find(from);
        }
        is_there || self.notes(from).is_some_and(|notes| notes.is_missing)
    }

    fn notes(&mut self, of: &Listener) -> Option<&mut Notes> {
        Some(&mut self.routes.records.get_mut(of)?.notes)
    }
}
