//! Stages that will run, but perhaps not as their owner thinks.

use super::about;
use crate::{Direction, Equipment, House, Load, Stage, Temperature};

/// Rooms still need heat in weather this mild.
const MILD_WEATHER: Temperature = Temperature::whole_celsius(10);

type Test = fn(&Equipment, &House) -> bool;

const CONCERNS: [(Test, &str); 7] = [
    (
        |it, _| every_heater(it, |stage| stage.outdoor_min.is_some()),
        "every stage of `heat` has an `outdoor_min`, so the coldest weather gets no heat, not even \
         against frost",
    ),
    (
        |it, _| {
            every_heater(it, |stage| {
                stage.outdoor_max.is_some_and(|max| max < MILD_WEATHER)
            })
        },
        "every stage of `heat` has a low `outdoor_max`, so chilly weather gets no heat",
    ),
    (
        |it, _| lists(it).filter_map(<[_]>::first).any(waits),
        "the first stage starts with the run, whatever its `after` or `gap`",
    ),
    (
        |it, _| {
            lists(it)
                .flat_map(|list| list.iter().skip(1))
                .any(|it| it.alone && is_always_on(it))
        },
        "an `alone` stage has no `after`, `gap` or lockout, so the stages before it never run",
    ),
    (
        |it, _| {
            it.stages
                .heat
                .iter()
                .skip(1)
                .any(|it| it.backup && is_always_on(it))
        },
        "a `backup` stage has no `after`, `gap` or lockout, so it joins every run",
    ),
    (
        fires_under_a_heat_pump,
        "a furnace can fire while the heat pump runs; give its stage `alone = true`",
    ),
    (
        |it, _| it.reversing.is_some() && !it.stages.heat.iter().any(|stage| also_cools(it, stage)),
        "there is a `reversing_valve`, but no relay is in both `heat` and `cool`; see that the \
         compressor has `load = \"compressor\"`",
    ),
];

pub(super) fn concerns(house: &House) -> impl Iterator<Item = Option<String>> {
    CONCERNS.into_iter().flat_map(move |(test, concern)| {
        let of_plants = about(
            "plant",
            &house.plants,
            |_, it| test(&it.equipment, house),
            concern,
        );
        let of_rooms = about(
            "room",
            &house.rooms,
            |_, it| it.plant.is_none() && test(&it.equipment, house),
            concern,
        );
        [of_plants, of_rooms]
    })
}

fn lists(equipment: &Equipment) -> impl Iterator<Item = &[Stage]> {
    [&equipment.stages.heat[..], &equipment.stages.cool].into_iter()
}

fn every_heater(equipment: &Equipment, test: fn(&Stage) -> bool) -> bool {
    !equipment.stages.heat.is_empty() && equipment.stages.heat.iter().all(test)
}

fn waits(stage: &Stage) -> bool {
    stage.after.is_some() || stage.gap.is_some()
}

fn is_always_on(stage: &Stage) -> bool {
    !waits(stage) && stage.outdoor_min.is_none() && stage.outdoor_max.is_none()
}

fn also_cools(equipment: &Equipment, stage: &Stage) -> bool {
    equipment.has_stage(Direction::Cool, &stage.relay)
}

/// The furnace's hot air would reach the heat pump's indoor coil.
fn fires_under_a_heat_pump(equipment: &Equipment, house: &House) -> bool {
    let is = |stage: &Stage, load| {
        house
            .relays
            .get(&stage.relay)
            .is_some_and(|it| it.load == load)
    };
    let mut sharing = equipment.stages.heat.chunk_by(|_, next| !next.alone);
    sharing.any(|stages| {
        let of = |load| stages.iter().filter(move |stage| is(stage, load));
        of(Load::Furnace).any(|furnace| {
            of(Load::Compressor).any(|pump| {
                let bounds = furnace.outdoor_max.zip(pump.outdoor_min);
                bounds.is_none_or(|(furnace_until, pump_from)| furnace_until > pump_from)
            })
        })
    })
}
