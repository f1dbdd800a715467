//! Relays: a coil that takes commands, and a contact that mostly follows the coil.

use hearth::gateway::{Event, Publication};

use super::{Due, World};
use crate::simulation::{
    Ms, SECOND,
    checker::Checked,
    message::Message,
    plan::{Link, Plan},
    trace::Note,
};

#[derive(Clone, Default)]
pub struct Relay {
    pub is_closed: bool,
    /// Once closed, the contact stays closed.
    pub is_welded: bool,
    pub is_offline: bool,
    pub is_unwritable: bool,
    /// Its protection opens it a few seconds after it closes.
    pub is_overloaded: bool,
    pub lag: Ms,
    coil: bool,
    /// What the wired shell keeps trying to write, and whether that has been failing.
    wanted: bool,
    is_failing: bool,
    lease_ends: Option<Ms>,
    /// Tasmota's stored `PulseTime`.
    pulse: Option<Ms>,
}

/// The relay whose command topic this is.
fn addressee(plan: &Plan, topic: &str) -> Option<usize> {
    let name = topic.rsplit('/').nth(1)?;
    plan.relays.iter().position(|relay| relay.name == name)
}

fn number_after(text: &str, key: &str) -> Option<i64> {
    let digits = text
        .split_once(key)?
        .1
        .split(|it: char| !it.is_ascii_digit());
    digits.into_iter().next()?.parse().ok()
}

impl World {
    pub(super) fn write_pin(&mut self, relay: usize, on: bool) -> Checked {
        self.note(Note::Commanded { relay, on });
        self.checker.command(self.now, relay, on)?;
        self.relays[relay].wanted = on;
        self.try_pin(relay);
        Ok(())
    }

    pub(super) fn mend_pin(&mut self, relay: usize) {
        self.relays[relay].is_unwritable = false;
        self.try_pin(relay);
    }

    fn try_pin(&mut self, relay: usize) {
        let Relay {
            is_unwritable,
            is_failing,
            wanted,
            ..
        } = self.relays[relay];
        if !is_unwritable {
            self.set_coil(relay, wanted);
        }
        if is_unwritable != is_failing {
            self.after(0, Due::Health(relay));
        }
    }

    pub(super) fn report_health(&mut self, relay: usize) -> Checked {
        let state = &mut self.relays[relay];
        let working = !state.is_unwritable;
        if !self.host.is_up() || std::mem::replace(&mut state.is_failing, !working) != working {
            return Ok(());
        }
        self.say(format!("pin {relay} is working: {working}"));
        self.checker.hear_health(self.now, relay, working);
        let relay = self.plan.relays[relay].name.parse().expect("a valid id");
        self.tell(Event::RelayHealth { relay, working })
    }

    /// The Pi releases its pins.
    pub(super) fn release_pins(&mut self) {
        for relay in 0..self.relays.len() {
            if self.plan.relays[relay].link == Link::Wired {
                (self.relays[relay].wanted, self.relays[relay].is_failing) = (false, false);
                self.set_coil(relay, false);
            }
        }
    }

    /// Reads a publication as a relay's device would, if it is addressed to a relay.
    pub(super) fn pass_to_relay(
        &mut self,
        Publication {
            topic,
            payload,
            retain,
        }: &Publication,
    ) -> Checked {
        let Some(relay) = addressee(&self.plan, topic) else {
            return Ok(());
        };
        if *retain {
            return Err(format!("retained: the command to {topic} is"));
        }
        let about = &self.plan.relays[relay];
        let (closed, lease) = match about.link {
            Link::Tasmota if topic.ends_with("PulseTime1") => {
                let pulse = payload.parse().ok().filter(|pulse: &i64| *pulse > 111);
                self.relays[relay].pulse = pulse.map(|pulse| (pulse - 100) * SECOND);
                return Ok(());
            }
            Link::Shelly => (
                payload.contains(r#""on":true"#),
                number_after(payload, r#""toggle_after":"#).map(|seconds| seconds * SECOND),
            ),
            _ => (payload.contains("ON"), self.relays[relay].pulse),
        };
        let on = closed != about.invert;
        self.note(Note::Commanded { relay, on });
        self.checker.command(self.now, relay, on)?;
        let is_cut_off = self.bridge.is_down && self.plan.relays[relay].link == Link::Zigbee;
        for delay in self.delays().into_iter().flatten() {
            match delay + self.relays[relay].lag {
                _ if self.relays[relay].is_offline || is_cut_off => {}
                0 => self.obey(relay, on, lease),
                delay => self.after(delay, Due::Obey { relay, on, lease }),
            }
        }
        Ok(())
    }

    pub(super) fn obey(&mut self, relay: usize, on: bool, lease: Option<Ms>) {
        self.set_coil(relay, on);
        if let Some(lease) = lease.filter(|_| on) {
            self.relays[relay].lease_ends = Some(self.now + lease);
            self.after(lease, Due::LeaseEnd(relay));
        }
        if on && self.relays[relay].is_overloaded {
            self.after(3 * SECOND, Due::Trip(relay));
        }
        self.report_state(relay);
    }

    pub(super) fn trip(&mut self, relay: usize) {
        let state = &self.relays[relay];
        if state.coil && !state.is_welded {
            if !state.is_offline {
                self.publish(Message::Tripped { relay });
            }
            self.obey(relay, false, None);
        }
    }

    pub(super) fn end_lease(&mut self, relay: usize) {
        if self.relays[relay].lease_ends == Some(self.now) {
            self.obey(relay, false, None);
        }
    }

    pub(super) fn free_weld(&mut self, relay: usize) {
        self.relays[relay].is_welded = false;
        if self.relays[relay].is_closed != self.relays[relay].coil {
            self.obey(relay, false, None);
        }
    }

    pub(super) fn set_coil(&mut self, relay: usize, on: bool) {
        let state = &mut self.relays[relay];
        (state.coil, state.lease_ends) = (on, None);
        let closed = on || (state.is_closed && state.is_welded);
        if std::mem::replace(&mut state.is_closed, closed) != closed {
            self.coverage.switchings += 1;
            self.note(Note::Contact { relay, closed });
            self.checker.contact(self.now, relay, closed);
            self.drive(self.plan.relays[relay].circuit);
        }
    }

    pub(super) fn report_state(&mut self, relay: usize) {
        if self.plan.relays[relay].link.reports() && !self.relays[relay].is_offline {
            self.publish(Message::State {
                relay,
                on: self.relays[relay].is_closed,
            });
        }
    }
}
