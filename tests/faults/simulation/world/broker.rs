//! The broker and the network: what arrives, when, and how often.

use hearth::gateway::Event;

use super::{Due, World};
use crate::simulation::{
    MINUTE, Ms, SECOND,
    checker::Checked,
    message::{Device, Message},
    plan::Link,
    trace::Note,
};

const LATENCY: Ms = 50;
/// How long a dead connection goes unnoticed, at most.
const KEEP_ALIVE: Ms = 90 * SECOND;
const MOST_QUEUED: usize = 20;

#[derive(Default)]
pub struct Broker {
    pub repeats: bool,
    pub reorders: bool,
    pub loses: bool,
    /// As EMQX does, it keeps readings for an absent client, and delivers them as new.
    pub queues: bool,
    queue: Vec<Message>,
    is_down: bool,
    /// Hearth believes that it is connected.
    has_session: bool,
    /// The connection really carries messages.
    is_carrying: bool,
    session: u32,
    retained: Vec<Message>,
}

impl Broker {
    pub fn retain(&mut self, message: Message) {
        let topic = |message| match message {
            Message::Reading { sensor, .. } => Message::Junk { sensor },
            Message::Online(device, _) => Message::Online(device, true),
            Message::State { relay, .. } => Message::State { relay, on: true },
            Message::Window { room, .. } | Message::Command { room, .. } => Message::Window {
                room,
                open: matches!(message, Message::Window { .. }),
            },
            Message::People(_) => Message::People(0),
            Message::Bridge(_) => Message::Bridge(true),
            Message::Prices(_) => Message::Prices(None),
            Message::Forecast(_) => Message::Forecast(None),
            _ => message,
        };
        self.retained.retain(|old| topic(*old) != topic(message));
        self.retained.push(message);
    }

    /// What is on its way to Hearth is lost.
    pub fn end_session(&mut self) {
        (self.has_session, self.is_carrying) = (false, false);
        self.session += 1;
    }
}

impl World {
    /// The extra delay of each copy of a message that gets through.
    pub(super) fn delays(&mut self) -> [Option<Ms>; 2] {
        let Broker {
            repeats,
            reorders,
            loses,
            is_carrying,
            ..
        } = self.broker;
        if !is_carrying || (loses && self.rng.percent(30)) {
            return [None; 2];
        }
        let delay = if reorders {
            self.rng.span(2 * MINUTE)
        } else {
            0
        };
        [
            Some(delay),
            (repeats && self.rng.percent(50)).then(|| delay + self.rng.span(MINUTE)),
        ]
    }

    pub(super) fn publish(&mut self, message: Message) {
        let sender = message.sender();
        let link = sender.map(|it| self.plan.link_of(it));
        if link == Some(Link::Zigbee) && !sender.is_some_and(|it| self.bridge.passes(it, message)) {
            return;
        }
        let is_retained = match message {
            Message::Reading { .. } | Message::Junk { .. } | Message::State { .. } => {
                matches!(link, Some(Link::Mqtt | Link::Zigbee))
            }
            Message::Command { .. }
            | Message::Battery { .. }
            | Message::Tripped { .. }
            | Message::Meter(_) => false,
            _ => true,
        };
        let broker = &mut self.broker;
        if is_retained {
            broker.retain(message);
        }
        if broker.queues && !broker.is_carrying && matches!(message, Message::Reading { .. }) {
            broker.queue.truncate(MOST_QUEUED - 1);
            broker.queue.push(message);
        }
        let session = self.broker.session;
        for delay in self.delays().into_iter().flatten() {
            self.after(
                LATENCY + delay,
                Due::Deliver {
                    message,
                    retained: false,
                    session,
                },
            );
        }
    }

    pub(super) fn deliver(&mut self, message: Message, retained: bool, session: u32) -> Checked {
        if session != self.broker.session || !self.broker.is_carrying {
            return Ok(());
        }
        self.note(if retained {
            Note::HearsRetained(message)
        } else {
            Note::Hears(message)
        });
        self.checker.hear(self.now, message, retained);
        let (topic, payload) = message.encode(&self.plan);
        self.tell(Event::Message {
            topic,
            payload: payload.into(),
            retained,
        })
    }

    pub(super) fn lose_broker(&mut self) {
        (self.broker.is_down, self.broker.is_carrying) = (true, false);
        let unnoticed = self.rng.pick(&[0, KEEP_ALIVE]);
        self.after(
            unnoticed,
            Due::Disconnect {
                session: self.broker.session,
            },
        );
    }

    pub(super) fn regain_broker(&mut self) {
        if std::mem::take(&mut self.broker.is_down) {
            self.after(
                0,
                Due::Disconnect {
                    session: self.broker.session,
                },
            );
            self.after(SECOND, Due::Connect);
        }
    }

    pub(super) fn disconnect(&mut self, session: u32) -> Checked {
        if session != self.broker.session || !self.broker.has_session {
            return Ok(());
        }
        self.broker.end_session();
        self.after(SECOND, Due::Connect);
        self.say("disconnected");
        self.checker.set_connected(self.now, false);
        self.tell(Event::Connected(false))
    }

    pub(super) fn connect(&mut self) -> Checked {
        if self.broker.is_down || self.broker.has_session || !self.host.is_up() {
            return Ok(());
        }
        (self.broker.has_session, self.broker.is_carrying) = (true, true);
        let (mut retained, session) = (self.broker.retained.clone(), self.broker.session);
        while !retained.is_empty() {
            let message = retained.swap_remove(self.rng.below(retained.len()));
            self.after(
                LATENCY / 2,
                Due::Deliver {
                    message,
                    retained: true,
                    session,
                },
            );
        }
        for message in std::mem::take(&mut self.broker.queue) {
            let retained = false;
            self.after(
                LATENCY / 2,
                Due::Deliver {
                    message,
                    retained,
                    session,
                },
            );
        }
        self.say("connected");
        self.checker.set_connected(self.now, true);
        self.tell(Event::Connected(true))
    }

    /// Whether the device is off the network, and whether the broker would say so.
    fn presence(&mut self, device: Device) -> (&mut bool, bool) {
        match device {
            Device::Sensor(it) => (
                &mut self.sensors[it].is_offline,
                self.plan.sensors[it].link.reports(),
            ),
            Device::Relay(it) => (
                &mut self.relays[it].is_offline,
                self.plan.relays[it].link.reports(),
            ),
        }
    }

    pub(super) fn drop_off(&mut self, device: Device) {
        *self.presence(device).0 = true;
        let unnoticed = self.rng.span(2 * KEEP_ALIVE);
        self.after(unnoticed, Due::Will(device));
    }

    /// A will may come after its device is back.
    pub(super) fn publish_will(&mut self, device: Device) {
        let is_late = self.rng.percent(20);
        let (is_offline, reports) = self.presence(device);
        if reports && (*is_offline || is_late) {
            self.publish(Message::Online(device, false));
        }
    }

    pub(super) fn come_back(&mut self, device: Device) {
        let (is_offline, reports) = self.presence(device);
        *is_offline = false;
        if reports {
            self.publish(Message::Online(device, true));
        }
        // Not every device reports its state when it connects.
        if let (Device::Relay(relay), true) = (device, self.rng.percent(70)) {
            self.report_state(relay);
        }
    }
}
