//! The mathematics, each piece checked against a slower and simpler method.

use hearth_config::{Load, PerDirection};
use proptest::{
    array::{uniform4, uniform16},
    collection::vec,
    prelude::*,
    test_runner::RngSeed,
};

use super::{
    cost::{BLOCKS, Cost, Duties, Sample},
    model::{
        CONSTANTS, Clock, FORECAST_SHARE, Inputs, Physics, SIZE, STATES, Sky, TRANSIENT, Vector,
        gains, prior,
    },
    pulses::{Pulses, StartBudget},
    solver::{dot, minimise},
};

fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_jacobian_matches_finite_differences(offsets in vec(-1.0..1.0, SIZE), hour in 0.0..24.0) {
        let loads = PerDirection { heat: Some(Load::Radiator), cool: Some(Load::Compressor) };
        let estimate: Vector = std::array::from_fn(|index| {
            prior(loads)[index] + offsets[index] * if CONSTANTS.contains(&index) { 1.5 } else { 3.0 }
        });
        let step = |estimate: &Vector| {
            let physics = Physics::of(estimate, loads, 1.0 / 120.0);
            let (clock, sky) = (Clock::at(hour), Sky { sun: 0.3, guess_error: -4.0 });
            let (air_gain, fabric_gain) = gains(estimate, clock, sky.sun);
            let inputs = Inputs {
                drive: PerDirection { heat: 1.0, cool: 0.0 },
                outdoors: -15.0 + estimate[FORECAST_SHARE] * sky.guess_error,
                air_gain: estimate[TRANSIENT] + air_gain,
                fabric_gain,
            };
            let state = std::array::from_fn(|part| estimate[part]);
            (physics.next(&state, &inputs), physics.jacobian(&state, &inputs, clock, sky))
        };
        let (_, jacobian) = step(&estimate);
        for index in 0..SIZE {
            let [below, above] = [-1e-5, 1e-5].map(|nudge| {
                let mut nudged = estimate;
                nudged[index] += nudge;
                step(&nudged).0
            });
            for part in 0..STATES {
                let measured = (above[part] - below[part]) / 2e-5 - f64::from(part == index);
                prop_assert!((measured - jacobian[part][index]).abs() < 1e-7, "{part} by {index}");
            }
        }
    }

    #[test]
    fn no_point_of_a_grid_beats_the_solver(
        roots in vec(vec(-1.0..1.0, 4), 4),
        slope in uniform4(-2.0..1.0),
        start in uniform4(prop_oneof![Just(0.0), Just(1.0), 0.0..1.0]),
    ) {
        let entry = |row: usize, column: usize| {
            dot(&roots[row], &roots[column]) + 0.001 * f64::from(row == column)
        };
        let hessian = [0, 1, 2, 3].map(|row| [0, 1, 2, 3].map(|column| entry(row, column)));
        let cost = |x: &[f64]| {
            (0..4).map(|row| x[row] * (dot(&hessian[row], x) / 2.0 + slope[row])).sum::<f64>()
        };
        let mut best = start;
        minimise(&hessian, &slope, &mut best);
        prop_assert!(best.iter().all(|value| (0.0..=1.0).contains(value)));
        for point in 0..11_u32.pow(4) {
            let x = [1, 11, 121, 1331].map(|digit| f64::from(point / digit % 11) / 10.0);
            prop_assert!(cost(&best) <= cost(&x) + 1e-9, "{x:?} beats {best:?}");
        }
    }

    #[test]
    fn no_small_change_makes_a_settled_plan_cheaper(
        moments in vec((17.0..22.0, uniform16(0.0..1.0), 0.0..2.0), 30),
        prices in uniform16(-0.2..1.0),
        mut duties in uniform16(0.0..1.0),
    ) {
        let sample = |(idle, effects, width): (f64, Duties, f64)| {
            Sample { weight: 0.5, idle, effects, lowest: 21.0, highest: 21.0 + width }
        };
        let samples: Vec<_> = moments.into_iter().map(sample).collect();
        let cost = |duties: &Duties| {
            let errors = samples.iter().map(|it| {
                let temperature = it.temperature(duties);
                it.weight * (temperature - temperature.clamp(it.lowest, it.highest)).powi(2)
            });
            let before = std::iter::once(&0.5).chain(duties);
            let moves = before.zip(duties).map(|(from, to)| 0.001 * (to - from).powi(2));
            errors.chain(moves).sum::<f64>() + dot(&prices, duties)
        };
        for _ in 0..3 {
            Cost { samples: &samples, prices, last_duty: 0.5 }.minimise(&mut duties);
        }
        for (block, nudge) in (0..BLOCKS).flat_map(|it| [(it, -0.01), (it, 0.01)]) {
            let mut other = duties;
            other[block] = f64::clamp(other[block] + nudge, 0.0, 1.0);
            prop_assert!(cost(&duties) <= cost(&other) + 1e-7, "block {block}");
        }
    }

    #[test]
    fn no_week_has_more_starts_than_the_load_allows(
        spells in vec((0.0..12.0, 1..1200_usize), 1..6),
        (load, per_hour) in prop::sample::select(vec![
            (Load::Underfloor, 1), (Load::Compressor, 3), (Load::Radiator, 4), (Load::Boiler, 6),
        ]),
    ) {
        let (mut budget, mut now, mut starts) = (StartBudget::of(load), 0.0, Vec::new());
        for (rest, greedy_starts) in spells {
            budget.wait(rest);
            now += rest;
            for _ in 0..greedy_starts {
                let wait = budget.hours_to_wait();
                budget.wait(wait);
                budget.spend();
                now += wait;
                starts.push(now);
            }
        }
        for too_many in starts.windows(168 * per_hour + 1) {
            prop_assert!(too_many[168 * per_hour] - too_many[0] >= 168.0 - 1e-6);
        }
    }

    #[test]
    fn pulses_deliver_their_duty(duty in 0.02..0.98) {
        let mut pulses = Pulses::new(StartBudget::of(Load::Radiator), (0.05, 0.05));
        pulses.duty = duty;
        let (mut is_on, mut minutes_on) = (false, 0.0);
        for _ in 0..6000 {
            if pulses.hours_to_switch(is_on) == 0.0 {
                is_on = !is_on;
                if is_on {
                    pulses.budget.spend();
                }
            }
            pulses.advance(1.0 / 60.0, is_on.into(), None);
            minutes_on += f64::from(is_on);
        }
        prop_assert!((minutes_on / 6000.0 - duty).abs() < 0.005);
    }
}
