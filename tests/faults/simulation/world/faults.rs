//! What goes wrong, how often, and for how long.

use super::{Due, World, sensors::SensorFault};
use crate::simulation::{
    DAY, HOUR, MINUTE, Ms,
    checker::Checked,
    message::{Device, Message},
    plan::Link,
    tally::Kind,
    trace::Note,
};

kinds! { Fault:
    SensorSilent, SensorOffline, SensorFrozen, SensorSpiking, SensorLying, SensorJunk, BatteryLow,
    RelayWelded, RelayLate, RelayReset, RelayOffline, RelaySilent, RelayFlipped, RelayOverloaded,
    PinUnwritable, BridgeDown, BridgeClockWrong,
    BrokerDown, MessagesRepeated, MessagesReordered, MessagesLost, MessagesQueued, CommandRetained,
    FeedsSilent, FeedsJunk, ForecastWrong, MeterLost, CarCharges,
    ClockStep, PowerCut, PowerCutAtWrite, WriteLost, WriteTorn, DiskFull, Restart,
    GoodReload, BadReload,
}

/// Each storm has only some kinds of fault, so that rare pairs meet often in some of them.
#[derive(Default)]
pub struct Storm {
    pub ends: Ms,
    kinds: Vec<Fault>,
    mean_gap: Ms,
}

impl World {
    pub(super) fn is_stormy(&self) -> bool {
        self.now < self.storm.ends
    }

    pub(super) fn begin_storm(&mut self, length: Ms) {
        let share = self.rng.pick(&[15, 40, 100]);
        let mut kinds = Vec::from(Fault::ALL);
        kinds.retain(|_| self.rng.percent(share));
        kinds.push(self.rng.pick(Fault::ALL));
        self.broker.queues = false;
        self.storm = Storm {
            ends: self.now + length,
            kinds,
            mean_gap: self.rng.pick(&[30 * MINUTE, 2 * HOUR, 8 * HOUR]),
        };
        self.after(self.storm.mean_gap, Due::Strike);
    }

    pub(super) fn strike(&mut self) -> Checked {
        if !self.is_stormy() {
            return Ok(());
        }
        // Troubles come in bursts.
        let gap = self.rng.span(8 * self.storm.mean_gap);
        if self.now + gap < self.storm.ends {
            self.after(gap, Due::Strike);
        }
        let fault = self.rng.pick(&self.storm.kinds);
        let Some(target) = self.target_of(fault) else {
            return Ok(());
        };
        self.count(fault, target);
        let length = self.rng.span(DAY).min(self.storm.ends - self.now);
        self.after(length, Due::End(fault, target));
        self.begin(fault, target)
    }

    pub(super) fn count(&mut self, fault: Fault, target: usize) {
        self.coverage.count(fault);
        self.note(Note::Begins(fault, target));
    }

    /// `None` if it has drawn something that cannot fail in this way.
    fn target_of(&mut self, fault: Fault) -> Option<usize> {
        use Fault::*;
        let (sensor, relay) = (
            self.rng.below(self.sensors.len()),
            self.rng.below(self.relays.len()),
        );
        let (sensor_link, link) = (self.plan.sensors[sensor].link, self.plan.relays[relay].link);
        match fault {
            SensorSilent | SensorFrozen | SensorSpiking | SensorLying => Some(sensor),
            SensorOffline | SensorJunk => (sensor_link != Link::Wired).then_some(sensor),
            BatteryLow => (sensor_link == Link::Zigbee).then_some(sensor),
            BridgeDown => (sensor_link == Link::Zigbee || link == Link::Zigbee).then_some(0),
            BridgeClockWrong => (sensor_link == Link::Zigbee).then_some(0),
            RelayOverloaded => {
                let has_protection = matches!(link, Link::Tasmota | Link::Shelly);
                has_protection.then_some(relay)
            }
            FeedsSilent | FeedsJunk => {
                (self.plan.has_tariff || self.plan.has_forecast).then_some(0)
            }
            ForecastWrong => self.plan.has_forecast.then_some(0),
            MeterLost | CarCharges => self.plan.has_meter.then_some(0),
            RelayWelded => Some(relay),
            RelayLate | RelayReset | RelayOffline | RelaySilent | RelayFlipped => {
                (link != Link::Wired).then_some(relay)
            }
            PinUnwritable => (link == Link::Wired).then_some(relay),
            // These are what a power cut does to a write.
            WriteLost | WriteTorn => None,
            ClockStep | PowerCut | Restart | GoodReload | BadReload => {
                self.host.is_up().then_some(0)
            }
            _ => Some(0),
        }
    }

