//! The Pi: it starts, stops and reloads the gateway, and carries out its actions.

use std::time::Duration;

use bdi::Time;
use hearth::gateway::{Action, Event, Gateway, Restored};

use super::{Due, World};
use crate::simulation::{
    DAY, MINUTE, Ms, SECOND,
    checker::Checked,
    plan::{Link, Plan},
    true_time,
};

#[derive(Default)]
pub struct Host {
    pub boots: u32,
    gateway: Option<Gateway>,
    booted: Ms,
    clock_error: Ms,
}

impl Host {
    pub fn is_up(&self) -> bool {
        self.gateway.is_some()
    }

    pub fn deadline(&self) -> Option<Ms> {
        let nanos = self.gateway.as_ref()?.deadline()?.since_start().as_nanos();
        Ms::try_from(nanos.div_ceil(1_000_000))
            .ok()?
            .checked_add(self.booted)
    }

    /// The length of the gateway's `Debug` text, as a measure of the memory that it holds.
    pub fn debug_bytes(&self) -> usize {
        format!("{:?}", self.gateway).len()
    }

    fn uptime(&self, now: Ms) -> Time {
        Time::from_start(Duration::from_millis((now - self.booted) as u64))
    }
}

impl World {
    pub(super) fn boot(&mut self) -> Checked {
        let house =
            Plan::load(&self.plan.to_string()).map_err(|errors| format!("house file: {errors}"))?;
        let (restored, is_torn) = self.restore();
        self.say(if is_torn {
            "boots, with a torn file"
        } else {
            "boots"
        });
        self.checker
            .boot(self.now, is_torn, restored == Restored::Ruined)?;
        self.checker.set_clock(self.now, self.host.clock_error == 0);
        self.host.boots += 1;
        self.host.booted = self.now;
        let clock = true_time(self.now + self.host.clock_error);
        self.host.gateway = Some(Gateway::start(house, restored, clock));
        let delay = self.rng.span(20 * SECOND);
        self.after(delay, Due::Connect);
        self.act()
    }

    pub(super) fn cut_power(&mut self) {
        if !self.host.is_up() {
            return;
        }
        self.say("the power fails");
        self.interrupt_write();
        let outage = self.halt();
        if self.rng.percent(50) {
            // The power cut is the whole house's, and the Pi has no battery-backed clock.
            for relay in 0..self.relays.len() {
                if self.plan.relays[relay].link != Link::Wired {
                    self.obey(relay, false, None);
                }
            }
            self.host.clock_error -= outage;
            self.after(outage + MINUTE, Due::SetClock);
        }
    }

    pub(super) fn restart(&mut self) -> Checked {
        let now = self.host.uptime(self.now);
        self.host.gateway.iter_mut().for_each(|it| it.stop(now));
        self.checker.begin_exit();
        self.act()?;
        self.checker.end_exit()?;
        self.flush();
        self.halt();
        Ok(())
    }

    /// Gives the time until the next boot.
    fn halt(&mut self) -> Ms {
        self.host.gateway = None;
        self.broker.end_session();
        self.checker.halt(self.now);
        self.release_pins();
        let outage = self
            .rng
            .span(DAY / 4)
            .min((self.storm.ends - self.now).max(SECOND));
        self.after(outage, Due::Boot);
        outage
    }

    pub(super) fn reload(&mut self) -> Checked {
        let change = self.plan.edit(&mut self.rng);
        self.say(format!("a reload changes {change}"));
        let house =
            Plan::load(&self.plan.to_string()).map_err(|errors| format!("house file: {errors}"))?;
        self.checker.reload(self.now, &self.plan);
        let now = self.host.uptime(self.now);
        if let Some(gateway) = &mut self.host.gateway {
            gateway.reload(now, house);
        }
        self.act()
    }

    /// The shell passes on only what loads, so a bad file must not.
    pub(super) fn reload_badly(&mut self) -> Checked {
        let (from, to) = self.rng.pick(&[
            ("min_off", "min_of"),
            ("[relays.", "[relays.x"),
            ("frost = ", "frost = 9"),
            ("[rooms.", "[rooms"),
            ("power = ", "power = -1"),
        ]);
        match Plan::load(&self.plan.to_string().replacen(from, to, 1)) {
            Ok(_) => Err(format!("bad reload: `{to}` for `{from}` is accepted")),
            Err(_) => Ok(()),
        }
    }

    pub(super) fn step_clock(&mut self, error: Ms) -> Checked {
        if std::mem::replace(&mut self.host.clock_error, error) == error {
            return Ok(());
        }
        self.say(format!("the clock is out by {} s", error / SECOND));
        self.checker.set_clock(self.now, error == 0);
        self.tell(Event::Clock(true_time(self.now + error)))
    }

    pub(super) fn wake(&mut self) -> Checked {
        let now = self.host.uptime(self.now);
        self.host.gateway.iter_mut().for_each(|it| it.advance(now));
        self.act()
    }

    pub(super) fn tell(&mut self, event: Event) -> Checked {
        let now = self.host.uptime(self.now);
        let Some(gateway) = &mut self.host.gateway else {
            return Ok(());
        };
        gateway.handle(now, event);
        self.act()
    }

    fn act(&mut self) -> Checked {
        self.coverage.events += 1;
        while let Some(action) = self.host.gateway.as_mut().and_then(Gateway::poll) {
            match action {
                Action::Switch { relay, on } => {
                    let relay = self
                        .plan
                        .relays
                        .iter()
                        .position(|it| it.name == relay.as_str());
                    self.write_pin(relay.expect("the plan has every relay"), on)?;
                }
                Action::Publish(message) if message.topic.ends_with("/state") => {
                    self.checker.shows(&message.topic, message.payload)?;
                }
                Action::Publish(message) if message.topic == "hearth/problems" => {
                    self.checker.shows_problems(&message.payload)?;
                }
                Action::Publish(message) if message.topic.starts_with("sensor") => {
                    self.ask_sensor(&message.topic);
                }
                Action::Publish(message) => self.pass_to_relay(&message)?,
                Action::Save { revision, state } => self.save(revision, &state)?,
                Action::Log(entry) => {
                    self.checker.logs(self.now, &entry.text);
                    self.say(entry.text);
                }
                Action::Reply { .. } => {}
            }
        }
        self.checker.look(self.now)
    }
}
