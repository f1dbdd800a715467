//! The messages of the whole house's meter, and its problem.

use hearth_climate::ProblemKind;
use hearth_config::{Config, Meter};
use hearth_drivers::network;

use super::{Context, Inbound, Part, event_log::Subject};

#[derive(Debug, Default)]
pub(super) struct MeterInput {
    /// The messages that made no sense, since the start.
    pub dropped: u64,
}

/// The house's meter, if it reports on `topic`.
pub(super) fn on_topic<'a>(house: &'a Config, topic: &str) -> Option<&'a Meter> {
    house.meter.as_ref().filter(|it| it.topic == topic)
}

impl MeterInput {
    pub fn receive(&mut self, cx: &mut Context, message: Inbound<'_>) {
        let Some(meter) = on_topic(&cx.config, message.topic) else {
            return;
        };
        let watts = (message.text.map_err(String::from))
            .and_then(|text| network::read_meter(meter, text).map_err(|junk| junk.to_string()));
        match watts {
            // A retained reading may be of any age.
            Ok(_) if message.retained => {}
            Ok(watts) => {
                cx.climate_mut().read_meter(watts);
                cx.changes += 1;
            }
            Err(cause) => {
                self.dropped += 1;
                cx.warn(Subject::Meter, || {
                    format!("dropped a message from the meter: {cause}")
                });
            }
        }
    }

    pub fn review(&self, cx: &mut Context) {
        let lost = (cx.config.meter.as_ref()).filter(|_| cx.climate().is_meter_lost());
        let text = lost.map(|Meter { topic, limit, .. }| {
            format!(
                "The meter sends no readings on {topic}. Hearth keeps its own loads to {limit} W, \
                 but the whole house may draw more."
            )
        });
        cx.set_problem(Part::Meter, ProblemKind::Meter, text.as_deref());
    }
}
