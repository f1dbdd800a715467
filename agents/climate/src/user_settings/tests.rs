use std::{path::Path, time::Duration};

use hearth_config::{Aim, House, Temperature, Units};
use proptest::{option, prelude::*, sample::select, test_runner::RngSeed};

use super::*;

const HOUSE: &str = "
timezone = 'UTC'
schedules.day = [{ at = '07:00', target = [21, 25] }, { at = '22:00', preset = 'eco' }]
sensors.t = { type = 'mqtt', topic = 't' }
relays = { h = { type = 'gpio', pin = 5 }, c = { type = 'gpio', pin = 6 }, f = { type = 'gpio', pin = 7 } }
[rooms.r]
sensor = 't'
heat = 'h'
cool = 'c'
fan = 'f'
presets = { eco = 17, away = [12, 30] }
";

fn house(has_schedule: bool) -> House {
    let schedule = if has_schedule { "schedule = 'day'" } else { "" };
    House::parse(&format!("{HOUSE}{schedule}"), Path::new("test.toml")).unwrap()
}

fn start() -> Timestamp {
    "2027-01-11T12:00:00Z".parse().unwrap()
}

fn minutes(count: u32) -> Duration {
    Duration::from_mins(count.into())
}

fn degrees() -> impl Strategy<Value = Temperature> {
    (8_i16..30).prop_map(Temperature::whole_celsius)
}

fn settings() -> impl Strategy<Value = Command> {
    let rarely = |value| option::weighted(0.25, value);
    let targets = (
        option::of(degrees()),
        rarely(degrees().boxed()),
        rarely(degrees().boxed()),
    );
    let preset = option::weighted(0.3, select(vec!["eco", "away", "none"]));
    let mode = option::weighted(0.3, select(Mode::ALL.to_vec()));
    let fan = option::weighted(0.2, any::<bool>());
    (targets, preset, mode, fan).prop_map(|((target, low, high), preset, mode, fan)| Command {
        targets: match preset {
            Some(_) => Targets::default(),
            None => Targets { target, low, high },
        },
        preset: preset.map(Into::into),
        mode,
        fan,
        ..Command::default()
    })
}

fn shift() -> impl Strategy<Value = Instruction> {
    (-3_i16..4, select(vec!["a", "b"])).prop_map(|(kelvin, by)| Instruction {
        by: by.into(),
        hold: Some(HoldCommand::Shift(Delta::millikelvin(kelvin * 1000))),
        ..Instruction::default()
    })
}

fn holiday() -> impl Strategy<Value = Instruction> {
    (option::of(1..3000_u32), 1..9000_u32, degrees()).prop_map(|(from, length, target)| {
        let holiday = Holiday {
            from: from.map(|it| Lasts::For(minutes(it))),
            until: Some(Lasts::For(minutes(length))),
            target: Some(Aim::One(target)),
            preset: None,
        };
        Instruction {
            hold: Some(HoldCommand::Holiday(holiday)),
            ..Instruction::default()
        }
    })
}

fn timed(mut command: Command, length: u32) -> Instruction {
    command.lasts = Some(Lasts::For(minutes(length)));
    command.into()
}

fn instruction() -> impl Strategy<Value = Instruction> {
    let end = (1..12_u64).prop_map(|id| Instruction {
        end: Some(id),
        ..Instruction::default()
    });
    prop_oneof![
        3 => settings().prop_map(Instruction::from),
        4 => (settings(), 2..4000_u32).prop_map(|(command, length)| timed(command, length)),
        1 => shift(),
        1 => holiday(),
        1 => end,
    ]
}

/// Each instruction, with the minutes that pass before it.
fn past() -> impl Strategy<Value = Vec<(u32, Instruction)>> {
    prop::collection::vec((0..300_u32, instruction()), 0..12)
}

struct Room<'a> {
    programme: Programme<'a>,
    settings: UserSettings,
    now: Timestamp,
    last_id: u64,
}

impl<'a> Room<'a> {
    fn after(house: &'a House, past: &[(u32, Instruction)]) -> Self {
        let mut room = Self {
            programme: Programme::of(&house.rooms[0], house),
            settings: UserSettings::default(),
            now: start(),
            last_id: 0,
        };
        for (wait, instruction) in past {
            room.now += minutes(*wait);
            room.settings.expire(room.now);
            room.obey(instruction);
        }
        room
    }

    fn obey(&mut self, instruction: &Instruction) -> u64 {
        let mut settings = self.settings.clone();
        self.last_id += 1;
        let obeyed = settings.obey(instruction, self.last_id, self.programme, self.now);
        if obeyed.is_ok() {
            self.settings = settings;
        }
        self.last_id
    }

    fn end(&mut self, id: u64) {
        self.obey(&Instruction {
            end: Some(id),
            ..Instruction::default()
        });
    }

