//! Drawing a house by lot.

use super::{Circuit, Limit, Link, Place, Plan, Relay, Room, Sensor, Stage, Way};
use crate::simulation::{MINUTE, Ms, SECOND, dice::Dice};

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
    dice: &'a mut Dice,
    /// The chance that a relay is on the network.
    networked: usize,
    /// The chance that a room is adaptive.
    adaptive: usize,
    /// Few houses have them, since readings are most of a run's cost.
    has_quick_devices: bool,
}

impl Plan {
    pub fn draw(dice: &mut Dice) -> Self {
        let mut builder = Builder {
            plan: Self {
                power_limit: dice.percent(30).then(|| dice.pick(&POWER_LIMITS)),
                has_rules: dice.percent(10),
                timezone: dice.pick(&["UTC", "Europe/Berlin", "America/New_York"]),
                ..Self::default()
            },
            networked: dice.pick(&[0, 0, 30, 30, 100]),
            adaptive: dice.pick(&[0, 0, 0, 0, 50]),
            has_quick_devices: dice.percent(4),
            dice,
        };
        for _ in 0..builder.dice.pick(&[1, 1, 1, 2, 2, 3]) {
            builder.circuit();
        }
        builder.plan.outdoor = (builder.dice.percent(50)).then(|| builder.sensor(Place::Outdoors));
        builder.plan
    }
}

impl Builder<'_> {
    fn circuit(&mut self) {
        let is_plant = self.dice.percent(45);
        let mut circuit = Circuit {
            plant: is_plant.then(|| format!("plant{}", self.plan.circuits.len())),
            overrun: self.dice.pick(&DELAYS),
            changeover: self.dice.pick(&DELAYS),
            valve_time: if is_plant { self.dice.pick(&DELAYS) } else { 0 },
            idle_open: self.dice.percent(30),
            exercise: self.dice.pick(&["'7d'", "'6h'", "false"]),
            ..Circuit::default()
        };
        self.equip(&mut circuit);
        for _ in 0..if is_plant {
            self.dice.pick(&[1, 2, 2, 3])
        } else {
            1
        } {
            circuit.rooms.push(self.plan.rooms.len());
            self.room(is_plant);
        }
        self.plan.circuits.push(circuit);
    }

    fn equip(&mut self, circuit: &mut Circuit) {
        let (heat, cool) = (Some(Way::Heat), Some(Way::Cool));
        let kind = self.dice.below(6);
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
            (kind >= 4).then(|| (self.accessory("reverser"), self.dice.pick(&Way::BOTH)));
    }

    fn stage(&mut self, load: &'static str, way: Option<Way>, keys: &'static str) -> Stage {
        let watts = self.dice.pick(&[1000, 2000, 3000]);
        Stage {
            relay: self.relay(load, load, watts),
            way,
            needs_fan: load != "furnace",
            alone: false,
            keys,
        }
    }

    fn accessory(&mut self, job: &str) -> usize {
        let watts = self.dice.pick(&[0, 60]);
        let place = self.relay(job, "accessory", watts);
        if self.dice.percent(80) {
            (
                self.plan.relays[place].min_on,
                self.plan.relays[place].min_off,
            ) = (0, 0);
        }
        place
    }

    fn relay(&mut self, job: &str, load: &'static str, watts: i64) -> usize {
        let (dice, place) = (&mut *self.dice, self.plan.relays.len());
        let link = if dice.percent(self.networked) {
            dice.pick(&NETWORKS)
        } else {
            Link::Wired
        };
        let can_lease = matches!(link, Link::Tasmota | Link::Shelly);
        let refresh = MINUTE
            * if self.has_quick_devices {
                2
            } else {
                dice.pick(&[15, 30, 60])
            };
        self.plan.relays.push(Relay {
            name: format!("{job}{place}"),
            circuit: self.plan.circuits.len(),
            link,
            invert: !can_lease && dice.percent(15),
            lease: (can_lease && dice.percent(70)).then(|| refresh * dice.pick(&[2, 3, 5])),
            refresh,
            min_on: dice.pick(&MINIMUM_TIMES),
            min_off: dice.pick(&MINIMUM_TIMES),
            watts,
            load,
        });
        place
    }

    fn room(&mut self, is_on_plant: bool) {
        let place = self.plan.rooms.len();
        let sensors = 0..self.dice.pick(&[1, 1, 1, 1, 2]);
        let room = Room {
            name: format!("room{place}"),
            circuit: self.plan.circuits.len(),
            valve: (is_on_plant && self.dice.percent(85))
                .then(|| self.relay("valve", "radiator", 5)),
            sensors: sensors.map(|_| self.sensor(Place::Air(place))).collect(),
            limit: self.dice.percent(25).then(|| Limit {
                sensor: self.sensor(Place::Floor(place)),
                min: 17,
                max: self.dice.within(26..=30),
            }),
            fallback_percent: self.dice.pick(&[0, 0, 20, 50]),
            has_window: self.dice.percent(30),
            target: self.dice.within(18..=22),
            combine: self.dice.pick(&["first", "mean", "min", "max"]),
            adaptive: self.dice.percent(self.adaptive),
            scheduled: self.dice.percent(40),
            priority: self.dice.pick(&[0, 0, 1]),
        };
        self.plan.rooms.push(room);
    }

    fn sensor(&mut self, place: Place) -> usize {
        let number = self.plan.sensors.len();
        let every = match place {
            Place::Outdoors => 60 * MINUTE,
            _ if self.has_quick_devices => 2 * MINUTE,
            _ => self.dice.pick(&[15, 20, 30]) * MINUTE,
        };
        self.plan.sensors.push(Sensor {
            name: format!("sensor{number}"),
            link: if self.dice.percent(40) {
                Link::Wired
            } else {
                self.dice.pick(&NETWORKS)
            },
            place,
            every,
            timeout: every * self.dice.pick(&[2, 3, 6]),
        });
        number
    }
}
