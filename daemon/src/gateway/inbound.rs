//! What devices say, on its way to the agents.

use hearth_climate::{Age, Doubt, Measurement, RelayNews};
use hearth_config::{Id, Output, SensorSource};
use hearth_drivers::{
    Reading,
    network::{self, Junk, RelayReport, SensorReport},
};

use super::{Gateway, LARGEST_PAYLOAD, routes::Listener, story::Subject, topics};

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
                    Listener::Relay(id) => self.hear_relay(id, topic, text, retained),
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

    fn hear_relay(&mut self, id: &Id, topic: &str, text: &str, retained: bool) -> Result<(), Junk> {
        let Some(relay) = self.house().relays.get(id) else {
            return Ok(());
        };
        let Output::Network(output) = &relay.output else {
            return Ok(());
        };
        let news = match network::read_relay(&output.device, topic, text)? {
            Some(RelayReport::Closed(closed)) => RelayNews::On {
                on: closed != relay.invert,
                retained,
            },
            Some(RelayReport::Online(online)) => RelayNews::Reachable(online),
            None => return Ok(()),
        };
        self.climate.hear(id, news);
        Ok(())
    }
}
