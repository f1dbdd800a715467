//! From a device's messages, and from its silence, to observations.

mod availability;
mod clocks;
mod coalescer;
mod dating;
mod observation;
mod outputs;
mod polling;
mod readings;
mod registry;
mod removed;
mod repeats;
pub(super) mod statestream;

use std::{collections::BTreeMap, mem, time::Duration};

use bdi::Time;
use hearth_climate::{ContactNews, ProblemKind};
use hearth_drivers::network::{self, Junk, Sample};

pub use self::registry::Listener;
use self::{
    availability::{Availability, Presence},
    clocks::DeviceClocks,
    polling::Poller,
    registry::{Decoded, Device},
};
pub(crate) use self::{
    coalescer::Coalescer,
    outputs::{Messages, last_messages},
};
pub(super) use self::{
    observation::{Observation, obey_knobs, observe},
    outputs::{actuate, repeat_for_bridges, steer_thermostats},
    registry::Registry,
    removed::{RemovedRelays, StoredRelay},
    repeats::BridgeRepeats,
};
use super::{Context, Inbound, Part, event_log::Subject};

/// Time for a bridge to restart, or for a device to find a restarted broker.
const GRACE: Duration = Duration::from_secs(5 * 60);
/// A broker that restarts delivers every device's last will, though no device has failed.
const WILLS_ARRIVE_FOR: Duration = Duration::from_secs(60);

#[derive(Debug, Default)]
pub(super) struct Devices {
    states: BTreeMap<Listener, State>,
    /// When each missing sensor or contact counts as lost.
    lost_at: BTreeMap<Listener, Time>,
    has_connected: bool,
    reconnected_at: Option<Time>,
    poller: Poller,
    clocks: DeviceClocks,
    stream: statestream::Stream,
    pub removed: RemovedRelays,
}

/// What is known of one network device. A reload keeps it, unless the device's topics change.
#[derive(Debug, Default)]
struct State {
    filters: Vec<String>,
    presence: Presence,
    last_sample: Option<Sample>,
    /// The device is out of reach, and its grace period is running.
    is_missing: bool,
    battery_is_low: bool,
    dropped: u64,
}

impl Devices {
    pub fn new(cx: &Context, stored: Vec<StoredRelay>) -> Self {
        let mut devices = Self {
            removed: RemovedRelays::restore(stored, &cx.config),
            ..Self::default()
        };
        devices.follow_registry(&cx.registry);
        devices.stream.follow_house(cx);
        devices
    }

    pub fn reload(&mut self, cx: &mut Context) {
        self.follow_registry(&cx.registry);
        let house = cx.config.clone();
        let sensors = house.sensors.keys().cloned().map(Listener::Sensor);
        let sensors = sensors.chain(house.thermostats.keys().cloned().map(Listener::Relay));
        for device in sensors.chain(house.contacts.keys().cloned().map(Listener::Contact)) {
            self.report_battery(cx, &device);
        }
        self.clocks.reload(cx);
        self.stream.follow_house(cx);
        self.review_stream(cx);
        self.poller.poll_all(cx);
    }

    fn follow_registry(&mut self, registry: &Registry) {
        let mut before = mem::take(&mut self.states);
        for (listener, device) in &registry.devices {
            let filters = device.filters();
            let kept = before.remove(listener).filter(|it| it.filters == filters);
            let state = State {
                filters,
                ..kept.unwrap_or_default()
            };
            self.states.insert(listener.clone(), state);
        }
    }

    /// The broker has connected.
    pub fn note_connection(&mut self, cx: &mut Context) {
        self.reconnected_at = mem::replace(&mut self.has_connected, true).then_some(cx.now);
        self.poller.poll_all(cx);
    }

    pub fn advance(&mut self, cx: &mut Context) {
        for (device, _) in Vec::from_iter(self.lost_at.extract_if(.., |_, at| *at <= cx.now)) {
            // A reload may have removed or replaced the device.
            if self.states.get(&device).is_some_and(|it| it.is_missing) {
                self.declare_lost(cx, &device);
            }
        }
        self.poller.poll_due(cx);
        self.review_stream(cx);
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let losses = self.lost_at.values().copied();
        (losses
            .chain(self.poller.deadline())
            .chain(self.stream.deadline(now))
            .chain(self.removed.deadline(now)))
        .min()
    }

