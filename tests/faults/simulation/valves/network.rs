//! The broker and the bridge.

use std::collections::BTreeMap;

use hearth::gateway::Event;
use serde_json::Value;

use super::{Fault, World, plan::Source};
use crate::simulation::{Ms, SECOND, checker::Checked};

/// How long a dead connection goes unnoticed, at most.
const KEEP_ALIVE: Ms = 90 * SECOND;

#[derive(Default)]
pub struct Network {
    /// Hearth believes that it is connected.
    pub has_session: bool,
    /// The connection is dead, and Hearth finds that out then.
    pub fails_at: Option<Ms>,
    pub retained: BTreeMap<String, String>,
}

pub fn presence(is_offline: bool) -> &'static str {
    if is_offline { "offline" } else { "online" }
}

impl World {
    pub(super) fn is_carrying(&self) -> bool {
        self.network.has_session && self.network.fails_at.is_none()
    }

    pub(super) fn reaches_boiler(&self) -> bool {
        self.is_carrying()
            && !self.has(Fault::GatewayOffline, 0)
            && !self.has(Fault::GatewaySilent, 0)
    }

    /// What is retained while the broker is down gets there once it is back.
    pub(super) fn publish(&mut self, topic: String, payload: String, retain: bool) -> Checked {
        if retain {
            self.network.retained.insert(topic.clone(), payload.clone());
        }
        self.deliver(topic, payload, false)
    }

    fn deliver(&mut self, topic: String, payload: String, retained: bool) -> Checked {
        if !self.is_carrying() {
            return Ok(());
        }
        let suffix = if retained { ", retained" } else { "" };
        self.say(format!("< {topic} {payload}{suffix}"));
        let payload = payload.into();
        self.tell(Event::Message {
            topic,
            payload,
            retained,
        })
    }

    /// Carries a message of Hearth's to the device that it is for.
    pub(super) fn pass_on(&mut self, topic: &str, payload: &str) -> Checked {
        let valve = topic
            .strip_prefix("zigbee2mqtt/v")
            .and_then(|it| it.strip_suffix("/set"));
        let junk = || format!("payload: {payload} on {topic}");
        let reaches_boiler = self.reaches_boiler();
        if let Some(valve) = valve.and_then(|it| it.parse::<usize>().ok()) {
            self.say(format!("> {topic} {payload}"));
            let write = serde_json::from_str(payload).map_err(|_| junk())?;
            self.note_write(valve, &write)?;
            if self.is_carrying() && self.can_reach(valve) {
                self.valves[valve].inbox.push_back(write);
            }
        } else if ["OTGW/set/b/ctrlsetpt", "ems-esp/boiler", "b/flow"].contains(&topic) {
            let command: Value = serde_json::from_str(payload).map_err(|_| junk())?;
            let flow = command
                .get("data")
                .unwrap_or(&command)
                .as_f64()
                .ok_or_else(junk)?;
            self.note_flow(flow, reaches_boiler)?;
            if reaches_boiler {
                self.boiler.setpoint = Some((flow, self.now));
                if self.plan.source == Source::EmsEsp {
                    self.boiler.is_enabled = flow > 0.0;
                }
            }
        } else if ["OTGW/set/b/chenable", "b/enable"].contains(&topic) && reaches_boiler {
            self.boiler.is_enabled = !["0", "OFF"].contains(&payload);
        }
        Ok(())
    }

    pub(super) fn lose_broker(&mut self) {
        let noticed_at = self.now + self.rng.pick(&[0, KEEP_ALIVE]);
        self.network.fails_at.get_or_insert(noticed_at);
    }

    pub(super) fn keep_connected(&mut self) -> Checked {
        let has_failed = self
            .network
            .fails_at
            .take_if(|at| *at <= self.now)
            .is_some();
        if has_failed && std::mem::take(&mut self.network.has_session) {
            self.say("disconnected");
            return self.tell(Event::Connected(false));
        }
        if self.network.has_session || self.has(Fault::BrokerDown, 0) || !self.host.is_up() {
            return Ok(());
        }
        (self.network.has_session, self.network.fails_at) = (true, None);
        self.say("connected");
        self.checker.note_return(self.now);
        self.tell(Event::Connected(true))?;
        let mut retained = Vec::from_iter(self.network.retained.clone());
        while !retained.is_empty() {
            let (topic, payload) = retained.swap_remove(self.rng.below(retained.len()));
            self.deliver(topic, payload, true)?;
        }
        Ok(())
    }

    pub(super) fn announce_devices(&mut self) -> Checked {
        for room in 0..self.rooms.len() {
            self.publish(format!("w{room}"), "OFF".into(), true)?;
        }
        if self.plan.source.modulates() {
            self.announce_gateway()?;
        }
        if self.plan.streams {
            self.announce_home_assistant()?;
        }
        self.restart_bridge()
    }

    pub(super) fn announce_gateway(&mut self) -> Checked {
        let word = presence(self.has(Fault::GatewayOffline, 0));
        let topic = match self.plan.source {
            Source::EmsEsp => "ems-esp/status",
            Source::Esphome => "b/availability",
            _ => "OTGW/value/b",
        };
        self.publish(topic.into(), word.into(), true)
    }

    pub(super) fn announce_bridge(&mut self) -> Checked {
        let state = format!(
            r#"{{"state":"{}"}}"#,
            presence(self.has(Fault::BridgeDown, 0))
        );
        self.publish("zigbee2mqtt/bridge/state".into(), state, true)
    }

    pub(super) fn announce_valve(&mut self, valve: usize) -> Checked {
        if self.has(Fault::BridgeDown, 0) {
            return Ok(());
        }
        let state = format!(
            r#"{{"state":"{}"}}"#,
            presence(self.has(Fault::ValveOffline, valve))
        );
        self.publish(format!("zigbee2mqtt/v{valve}/availability"), state, true)
    }

    /// It repeats the last state of every valve, dead or not.
    pub(super) fn restart_bridge(&mut self) -> Checked {
        self.checker.note_return(self.now);
        self.announce_bridge()?;
        for valve in 0..self.valves.len() {
            self.announce_valve(valve)?;
            if let Some(state) = self.valves[valve].cached.clone() {
                self.publish(format!("zigbee2mqtt/v{valve}"), state, self.plan.retains)?;
            }
        }
        Ok(())
    }
}
