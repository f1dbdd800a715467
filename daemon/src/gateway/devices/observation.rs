//! Observations in: the one place where what a device reports reaches the climate.

use hearth_climate::{ContactNews, Measurement, Refusal, Rejection, RelayNews};
use hearth_config::{BoilerReport, Id, ThermostatReport};

use crate::gateway::{Context, HouseEvent};

/// A fact about one device, wired or on the network.
#[derive(Debug, Clone)]
pub(in crate::gateway) enum Observation {
    Reading(Measurement),
    /// A reading that a broker or a bridge had cached.
    CachedReading(Measurement),
    /// The sensor reports that it cannot measure.
    SensorFailed {
        retained: bool,
    },
    SensorOffline,
    /// The sensor's bridge is offline.
    SensorCutOff,
    SensorReconnected,
    Contact(ContactNews),
    RelayLoad {
        on: bool,
        retained: bool,
    },
    RelayReachable(bool),
    /// The relay has switched its load off to protect itself, with this cause.
    RelayTripped(&'static str),
    Thermostat {
        report: ThermostatReport,
        is_cached: bool,
    },
    Boiler {
        report: BoilerReport,
        retained: bool,
    },
}

impl Observation {
    pub fn contact(open: bool) -> Self {
        match open {
            true => Self::Contact(ContactNews::Open),
            false => Self::Contact(ContactNews::Closed),
        }
    }

    /// An error says why a reading was not believed.
    pub(super) fn apply(self, cx: &mut Context, id: &Id) -> Result<(), Rejection> {
        let mut climate = cx.climate_mut();
        match self {
            Self::Reading(measurement) => climate.read(id, measurement)?,
            Self::CachedReading(measurement) => climate.read_cached(id, measurement)?,
            Self::SensorFailed { retained } => climate.sensor_failed(id, retained),
            Self::SensorOffline => climate.sensor_offline(id),
            Self::SensorCutOff => climate.sensor_cut_off(id),
            Self::SensorReconnected => climate.sensor_reconnected(id),
            Self::Contact(news) => climate.hear_contact(id, news),
            Self::RelayLoad { on, retained } => climate.hear(id, RelayNews::On { on, retained }),
            Self::RelayReachable(is_so) => climate.hear(id, RelayNews::Reachable(is_so)),
            Self::RelayTripped(cause) => climate.hear_trip(id, cause),
            Self::Boiler { report, retained } => climate.hear_boiler(id, report, retained),
            Self::Thermostat { report, is_cached } => {
                climate.hear_thermostat(id, report, is_cached)
            }
        }
        Ok(())
    }
}

/// Obeys what people have done to the thermostats themselves.
pub(in crate::gateway) fn obey_knobs(cx: &mut Context) {
    let commands = cx.climate_mut().take_knob_commands();
    for (room, instruction) in commands {
        let outcome = (cx
            .climate_mut()
            .follow(std::slice::from_ref(&room), &instruction))
        .pop();
        match outcome {
            Some(Ok(true)) => cx.emit(HouseEvent::CommandObeyed(room, instruction, None)),
            Some(Err(Refusal(cause))) => cx.emit(HouseEvent::CommandRefused(Some(room), cause)),
            Some(Ok(false)) | None => {}
        }
    }
}

/// Applies an observation that the climate cannot reject: any but a reading.
pub(in crate::gateway) fn observe(cx: &mut Context, device: &Id, observation: Observation) {
    let _ = observation.apply(cx, device);
}