    pub fn dropped(&self) -> impl Iterator<Item = (&Listener, u64)> {
        self.states.iter().map(|(it, state)| (it, state.dropped))
    }

    pub fn receive(&mut self, cx: &mut Context, message: Inbound<'_>) {
        self.receive_streamed(cx, message);
        for (from, device) in cx.registry.clone().on_topic(message.topic) {
            if let Err(cause) = self.interpret(cx, from, device, message) {
                self.reject(cx, from, "message", &cause);
            }
        }
    }

    /// An error says why the message is dropped.
    fn interpret(
        &mut self,
        cx: &mut Context,
        from: &Listener,
        device: &Device,
        message: Inbound<'_>,
    ) -> Result<(), String> {
        let (topic, text, retained) = (message.topic, message.text?, message.retained);
        if self.stream.follows(from) {
            return Ok(());
        }
        let ((_, id), decoded) = (from.kind_and_id(), device.decode(topic, text));
        if let Some(is_low) = device.battery_is_low(topic, text) {
            self.state(from).battery_is_low = is_low;
            self.report_battery(cx, from);
        }
        let has_failed = decoded.as_ref().is_err_and(Junk::is_failure);
        match device {
            Device::Sensor(..) if has_failed => {
                observe(cx, id, Observation::SensorFailed { retained });
                self.poller.retry_soon(cx.now, id);
            }
            Device::Contact(_) if has_failed => self.start_grace(cx.now, from),
            Device::Relay { device, invert } if !retained => {
                // A protection opens the relay, which with `invert` leaves the load on.
                if !invert && let Some(cause) = network::read_trip(device, topic, text) {
                    observe(cx, id, Observation::RelayTripped(cause));
                }
                if decoded.is_err()
                    && let Some(closed) = network::read_refusal(device, topic, text)
                {
                    // After a refused ON the load is off, which counts as retained since it is no
                    // sign of health. After a refused OFF the load is out of control.
                    let (on, retained) = (false, true);
                    let observation = match closed != *invert {
                        true => Observation::RelayLoad { on, retained },
                        false => Observation::RelayReachable(false),
                    };
                    observe(cx, id, observation);
                }
            }
            _ => {}
        }
        match decoded.map_err(|junk| junk.to_string())? {
            Decoded::Sample(sample) => self.read_sample(cx, from, sample, text, retained),
            Decoded::Open(open) if self.accept_value(cx.now, from, retained) => {
                observe(cx, id, Observation::contact(open));
            }
            Decoded::Load(on) => {
                self.removed.note_answer(id);
                if self.state(from).presence.note_value(cx.now, retained) || retained {
                    observe(cx, id, Observation::RelayLoad { on, retained });
                }
            }
            Decoded::Thermostat(report) => {
                // A bridge that has just started repeats its cache, even for a valve that is dead.
                let may_repeat = self.state(from).presence.may_repeat_position(cx.now);
                let is_cached = self.note_report(cx, from, retained) || may_repeat;
                observe(cx, id, Observation::Thermostat { report, is_cached });
            }
            Decoded::Boiler(report) => {
                let retained = self.note_report(cx, from, retained);
                observe(cx, id, Observation::Boiler { report, retained });
            }
            // A sleeping sensor reports "offline" after every reading.
            Decoded::Availability(Availability::Device(_))
                if matches!(from, Listener::Sensor(_))
                    && cx.config.sleeping_sensors.contains(id) => {}
            Decoded::Availability(report) => {
                if report == Availability::Bridge(true) && !retained {
                    cx.repeats.note_online(topic, cx.now);
                }
                self.note_availability(cx, from, report, retained);
            }
            Decoded::Open(_) | Decoded::Nothing => {}
        }
        Ok(())
    }

    /// A live report shows that the device is back. Says whether the report is from a cache.
    fn note_report(&mut self, cx: &mut Context, from: &Listener, retained: bool) -> bool {
        let presence = &mut self.state(from).presence;
        let was_reachable = presence.is_reachable();
        let is_live = presence.note_value(cx.now, retained) && !retained;
        if is_live && !was_reachable {
            observe(cx, from.kind_and_id().1, Observation::RelayReachable(true));
        }
        !is_live
    }