    fn holds(&self) -> Vec<HoldView> {
        let outlook = self.settings.outlook(self.programme, self.now);
        [outlook.holds, outlook.planned].concat()
    }

    /// The setpoint now, and at each of the next changes.
    fn future(&self) -> Vec<(Timestamp, Setpoint)> {
        let next = |&at: &Timestamp| self.settings.next_change(self.programme, at);
        let moments = std::iter::successors(Some(self.now), next).take(30);
        Vec::from_iter(moments.map(|at| (at, self.settings.setpoint(self.programme, at))))
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(14),
        failure_persistence: None,
        ..ProptestConfig::with_cases(1000)
    })]

    /// A command may replace a hold, as the manual says. Whatever it does not replace comes back.
    #[test]
    fn ending_a_hold_restores_exactly_what_was_beneath_it(
        has_schedule: bool,
        past in past(),
        new in prop_oneof![4 => settings().prop_map(|it| timed(it, 1)), 1 => shift(), 1 => holiday()],
    ) {
        let house = house(has_schedule);
        let mut room = Room::after(&house, &past);
        let (future, holds) = (room.future(), room.holds());
        let id = room.obey(&new);
        let beneath = Vec::from_iter(room.holds().into_iter().filter(|it| it.id != id));
        let may_replace = holds.len() >= 7 || holds.iter().any(|it| match &new.hold {
            Some(HoldCommand::Shift(_)) => it.kind == HoldKind::Shift && it.by == new.by,
            Some(_) => it.kind == HoldKind::Holiday,
            None => {
                let is_repeat = room.holds().iter().any(|new| new.id == it.id && new.until != it.until);
                is_repeat || it.until.is_some_and(|until| until <= room.now + minutes(1))
            }
        });
        prop_assert!(may_replace || beneath == holds, "{beneath:?} is not {holds:?}");
        if beneath == holds {
            room.end(id);
            prop_assert_eq!((room.future(), room.holds()), (future, holds));
        }
    }

    #[test]
    fn ending_any_hold_leaves_every_other(has_schedule: bool, past in past(), pick: usize) {
        let house = house(has_schedule);
        let mut room = Room::after(&house, &past);
        let mut holds = room.holds();
        let id = (!holds.is_empty()).then(|| holds.remove(pick % holds.len()).id);
        room.end(id.unwrap_or_default());
        let mut left = room.holds();
        left.sort_by_key(|it| it.id);
        holds.sort_by_key(|it| it.id);
        prop_assert_eq!(left, holds);
    }

    #[test]
    fn next_is_the_first_change_and_a_restart_changes_nothing(has_schedule: bool, past in past()) {
        let house = house(has_schedule);
        let mut room = Room::after(&house, &past);
        let future = room.future();
        let shown = |it: &Setpoint| match it.mode {
            Mode::HeatCool => (it.mode, it.low, it.high),
            mode => (mode, it.target, it.target),
        };
        if let Some(first) = future.iter().find(|(_, it)| shown(it) != shown(&future[0].1)) {
            let next = room.settings.outlook(room.programme, room.now).next;
            prop_assert_eq!(next.as_ref(), Some(first));
        }
        let saved = serde_json::to_string(&room.settings.to_save(room.now)).unwrap();
        room.settings = serde_json::from_str(&saved).unwrap();
        room.settings.resume_counting(room.now);
        prop_assert_eq!(room.future(), future);
    }
}

#[test]
fn the_first_releases_timed_values_become_holds_in_their_order() {
    let end = |hour: u32| format!(r#"{{"at": "2027-01-11T{hour}:00:00Z"}}"#);
    let [first, second, third, fourth] = [13, 14, 15, 16].map(end);
    let saved = format!(
        r#"{{"target": {{"value": 23.0, "file": 20.0}}, "preset": "away", "timed": {{
            "mode": [["off", {fourth}], ["heat", {first}]],
            "preset": ["eco", {second}],
            "targets": [[{{"target": 10.0}}, {third}], [{{}}, {second}], [{{"target": 25.0}}, {first}]],
            "fan": [true, {first}], "backup": null}}}}"#
    );
    let house = house(false);
    let mut room = Room::after(&house, &[]);
    room.settings = serde_json::from_str(&saved).unwrap();
    room.settings.number_holds(&mut room.last_id);
    let shown = |(_, it): (_, Setpoint)| (it.mode, Units::Celsius.number(it.target), it.fan);
    let (heat, off) = (Mode::Heat, Mode::Off);
    assert_eq!(
        Vec::from_iter(room.future().into_iter().map(shown)),
        [
            (heat, 25.0, true),
            (off, 17.0, false),
            (off, 10.0, false),
            (off, 12.0, false),
            (heat, 12.0, false)
        ]
    );
    assert_eq!(room.holds().len(), 5);
    room.holds().iter().for_each(|it| room.end(it.id));
    assert_eq!(shown(room.future().remove(0)), (heat, 23.0, false));
}
