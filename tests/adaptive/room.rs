//! A simulated room, unlike Hearth's model on purpose: its emitter is late and not linear, its wall
//! has layers, its leaks grow with the cold, and its thermometer also feels the wall.

use std::{collections::VecDeque, f64::consts::TAU};

/// Seeded noise.
#[derive(Debug, Clone)]
pub struct Rng(pub u64);

impl Rng {
    /// From 0 to 1.
    pub fn roll(&mut self) -> f64 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 40) as f64 / f64::from(1 << 24)
    }
}

/// Coldest at 03:00, with a front every few days.
pub fn outdoors(mean: f64, hour: f64) -> f64 {
    mean - 4.0 * (TAU * (hour - 3.0) / 24.0).cos() + 2.0 * (TAU * hour / 89.0).sin()
}

/// From 0 to 1.
pub fn sun(hour: f64) -> f64 {
    (-(TAU * hour / 24.0).cos()).max(0.0) * (0.7 + 0.3 * (hour / 7.0).sin())
}

/// Heat is in W, and stores are in Wh/K.
#[derive(Debug, Clone)]
pub struct Room {
    pub id: &'static str,
    /// Each relay with its power, which is negative for cooling.
    pub sources: Vec<(&'static str, f64)>,
    /// A relay without which the sources give nothing.
    pub burner: Option<&'static str>,
    /// Zero is a fan heater, which gives all its heat to the air at once.
    pub emitter_store: f64,
    pub air_store: f64,
    /// In W/K, beyond the usual leaks.
    pub draught: f64,
    pub extra_heat: f64,
    pub air: f64,
    emitter: f64,
    wall: [f64; 3],
    probe: f64,
    pipe: VecDeque<f64>,
    people: f64,
}

impl Room {
    pub fn new(id: &'static str, sources: &[(&'static str, f64)], air: f64, outdoors: f64) -> Self {
        Self {
            id,
            sources: sources.to_vec(),
            burner: None,
            emitter_store: 20.0,
            air_store: 170.0,
            draught: 0.0,
            extra_heat: 0.0,
            air,
            emitter: air,
            wall: [0.09, 0.3, 0.7].map(|depth| air + depth * (outdoors - air)),
            probe: air,
            pipe: [0.0; 2].into(),
            people: 80.0,
        }
    }

    pub fn felt(&self) -> f64 {
        self.probe
    }

    /// One minute, in which the sources gave this mean power.
    pub fn live(&mut self, power: f64, hour: f64, outdoors: f64, rng: &mut Rng) {
        if rng.roll() < 1.0 / 60.0 {
            self.people = 30.0 + 100.0 * rng.roll();
        }
        self.pipe.push_back(power);
        let arrived = self.pipe.pop_front().unwrap_or_default();
        let (excess, cold) = (self.emitter - self.air, self.air - outdoors);
        let emitted = 22.0 * excess * excess.abs().powf(0.3);
        let leaked = cold * (8.0 + 1.5 * cold.abs().sqrt() + self.draught);
        let [inner, middle, outer] = self.wall;
        let through = [
            260.0 * (self.air - inner),
            110.0 * (inner - middle),
            60.0 * (middle - outer),
            80.0 * (outer - outdoors),
        ];
        let gains = self.people + 200.0 * sun(hour) + self.extra_heat;
        let (to_air, to_wall) = if self.emitter_store > 0.0 {
            self.emitter += (arrived - emitted) / self.emitter_store / 60.0;
            (0.85 * emitted, 0.15 * emitted)
        } else {
            (power, 0.0)
        };
        self.air += (to_air + gains - leaked - through[0]) / self.air_store / 60.0;
        self.wall[0] += (to_wall + through[0] - through[1]) / 500.0 / 60.0;
        self.wall[1] += (through[1] - through[2]) / 700.0 / 60.0;
        self.wall[2] += (through[2] - through[3]) / 400.0 / 60.0;
        self.probe += (0.98 * self.air + 0.02 * inner - self.probe) / 3.0;
    }
}
