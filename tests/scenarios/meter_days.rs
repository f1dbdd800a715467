//! Seeded houses under a meter's limit, while an oven, a car and a kettle come and go.

use std::ops::Range;

use crate::harness::{
    Dice,
    metered::{Metered, ROOMS, Reports, heaters},
};

const HOURS: u32 = 6;
const MINUTES: usize = HOURS as usize * 60;
const METERS: [Reports; 6] = [
    Reports::Now(10),
    Reports::Late(10, 20),
    Reports::Now(60),
    Reports::Mean(60),
    Reports::Now(300),
    Reports::Mean(300),
];
/// Each `load`, with its minimum times.
const LOADS: [(&str, f64); 3] = [("electric", 2.0), ("compressor", 5.0), ("underfloor", 10.0)];

/// The other loads' watts in each minute.
fn other_loads(dice: &mut Dice) -> Vec<f64> {
    let mut watts = vec![dice.pick(&[200.0, 500.0, 900.0]); MINUTES];
    let kettle = (2200.0, [2, 3, 4], [25, 70, 140]);
    let oven = (2500.0, [20, 45, 70], [65, 130, 250]);
    let car = (
        dice.pick(&[2300.0, 3700.0, 7400.0]),
        [40, 75, 110],
        [50, 170, 400],
    );
    for (power, runs, rests) in [kettle, oven, car] {
        let mut minute = 0;
        while minute < MINUTES {
            minute += dice.pick(&rests) + dice.pick(&[0, 1, 3, 7, 12, 18]);
            let run = dice.pick(&runs);
            (watts.iter_mut().skip(minute).take(run)).for_each(|it| *it += power);
            minute += run;
        }
    }
    watts
}

/// The watt-minutes by which a window may pass the limit. At any rise of the other loads, Hearth
/// may have been on course for the limit, but for the few minutes that a running load may borrow.
/// It has `reaction` minutes to notice and to end minimum runs, and from then on may have to be off.
fn unforeseeable(
    others: &[f64],
    window: Range<usize>,
    limit: f64,
    reaction: usize,
    largest: f64,
) -> f64 {
    let (mut excess, mut most) = (0.0, 0.0_f64);
    for minute in window.clone().rev() {
        let earlier = &others[minute.saturating_sub(reaction)..=minute];
        let least = earlier.iter().copied().fold(f64::MAX, f64::min);
        let has_risen = least < others[minute];
        excess += others[minute] - if has_risen { least.min(limit) } else { limit };
        if has_risen {
            let borrowed = (minute - window.start)
                .min((window.end - minute) / 2)
                .min(15);
            most = most.max(excess + largest * borrowed as f64);
        }
    }
    most.max(excess)
}

#[derive(Debug, Default)]
struct Tally {
    windows: u32,
    /// Those in which the other loads alone were over the limit.
    hopeless: u32,
    /// Of the rest, those that were over it, and the worst of them as a share of the limit.
    over: u32,
    worst: f64,
    /// Hearth's watts, and the most that foresight would have allowed, summed over the windows.
    used: f64,
    room: f64,
}

fn play(seed: u64, reports: Reports, window: u32, tally: &mut Tally) {
    let mut dice = Dice(seed);
    let count = dice.pick(&[2, 3, 5]);
    let watts = Vec::from_iter((0..count).map(|_| dice.pick(&[800, 1500, 2000, 3000])));
    let loads = Vec::from_iter(ROOMS[..count].iter().map(|id| (id, dice.pick(&LOADS))));
    let limit = dice.pick(&[4000.0, 5000.0, 8000.0]);
    let mut keys = format!("meter = {{ limit = {limit}, window = '{window}m' }}\n");
    for (id, (load, _)) in &loads {
        let priority = dice.pick(&[0, 0, 1]);
        keys += &format!("relays.{id}.load = '{load}'\nrooms.{id}.priority = {priority}\n");
    }
    let mut house = Metered::start(&[&heaters(&watts), &keys]);
    house.reports = reports;
    let others = other_loads(&mut dice);
    for (watts, minute) in others.iter().zip(1..) {
        house.draw(*watts, minute);
    }

    for (id, (_, least)) in &loads {
        let mut spans = house.switchings(id).windows(2);
        assert!(
            spans.all(|it| it[1] - it[0] > least - 0.01),
            "seed {seed}: {id} short-cycles"
        );
    }
    let unseen = match reports {
        Reports::Now(every) => every,
        Reports::Late(every, delay) => every + delay,
        Reports::Mean(every) => 2 * every,
        Reports::Never => unreachable!(),
    } as f64
        / 60.0;
    let min_on = loads.iter().map(|(_, it)| it.1).fold(0.0, f64::max);
    let reaction = (unseen + min_on).ceil() as usize;
    let largest = f64::from(*watts.iter().max().expect("a heater"));
    for start in (0..HOURS * 60).step_by(window as usize) {
        let (end, minutes) = (start + window, f64::from(window));
        let (mean, own) = (house.mean(start, end), house.own_mean(start, end));
        let window = start as usize..end as usize;
        let excused = unforeseeable(&others, window, limit, reaction, largest) / minutes;
        assert!(
            mean < limit + excused + 0.001,
            "seed {seed}, {reports:?}: {mean:.0} W from minute {start}, with {excused:.0} W excused"
        );
        tally.windows += 1;
        tally.hopeless += u32::from(mean - own > limit);
        if mean - own <= limit && mean > limit {
            (tally.over, tally.worst) = (tally.over + 1, tally.worst.max(mean / limit));
        }
        let room = (limit - (mean - own)).clamp(0.0, watts.iter().sum::<u32>().into());
        (tally.used, tally.room) = (tally.used + own.min(room), tally.room + room);
    }
}

/// `HEARTH_METER_SEEDS=40 … -- --nocapture` prints the figures of `docs/energy.md`.
#[test]
fn the_mean_passes_the_limit_only_by_what_could_not_be_foreseen() {
    let seeds = std::env::var("HEARTH_METER_SEEDS").map_or(2, |it| it.parse().unwrap());
    for (window, meters) in [(60, &METERS[..]), (15, &METERS[..4])] {
        for &reports in meters {
            let mut tally = Tally::default();
            for seed in 0..seeds {
                play(seed, reports, window, &mut tally);
            }
            let share = tally.used / tally.room;
            println!("{window} min, {reports:?}: {share:.3} of the room used, {tally:.2?}");
            assert!(share > 0.8, "{share}");
        }
    }
}