    fn note_availability(
        &mut self,
        cx: &mut Context,
        from: &Listener,
        report: Availability,
        retained: bool,
    ) {
        let follows_outage = (self.reconnected_at).is_some_and(|at| cx.now < at + WILLS_ARRIVE_FOR);
        let presence = &mut self.state(from).presence;
        let was_reachable = presence.is_reachable();
        let is_news = presence.note_availability(cx.now, report, retained);
        match (from, presence.is_reachable()) {
            (Listener::Relay(id), is_reachable) if is_news => {
                observe(cx, id, Observation::RelayReachable(is_reachable));
            }
            (Listener::Relay(_), _) => {}
            (Listener::Sensor(id), true) => {
                self.end_grace(from);
                observe(cx, id, Observation::SensorReconnected);
                self.poller.poll(cx, id);
            }
            (Listener::Contact(id), true) => {
                self.end_grace(from);
                if is_news {
                    observe(cx, id, Observation::Contact(ContactNews::Online));
                }
            }
            _ if report == Availability::Device(false) && !follows_outage => {
                self.declare_lost(cx, from);
            }
            _ if was_reachable => self.start_grace(cx.now, from),
            _ => {}
        }
    }

    /// Notes that a value has arrived. False for a cached value of a device that is lost.
    fn accept_value(&mut self, now: Time, from: &Listener, retained: bool) -> bool {
        let is_live = self.state(from).presence.note_value(now, retained);
        if is_live {
            self.end_grace(from);
        }
        is_live || self.state(from).is_missing
    }

    /// The device's last value stands for the grace period, which a second call does not lengthen.
    fn start_grace(&mut self, now: Time, device: &Listener) {
        if !mem::replace(&mut self.state(device).is_missing, true) {
            self.lost_at.insert(device.clone(), now + GRACE);
        }
    }

    fn end_grace(&mut self, device: &Listener) {
        self.lost_at.remove(device);
        self.state(device).is_missing = false;
    }

    fn declare_lost(&mut self, cx: &mut Context, device: &Listener) {
        self.end_grace(device);
        let is_offline = self.state(device).presence.device_is_offline;
        match device {
            Listener::Sensor(id) if is_offline => observe(cx, id, Observation::SensorOffline),
            Listener::Sensor(id) => observe(cx, id, Observation::SensorCutOff),
            Listener::Contact(id) => observe(cx, id, Observation::Contact(ContactNews::Offline)),
            Listener::Relay(_) => {}
        }
    }

    fn report_battery(&self, cx: &mut Context, device: &Listener) {
        let mut name = device.to_string();
        let part = match device {
            // A thermostat's own thermometer has no battery of its own.
            Listener::Sensor(id) if cx.config.is_built_in(id) => return,
            Listener::Sensor(id) => Part::Sensor(id.clone()),
            Listener::Contact(id) => Part::Contact(id.clone()),
            Listener::Relay(id) => {
                let room = cx.config.thermostats.get(id).and_then(|it| it.room.clone());
                let Some(room) = room else { return };
                name = format!("thermostat {id}");
                Part::Thermostat {
                    id: id.clone(),
                    room,
                }
            }
        };
        let is_low = self.states.get(device).is_some_and(|it| it.battery_is_low);
        let text = is_low.then(|| format!("The battery of {name} is low. Replace it."));
        cx.set_problem(part, ProblemKind::BatteryLow, text.as_deref());
    }

    fn reject(&mut self, cx: &mut Context, from: &Listener, what: &str, cause: &str) {
        if let Some(state) = self.states.get_mut(from) {
            state.dropped += 1;
        }
        let subject = match from {
            Listener::Sensor(id) | Listener::Contact(id) => Subject::Sensor(id.clone()),
            Listener::Relay(id) => Subject::Relay(id.clone(), None),
        };
        let house = cx.config.clone();
        cx.warn(subject, || {
            format!("dropped a {what} from {}: {cause}", from.name(&house))
        });
    }

    /// Only for a device of the registry.
    fn state(&mut self, device: &Listener) -> &mut State {
        self.states.entry(device.clone()).or_default()
    }
}
