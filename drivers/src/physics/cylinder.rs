//! A layered tank of hot water, and the household that draws from it.

use std::{collections::BTreeMap, time::Duration};

use hearth_config::{Config, Id, Tank};

use super::Source;

const LAYERS: usize = 10;
const LAYER_LITRES: f64 = 20.0;
/// What warms a layer by 1 K.
const LAYER_WATT_HOURS: f64 = 1.163 * LAYER_LITRES;
const USUAL_HEATER_WATTS: f64 = 3000.0;
const COIL_WATTS: f64 = 12_000.0;
const LAYER_LOSS_WATTS_PER_KELVIN: f64 = 0.15;
const CUPBOARD: f64 = 20.0;
const MAINS: f64 = 10.0;
/// What comes out of the tap, after mixing.
const TAP: f64 = 40.0;
const TAP_LITRES_PER_HOUR: f64 = 480.0;
/// Each day's draws: the minute of the day, and the litres at the tap.
const DRAWS: [(u64, u64); 6] = [
    (7 * 60, 48),
    (7 * 60 + 30, 40),
    (13 * 60, 8),
    (18 * 60, 16),
    (20 * 60, 48),
    (22 * 60, 8),
];

#[derive(Debug, Clone)]
pub(super) struct Cylinder {
    /// In °C, from the top down.
    layers: [f64; LAYERS],
    heater: Option<(Id, f64)>,
    coil_source: Option<Id>,
    valve: Option<Id>,
}

impl Cylinder {
    pub fn new(house: &Config, id: &Id, tank: &Tank, celsius: f64) -> Self {
        let with_watts = |relay: &Id| {
            let power = house.relays.get(relay).map(|it| it.power);
            let power = power.filter(|watts| *watts > 0);
            (relay.clone(), power.map_or(USUAL_HEATER_WATTS, f64::from))
        };
        Self {
            layers: [celsius; LAYERS],
            heater: tank.heater.as_ref().map(with_watts),
            coil_source: tank.coil_source.clone(),
            valve: house.rooms.get(id).and_then(|it| it.valve.clone()),
        }
    }

    /// The layer of the sensor at `place` of `count`, which are spread from top to bottom.
    pub fn layer_of(place: usize, count: usize) -> usize {
        match count {
            0 | 1 => LAYERS / 2,
            _ => 1 + place * (LAYERS - 3) / (count - 1),
        }
    }

    pub fn layer(&self, layer: usize) -> f64 {
        self.layers[layer]
    }

    /// `age` counts from a midnight. Adds what the coil takes from a boiler to its `drawn`.
    pub fn step(
        &mut self,
        hours: f64,
        age: Duration,
        is_on: impl Fn(&Id) -> bool,
        boilers: &mut BTreeMap<Id, Source>,
    ) {
        self.draw(hours, age);
        let bottom = self.layers[LAYERS - 1];
        let is_open = self.valve.as_ref().is_none_or(&is_on);
        let coil = self.coil_source.as_ref().filter(|_| is_open);
        let coil = coil.map_or(0.0, |source| match boilers.get_mut(source) {
            Some(boiler) => {
                let share = boiler.burner.output(bottom);
                boiler.drawn += share;
                share
            }
            None => f64::from(is_on(source)),
        });
        let heater = self.heater.iter().filter(|(relay, _)| is_on(relay));
        let watts = coil * COIL_WATTS + heater.map(|(_, watts)| watts).sum::<f64>();
        self.layers[LAYERS - 1] += watts * hours / LAYER_WATT_HOURS;
        for layer in &mut self.layers {
            *layer -= (*layer - CUPBOARD) * LAYER_LOSS_WATTS_PER_KELVIN * hours / LAYER_WATT_HOURS;
        }
        self.rise();
    }

    fn draw(&mut self, hours: f64, age: Duration) {
        let second = age.as_secs() % Duration::from_hours(24).as_secs();
        let is_drawing = DRAWS.iter().any(|&(minute, litres)| {
            let seconds = litres * 3600 / TAP_LITRES_PER_HOUR as u64;
            (minute * 60..minute * 60 + seconds).contains(&second)
        });
        if !is_drawing {
            return;
        }
        let hot_share = (TAP - MAINS) / (self.layers[0] - MAINS).max(TAP - MAINS);
        let moved = TAP_LITRES_PER_HOUR * hours * hot_share / LAYER_LITRES;
        for place in 0..LAYERS {
            let below = self.layers.get(place + 1).copied().unwrap_or(MAINS);
            self.layers[place] += (below - self.layers[place]) * moved;
        }
    }

    /// Heat from the bottom mixes with every layer above that is cooler.
    fn rise(&mut self) {
        let mean = |layers: &[f64]| layers.iter().sum::<f64>() / layers.len() as f64;
        let mut top = LAYERS - 1;
        while top > 0 && self.layers[top - 1] < mean(&self.layers[top..]) {
            top -= 1;
        }
        let mixed = mean(&self.layers[top..]);
        self.layers[top..].fill(mixed);
    }
}
