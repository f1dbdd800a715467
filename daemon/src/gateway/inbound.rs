//! Messages and readings, on their way to the agents.

use hearth_climate::{Age, Doubt, Measurement, Refusal, RelayNews};
use hearth_config::{Id, Output, SensorSource};
use hearth_drivers::{
    Reading,
    network::{self, Junk, RelayReport, SensorReport},
};
use log::Level;

use super::{
    Gateway, LARGEST_PAYLOAD, command,
    routes::Listener,
    story::Subject,
    topics::{self, Addressed},
};

impl Gateway {
    pub(super) fn receive(&mut self, topic: &str, payload: &[u8], retained: bool) {
        let text = (payload.len() <= LARGEST_PAYLOAD).then(|| String::from_utf8_lossy(payload));
        let text = text
            .as_deref()
            .ok_or_else(|| format!("it is over {} KiB", LARGEST_PAYLOAD / 1024));
        if let Some(addressed) = topics::addressed(self.house(), topic) {
            return self.receive_command(&addressed, text, retained);
        }
        for listener in self.routes.listeners(topic) {
            let heard = text.clone().and_then(|text| {
                match &listener {
                    Listener::Sensor(id) => self.hear_sensor(id, topic, text, retained),
                    Listener::Relay(id) => self.hear_relay(id, topic, text),
                }
                .map_err(|junk| junk.to_string())
            });
            if let Err(cause) = heard {
                let (subject, name) = match &listener {
                    Listener::Sensor(id) => (Subject::sensor(id), format!("sensor {id}")),
                    Listener::Relay(id) => (Subject::relay(id, None), format!("relay {id}")),
                };
                self.complain(subject, || {
                    format!("dropped a message from {name}: {cause}")
                });
            }
        }
    }

    pub(super) fn read(&mut self, id: &Id, reading: Reading, age: Age) {
        let Reading {
            temperature,
            humidity,
        } = reading;
        let units = self.house().units;
        let cause = match self.climate.read(
            id,
            Measurement {
                temperature,
                humidity,
                age,
            },
        ) {
            Ok(()) | Err(Doubt::Superseded) => return,
            Err(Doubt::OutOfRange(value)) => format!("{} is outside its range", units.show(value)),
            Err(Doubt::TooOld(taken)) => format!("it dates from {taken:.0}"),
        };
        self.complain(Subject::sensor(id), || {
            format!("dropped a reading from sensor {id}: {cause}")
        });
    }

    fn hear_sensor(
        &mut self,
        id: &Id,
        topic: &str,
        text: &str,
        retained: bool,
    ) -> Result<(), Junk> {
        let Some(SensorSource::Network(sensor)) = self.house().sensors.get(id).map(|it| &it.source)
        else {
            return Ok(());
        };
        match network::read_sensor(sensor, topic, text)? {
            Some(SensorReport::Reading { reading, taken }) => {
                let undated = if retained { Age::Retained } else { Age::Fresh };
                self.read(id, reading, taken.map_or(undated, Age::TakenAt));
            }
            Some(SensorReport::Online(false)) => self.climate.sensor_offline(id),
            // Only a good reading brings a sensor back.
            Some(SensorReport::Online(true)) | None => {}
        }
        Ok(())
    }

    fn hear_relay(&mut self, id: &Id, topic: &str, text: &str) -> Result<(), Junk> {
        let Some(relay) = self.house().relays.get(id) else {
            return Ok(());
        };
        let Output::Network(output) = &relay.output else {
            return Ok(());
        };
        let news = match network::read_relay(&output.device, topic, text)? {
            Some(RelayReport::Closed(closed)) => RelayNews::On(closed != relay.invert),
            Some(RelayReport::Online(online)) => RelayNews::Reachable(online),
            None => return Ok(()),
        };
        self.climate.hear(id, news);
        Ok(())
    }

    fn receive_command(&mut self, to: &Addressed<'_>, text: Result<&str, String>, retained: bool) {
        let house = self.house();
        let room = house.rooms.get_key_value(to.room).map(|(id, _)| id.clone());
        let subject = Subject {
            room: room.clone(),
            ..Subject::default()
        };
        if retained {
            // It would be obeyed again at every reconnect, over whatever was set since.
            return self.complain(subject, || "ignored a retained command".into());
        }
        let parsed = room
            .ok_or_else(|| command::unknown("room", to.room, house.rooms.keys().map(Id::as_str)))
            .and_then(|room| {
                let text =
                    text.map_err(|cause| Refusal(format!("the command was dropped: {cause}")))?;
                let command = match to.key {
                    Some(key) => command::bare(key, text, house.units)?,
                    None => command::json(text, house.units)?,
                };
                Ok((room, command))
            });
        if let Err(Refusal(cause)) = parsed.and_then(|(room, command)| self.obey(&room, &command)) {
            // A longer name is no room's, and the answer's topic might not fit in a packet.
            if to.room.len() <= 256 {
                self.publish(topics::error(self.house(), to.room, &cause));
            }
            self.complain(subject, || format!("refused a command: {cause}"));
        }
    }

    fn obey(&mut self, room: &Id, command: &hearth_climate::Command) -> Result<(), Refusal> {
        let changed = self.climate.obey(room, command)?;
        if changed {
            let text = format!("set {}", command.describe(self.house().units));
            self.log(Subject::room(room), Level::Info, text);
        }
        // A repeat need not wear the disk, unless the first may not have reached it.
        if changed || self.ledger.is_troubled() {
            self.ledger.want_save_for(room.clone());
        }
        Ok(())
    }
}
