//! What reaches Hearth from its devices and its owner.

use super::Checker;
use crate::simulation::{
    MINUTE, Ms,
    message::{Device, Message},
    plan::Link,
};

/// A bridge that has just started repeats its cache for this long.
const REPEATS_FOR: Ms = MINUTE;

impl Checker {
    pub fn hear(&mut self, now: Ms, message: Message, retained: bool) {
        self.pass_time(now);
        let link = message.sender().map(|it| self.plan.link_of(it));
        let may_be_repeat = link == Some(Link::Zigbee) && now < self.repeats_until;
        match message {
            Message::Reading {
                sensor,
                value,
                taken,
            } => {
                let (about, is_date_sure) = (
                    &self.plan.sensors[sensor],
                    self.clock_is_right && !may_be_repeat,
                );
                self.sensors[sensor].read(now, about, (value, taken), retained, is_date_sure);
            }
            Message::Online(Device::Sensor(sensor), _) if self.plan.sensors[sensor].sleeps => {}
            Message::Online(Device::Sensor(sensor), false) => self.sensors[sensor].go_offline(now),
            Message::Online(Device::Sensor(sensor), true) => self.sensors[sensor].come_online(now),
            Message::Junk { sensor } => self.sensors[sensor].fail(now, retained),
            Message::Battery { sensor, percent } => {
                self.sensors[sensor].battery_is_low = percent < 15
            }
            Message::Online(Device::Relay(relay), online) => {
                self.relays[relay].set_online(now, online)
            }
            Message::State { relay, on } => {
                self.relays[relay].hear_state(now, on, retained, may_be_repeat)
            }
            Message::Tripped { relay } => self.relays[relay].trip(now, link == Some(Link::Shelly)),
            Message::Bridge(online) => self.hear_bridge(online, retained),
            Message::Command { room, command } if !retained => {
                self.settings[room].ask(command);
                self.holds[room].ask(command);
            }
            _ => {}
        }
    }

    fn hear_bridge(&mut self, online: bool, retained: bool) {
        if online && !retained {
            self.repeats_until = self.now + REPEATS_FOR;
        }
        let sensors = self.sensors.iter_mut().zip(&self.plan.sensors);
        for (heard, _) in sensors.filter(|it| it.1.link == Link::Zigbee) {
            heard.set_bridge(self.now, online);
        }
        let relays = self.relays.iter_mut().zip(&self.plan.relays);
        for (watch, _) in relays.filter(|it| it.1.link == Link::Zigbee) {
            watch.set_bridge(self.now, online);
        }
    }

    pub fn hear_health(&mut self, now: Ms, relay: usize, working: bool) {
        self.pass_time(now);
        self.relays[relay].set_online(now, working);
    }

    pub fn set_connected(&mut self, now: Ms, connected: bool) {
        self.pass_time(now);
        (self.is_connected, self.unsettled_at) = (connected, now);
        (self.relays.iter_mut()).for_each(|it| it.set_broker(now, connected));
        if connected {
            self.sensors.iter_mut().for_each(|it| it.connect(now));
        }
    }

    pub fn set_clock(&mut self, now: Ms, is_right: bool) {
        self.pass_time(now);
        (self.clock_is_right, self.unsettled_at) = (is_right, now);
        if !is_right {
            self.holds.iter_mut().for_each(|it| it.holiday_end = None);
        }
    }
}
