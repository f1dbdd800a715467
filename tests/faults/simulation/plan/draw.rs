//! Generates a random house.

use super::{Circuit, Direction, Limit, Link, Place, Plan, Relay, Room, Sensor, Stage};
use crate::simulation::{MINUTE, Ms, SECOND, rng::Rng};

pub(super) const MINIMUM_TIMES: [Ms; 6] =
    [0, MINUTE, 3 * MINUTE, 3 * MINUTE, 5 * MINUTE, 10 * MINUTE];
pub(super) const DELAYS: [Ms; 5] = [0, 30 * SECOND, MINUTE, 3 * MINUTE, 10 * MINUTE];
pub(super) const POWER_LIMITS: [i64; 3] = [3300, 4500, 6500];
const NETWORKS: [Link; 5] = [
    Link::Mute,
    Link::Mqtt,
    Link::Zigbee,
    Link::Tasmota,
    Link::Shelly,
];

struct Builder<'a> {
    plan: Plan,
    rng: &'a mut Rng,
    /// The chance that a relay is on the network.
    networked: usize,
    /// The chance that a room is adaptive.
    adaptive: usize,
    /// Few houses have devices that report often, since readings are most of a run's cost.
    has_quick_devices: bool,
}

impl Plan {
    pub fn draw(rng: &mut Rng) -> Self {
        let is_adaptive = rng.percent(15);
        let mut builder = Builder {
            plan: Self {
                power_limit: rng.percent(30).then(|| rng.pick(&POWER_LIMITS)),
                has_rules: rng.percent(10),
                has_tariff: rng.percent(if is_adaptive { 60 } else { 3 }),
                has_forecast: rng.percent(if is_adaptive { 60 } else { 5 }),
                has_meter: rng.percent(8),
                has_holds: rng.percent(15),
                timezone: rng.pick(&["UTC", "Europe/Berlin", "America/New_York"]),
                ..Self::default()
            },
            networked: rng.pick(&[0, 0, 30, 30, 100]),
            adaptive: if is_adaptive { 60 } else { 0 },
            has_quick_devices: rng.percent(4),
            rng,
        };
        for _ in 0..builder.rng.pick(&[1, 1, 1, 2, 2, 3]) {
            builder.circuit();
        }
        builder.plan.outdoor = (builder.rng.percent(50)).then(|| builder.sensor(Place::Outdoors));
        builder.plan
    }
}