    fn begin(&mut self, fault: Fault, target: usize) -> Checked {
        match fault {
            Fault::SensorSilent => self.sensors[target].fault = Some(SensorFault::Silent),
            Fault::SensorFrozen => self.sensors[target].fault = Some(SensorFault::Frozen),
            Fault::SensorSpiking => self.sensors[target].fault = Some(SensorFault::Spiking),
            Fault::SensorJunk => self.sensors[target].fault = Some(SensorFault::Junk),
            Fault::SensorLying => {
                self.sensors[target].fault = Some(SensorFault::Lying(self.rng.within(-200..=200)));
            }
            Fault::SensorOffline => self.drop_off(Device::Sensor(target)),
            Fault::BatteryLow => self.report_battery(target, 4),
            Fault::BridgeDown => self.stop_bridge(),
            Fault::BridgeClockWrong => {
                self.bridge.clock_error = self.rng.pick(&[-1, 1]) * self.rng.span(12 * HOUR);
            }
            Fault::RelaySilent => self.relays[target].is_offline = true,
            Fault::RelayOverloaded => {
                self.relays[target].is_overloaded = true;
                self.trip(target);
            }
            Fault::MessagesQueued => self.broker.queues = true,
            Fault::FeedsSilent => self.feeds.are_silent = true,
            Fault::FeedsJunk => self.feeds.are_junk = true,
            Fault::ForecastWrong => self.feeds.forecast_error = self.rng.within(-15..=15),
            Fault::MeterLost => self.feeds.is_meter_lost = true,
            Fault::CarCharges => self.feeds.is_car_charging = true,
            Fault::RelayWelded => self.relays[target].is_welded = true,
            Fault::RelayLate => self.relays[target].lag = self.rng.span(10 * MINUTE),
            Fault::RelayReset => {
                self.drop_off(Device::Relay(target));
                self.set_coil(target, false);
            }
            Fault::RelayOffline => self.drop_off(Device::Relay(target)),
            Fault::RelayFlipped => self.obey(target, !self.relays[target].is_closed, None),
            Fault::PinUnwritable => self.relays[target].is_unwritable = true,
            Fault::BrokerDown => self.lose_broker(),
            Fault::MessagesRepeated => self.broker.repeats = true,
            Fault::MessagesReordered => self.broker.reorders = true,
            Fault::MessagesLost => self.broker.loses = true,
            Fault::CommandRetained => {
                let room = self.rng.below(self.plan.rooms.len());
                let command = self.untimed_command(room);
                self.broker.retain(Message::Command { room, command });
            }
            Fault::ClockStep => {
                let error = self.rng.span(60 * DAY) >> self.rng.pick(&[0, 8]);
                let sign = self.rng.pick(&[-1, 1]);
                return self.step_clock(sign * error);
            }
            Fault::PowerCut => self.cut_power(),
            Fault::PowerCutAtWrite => self.disk.cuts_at_next_write = true,
            Fault::DiskFull => self.disk.is_full = true,
            Fault::Restart => return self.restart(),
            Fault::GoodReload => return self.reload(),
            Fault::BadReload => return self.reload_badly(),
            Fault::WriteLost | Fault::WriteTorn => {}
        }
        Ok(())
    }

    pub(super) fn end(&mut self, fault: Fault, target: usize) {
        use Fault::*;
        match fault {
            SensorSilent | SensorFrozen | SensorSpiking | SensorLying | SensorJunk => {
                self.sensors[target].fault = None;
            }
            SensorOffline => self.come_back(Device::Sensor(target)),
            RelayWelded => self.free_weld(target),
            BatteryLow => self.report_battery(target, 100),
            BridgeDown => self.start_bridge(),
            BridgeClockWrong => self.bridge.clock_error = 0,
            RelayOverloaded => self.relays[target].is_overloaded = false,
            FeedsSilent => self.feeds.are_silent = false,
            FeedsJunk => self.feeds.are_junk = false,
            ForecastWrong => self.feeds.forecast_error = 0,
            MeterLost => self.feeds.is_meter_lost = false,
            CarCharges => self.feeds.is_car_charging = false,
            RelayLate => self.relays[target].lag = 0,
            RelayReset | RelayOffline | RelaySilent => self.come_back(Device::Relay(target)),
            PinUnwritable => self.mend_pin(target),
            BrokerDown => self.regain_broker(),
            MessagesRepeated => self.broker.repeats = false,
            MessagesReordered => self.broker.reorders = false,
            MessagesLost => self.broker.loses = false,
            PowerCutAtWrite => self.disk.cuts_at_next_write = false,
            DiskFull => self.disk.is_full = false,
            ClockStep => self.after(0, Due::SetClock),
            RelayFlipped | CommandRetained | PowerCut | WriteLost | WriteTorn | Restart
            | GoodReload | BadReload | MessagesQueued => return,
        }
        self.note(Note::Ends(fault, target));
    }
}
