//! The rooms' own sensors: plain MQTT devices, or entities that Home Assistant streams.

use super::{Fault, World};
use crate::simulation::{MINUTE, Ms, checker::Checked};

const REPORTS_EVERY: Ms = 10 * MINUTE;

impl World {
    /// Whether the room has a sensor, and nothing comes from it.
    pub(super) fn is_blind(&self, room: usize) -> bool {
        self.has(Fault::SensorSilent, room)
            || (self.plan.rooms[room].has_sensor && self.has(Fault::HomeAssistantDown, 0))
    }

    pub(super) fn measure(&mut self, index: usize) -> Checked {
        let is_at_limit = self.has(Fault::LimitReached, index);
        let room = &mut self.rooms[index];
        let (air, (said, was_at_limit, at)) = (room.air, room.said);
        let is_news = (air - said).abs() >= 0.2 || is_at_limit != was_at_limit;
        if !is_news && self.now < at + REPORTS_EVERY {
            return Ok(());
        }
        room.said = (air, is_at_limit, self.now);
        if self.plan.streams {
            self.stream_room(index)?;
        } else if self.plan.rooms[index].has_sensor && !self.is_blind(index) {
            self.publish(format!("t/z{index}"), format!("{air:.1}"), false)?;
        }
        if self.plan.rooms[index].has_limit {
            let floor = if is_at_limit { "27.5" } else { "25.5" };
            self.publish(format!("t/floor{index}"), floor.into(), false)?;
        }
        Ok(())
    }

    fn stream_room(&mut self, room: usize) -> Checked {
        // Like any Home Assistant, this one has another entity, which shows now and then that it lives.
        self.stream("half_hours", (self.now / (30 * MINUTE)).to_string())?;
        let state = match self.has(Fault::SensorSilent, room) {
            true => "unavailable".into(),
            false => format!("{:.1}", self.rooms[room].air),
        };
        match self.plan.rooms[room].has_sensor {
            true => self.stream(&format!("z{room}"), state),
            false => Ok(()),
        }
    }

    /// Only a change is streamed, and it is retained.
    fn stream(&mut self, sensor: &str, state: String) -> Checked {
        let topic = format!("homeassistant/statestream/sensor/{sensor}/state");
        let is_change = self.network.retained.get(&topic) != Some(&state);
        match is_change && !self.has(Fault::HomeAssistantDown, 0) {
            true => self.publish(topic, state, true),
            false => Ok(()),
        }
    }

    /// It is set to retain its birth and its will.
    pub(super) fn announce_home_assistant(&mut self) -> Checked {
        self.checker.note_home_assistant();
        let is_down = self.has(Fault::HomeAssistantDown, 0);
        self.publish(
            "homeassistant/status".into(),
            super::network::presence(is_down).into(),
            true,
        )
    }
}