impl Builder<'_> {
    fn circuit(&mut self) {
        let is_plant = self.rng.percent(45);
        let mut circuit = Circuit {
            plant: is_plant.then(|| format!("plant{}", self.plan.circuits.len())),
            overrun: self.rng.pick(&DELAYS),
            changeover: self.rng.pick(&DELAYS),
            valve_time: if is_plant { self.rng.pick(&DELAYS) } else { 0 },
            idle_open: self.rng.percent(30),
            exercise: self.rng.pick(&["'7d'", "'6h'", "false"]),
            ..Circuit::default()
        };
        self.equip(&mut circuit);
        for _ in 0..if is_plant {
            self.rng.pick(&[1, 2, 2, 3])
        } else {
            1
        } {
            circuit.rooms.push(self.plan.rooms.len());
            self.room(is_plant);
        }
        self.plan.circuits.push(circuit);
    }

    fn equip(&mut self, circuit: &mut Circuit) {
        let (heat, cool) = (Some(Direction::Heat), Some(Direction::Cool));
        let kind = self.rng.below(6);
        circuit.stages = match kind {
            0 => vec![self.stage("electric", heat, "")],
            1 => vec![self.stage("boiler", heat, "")],
            2 => vec![
                self.stage("radiator", heat, ""),
                self.stage("compressor", cool, ""),
            ],
            3 => vec![
                self.stage("furnace", heat, ""),
                self.stage("furnace", heat, ", after = '20m', gap = 2"),
                self.stage("compressor", cool, ""),
            ],
            4 => vec![
                self.stage("compressor", None, ""),
                self.stage("electric", heat, ", after = '30m', gap = 3, backup = true"),
            ],
            _ => vec![
                self.stage("compressor", None, ""),
                Stage {
                    alone: true,
                    ..self.stage("furnace", heat, ", after = '40m', alone = true")
                },
            ],
        };
        circuit.pump = (kind == 1).then(|| self.accessory("pump"));
        circuit.fan = (kind >= 3).then(|| self.accessory("fan"));
        circuit.reversing =
            (kind >= 4).then(|| (self.accessory("reverser"), self.rng.pick(&Direction::BOTH)));
    }

    fn stage(
        &mut self,
        load: &'static str,
        direction: Option<Direction>,
        keys: &'static str,
    ) -> Stage {
        let watts = self.rng.pick(&[1000, 2000, 3000]);
        Stage {
            relay: self.relay(load, load, watts),
            direction,
            needs_fan: load != "furnace",
            alone: false,
            keys,
        }
    }

    fn accessory(&mut self, job: &str) -> usize {
        let watts = self.rng.pick(&[0, 60]);
        let place = self.relay(job, "accessory", watts);
        if self.rng.percent(80) {
            (
                self.plan.relays[place].min_on,
                self.plan.relays[place].min_off,
            ) = (0, 0);
        }
        place
    }

    fn relay(&mut self, job: &str, load: &'static str, watts: i64) -> usize {
        let (rng, place) = (&mut *self.rng, self.plan.relays.len());
        let link = if rng.percent(self.networked) {
            rng.pick(&NETWORKS)
        } else {
            Link::Wired
        };
        let can_lease = matches!(link, Link::Tasmota | Link::Shelly);
        let refresh = MINUTE
            * if self.has_quick_devices {
                2
            } else {
                rng.pick(&[15, 30, 60])
            };
        self.plan.relays.push(Relay {
            name: format!("{job}{place}"),
            circuit: self.plan.circuits.len(),
            link,
            invert: !can_lease && rng.percent(15),
            lease: (can_lease && rng.percent(70)).then(|| refresh * rng.pick(&[2, 3, 5])),
            refresh,
            min_on: rng.pick(&MINIMUM_TIMES),
            min_off: rng.pick(&MINIMUM_TIMES),
            watts,
            load,
        });
        place
    }

    fn room(&mut self, is_on_plant: bool) {
        let place = self.plan.rooms.len();
        let sensors = 0..self.rng.pick(&[1, 1, 1, 1, 2]);
        let room = Room {
            name: format!("room{place}"),
            circuit: self.plan.circuits.len(),
            valve: (is_on_plant && self.rng.percent(85))
                .then(|| self.relay("valve", "radiator", 5)),
            sensors: sensors.map(|_| self.sensor(Place::Air(place))).collect(),
            limit: self.rng.percent(25).then(|| Limit {
                sensor: self.sensor(Place::Floor(place)),
                min: 17,
                max: self.rng.within(26..=30),
            }),
            fallback_percent: self.rng.pick(&[0, 0, 20, 50]),
            has_window: self.rng.percent(30),
            target: self.rng.within(18..=22),
            combine: self.rng.pick(&["first", "mean", "min", "max"]),
            adaptive: self.rng.percent(self.adaptive),
            flex: self.plan.has_tariff && self.rng.percent(70),
            learned_fallback: self.rng.percent(60),
            scheduled: self.rng.percent(40),
            priority: self.rng.pick(&[0, 0, 1]),
        };
        self.plan.rooms.push(room);
    }

    fn sensor(&mut self, place: Place) -> usize {
        let number = self.plan.sensors.len();
        let every = match place {
            Place::Outdoors => 60 * MINUTE,
            _ if self.has_quick_devices => 2 * MINUTE,
            _ => self.rng.pick(&[15, 20, 30]) * MINUTE,
        };
        let link = match self.rng.percent(40) {
            true => Link::Wired,
            false => self.rng.pick(&NETWORKS),
        };
        self.plan.sensors.push(Sensor {
            name: format!("sensor{number}"),
            link,
            sleeps: link == Link::Tasmota && self.rng.percent(20),
            must_be_asked: link == Link::Shelly && self.rng.percent(30),
            place,
            every,
            timeout: every * self.rng.pick(&[2, 3, 6]),
        });
        number
    }
}
