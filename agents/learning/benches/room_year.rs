//! The time that one adaptive room takes for a year: a reading every 30 s, and a plan every five
//! minutes. `cargo bench -p hearth-learning`

#![expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]

use std::{
    error::Error,
    f64::consts::TAU,
    time::{Duration, Instant},
};

use bdi::Time;
use hearth_config::{Direction, House, PerDirection, Temperature};
// By its first name, so that this file also builds at the first release.
use hearth_learning::{Outlook as Horizon, RoomModel, Surroundings};

const STEP: Duration = Duration::from_secs(30);
const STEPS_IN_PLAN: u32 = 10;
const STEPS_IN_DAY: u32 = 2880;
/// The steps of the day at which 21 °C and the setback begin.
const SCHEDULE: [(u32, i16); 2] = [(780, 21), (2700, 17)];

fn main() -> Result<(), Box<dyn Error>> {
    for (load, power, lag) in [
        ("electric", 12.0, 0.1),
        ("radiator", 10.0, 0.4),
        ("underfloor", 7.0, 3.0),
    ] {
        let file = format!(
            "sensors.room = {{ type = 'mqtt', topic = 'room' }}
             relays.room = {{ type = 'gpio', pin = 5, load = '{load}' }}
             rooms.room = {{ sensor = 'room', heat = 'room', control = 'adaptive' }}"
        );
        let house = House::parse(&file, "hearth.toml".as_ref())?;
        let began = Instant::now();
        let error = year(&house, power, lag).ok_or("the house has no room")?;
        let seconds = began.elapsed().as_secs_f64();
        println!("{load:10} {seconds:.2} s a room-year, held to {error:.2} K by day");
    }
    Ok(())
}

/// Heats a room at `power` K/h after `lag` hours. Returns the RMS error at the day's target.
fn year(house: &House, power: f64, lag: f64) -> Option<f64> {
    let at = |step: u32| Time::from_start(STEP * step);
    let mut model = RoomModel::new(house.rooms.values().next()?, house, None, at(0));
    let (mut emitter, mut air, mut fabric, mut is_on) = (0.0, 20.0, 19.0, false);
    let (mut horizon, mut squares, mut count) = (Horizon::default(), 0.0, 0.0);
    for step in 0..365 * STEPS_IN_DAY {
        let (today, hours) = (step % STEPS_IN_DAY, f64::from(step) / 120.0);
        if step == 0 || SCHEDULE.iter().any(|&(from, _)| from == today) {
            let days = (step / STEPS_IN_DAY..).take(3);
            let changes = days.flat_map(|day| SCHEDULE.map(|it| (day * STEPS_IN_DAY + it.0, it.1)));
            let entry = |(from, target)| {
                let heat = Some(Temperature::whole_celsius(target));
                (at(from), PerDirection { heat, cool: None })
            };
            horizon = Horizon(changes.map(entry).collect());
            model.start_afresh(Direction::Heat);
        }
        let switches = model.time_to_switch(is_on).is_some_and(|it| it < STEP);
        if switches && !is_on {
            model.count_start(Direction::Heat);
        }
        is_on ^= switches;
        let heat = f64::from(u8::from(is_on));
        let outdoors = 4.0 - 4.0 * (TAU * hours / 24.0).cos() + 4.0 * (hours / 17.0).sin();
        let surroundings = Surroundings {
            drive: PerDirection { heat, cool: 0.0 },
            outdoors: Some(outdoors),
            is_disturbed: false,
        };
        model.observe(at(step), f64::from(today) / 120.0, surroundings);
        model.feel(
            Temperature::from_celsius(f64::round(air * 16.0) / 16.0),
            true,
        );
        if step % STEPS_IN_PLAN == 0 {
            model.plan(&horizon);
        }
        emitter += (heat - emitter) / lag / 120.0;
        air += (power * emitter + 1.2 * (fabric - air) + 0.1 * (outdoors - air) + 0.3) / 120.0;
        fabric += (0.25 * (air - fabric) + 0.02 * (outdoors - fabric)) / 120.0;
        if (SCHEDULE[0].0..SCHEDULE[1].0).contains(&today) {
            (squares, count) = (squares + (air - 21.0).powi(2), count + 1.0);
        }
    }
    Some((squares / count).sqrt())
}
