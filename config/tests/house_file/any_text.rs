//! No text panics the reader, and whatever it accepts keeps the model's promises.

use std::collections::HashSet;

use hearth_config::{House, StepSetting, parse_duration};
use proptest::{prelude::*, sample, test_runner::RngSeed};

use crate::{FLAT, examples::EXAMPLES, parse};

const KEYS: &str = "units type bus address interval timeout range offset topic field match pin chip \
    on off min_on sensor heat cool mode target target_low target_high min_target max_target \
    tolerance frost limits fallback_duty plant valve fan pump overrun reversing_valve presets \
    schedule windows priority power power_limit";
const VALUES: &str = "0 -1 3 6 17 22 31 68 0x49 1e308 nan -9223372036854775808 true false 07:30:00 \
    '' 'F' 'hall' 'cool' 'mqtt' '#' '0s' '5m' '999999d' '50%' 'é' [] [0,30] ['hall'] {} {a.b=1} \
    [{sensor='hall',max=6}] [[]] 'air' 'strips' 'week' {eco=[30,9]} {relay='strips',outdoor_min=9} \
    [{at='6:00',preset='eco'}]";

fn check(text: &str) {
    match parse(text) {
        Ok(house) => keeps_its_promises(&house),
        Err(errors) => assert!(
            errors.lines().all(|line| line.starts_with("hearth.toml:")),
            "{errors}"
        ),
    }
}

fn keeps_its_promises(house: &House) {
    let mut relays = Vec::new();
    for room in house.rooms.values() {
        let bounds = [
            room.min_target,
            room.target_low,
            room.target_high,
            room.max_target,
        ];
        assert!(
            bounds.is_sorted() && (bounds[0]..=bounds[3]).contains(&room.target),
            "{room:?}"
        );
        assert!(
            room.allows(room.mode) && !room.sensors.is_empty(),
            "{room:?}"
        );
        let mut sensors = room
            .sensors
            .iter()
            .chain(room.limits.iter().map(|limit| &limit.sensor));
        assert!(sensors.all(|id| house.sensors.contains_key(id)), "{room:?}");
        if room.plant.is_none() {
            assert_eq!(room.valve, None);
            relays.extend(room.equipment.relays());
        }
        relays.extend(&room.valve);
        let steps = room
            .schedule
            .iter()
            .flat_map(|id| &house.schedules[id].steps);
        for step in steps {
            if let StepSetting::Preset(name) = &step.sets {
                assert!(room.presets.contains_key(name), "{room:?}");
            }
        }
    }
    relays.extend(house.plants.values().flat_map(|it| it.equipment.relays()));
    assert!(relays.iter().all(|id| house.relays.contains_key(*id)));
    assert_eq!(HashSet::<&_>::from_iter(&relays).len(), relays.len());
    assert!(house.advice().iter().all(|line| !line.contains('\n')));
}

fn setting() -> impl Strategy<Value = String> {
    let one_of = |words: &'static str| sample::select(words.split(' ').collect::<Vec<_>>());
    (one_of(KEYS), one_of(VALUES)).prop_map(|(key, value)| format!("{key} = {value}"))
}

/// Loses, doubles or moves a line, or loses a word, or puts another or an odd value in its place.
fn slip(text: &str, kind: u8, [here, there]: [sample::Index; 2]) -> String {
    let mut parts: Vec<_> = match kind {
        0..3 => text.split_inclusive('\n').collect(),
        _ => text.split_inclusive([' ', '\n', '"', ',']).collect(),
    };
    let (at, other) = (here.index(parts.len()), there.index(parts.len()));
    let odd = format!("{} ", there.get(&Vec::from_iter(VALUES.split(' '))));
    match kind {
        0 | 3 => parts[at] = "",
        1 => parts.insert(other, parts[at]),
        2 => parts.swap(at, other),
        4 => parts[at] = parts[other],
        _ => parts[at] = &odd,
    }
    parts.concat()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_anywhere_in_a_file_is_accepted_or_explained(
        junk in prop::collection::vec(any::<char>(), 0..12),
        at in 0..FLAT.len(),
        cut in 0..20_usize,
    ) {
        let junk = String::from_iter(junk);
        let _ = parse_duration(&junk);
        check(&format!("{}{junk}{}", &FLAT[..at], FLAT.get(at + cut..).unwrap_or_default()));
    }

    #[test]
    fn any_setting_in_any_table_is_accepted_or_explained(
        setting in setting(),
        example in sample::select(&EXAMPLES[..]),
        at in any::<sample::Index>(),
    ) {
        let mut lines: Vec<_> = example.lines().collect();
        let at = at.index(lines.len());
        lines[at] = &setting;
        check(&lines.join("\n"));
    }

    #[test]
    fn any_slips_in_an_example_are_accepted_or_explained(
        example in sample::select(&EXAMPLES[..]),
        typos in prop::collection::vec((0..6_u8, any::<[sample::Index; 2]>()), 1..4),
    ) {
        let slipped = |text: String, (kind, places)| slip(&text, kind, places);
        check(&typos.into_iter().fold(example.into(), slipped));
    }

    #[test]
    fn any_mix_of_targets_that_is_accepted_is_in_order(
        numbers in prop::array::uniform6(prop::option::weighted(0.4, 0..40)),
    ) {
        let keys = ["target", "target_low", "target_high", "min_target", "max_target", "frost"];
        let line = |(key, number): (_, Option<i32>)| Some(format!("{key} = {}\n", number?));
        check(&crate::hall(&keys.into_iter().zip(numbers).filter_map(line).collect::<String>()));
    }
}

#[test]
fn deep_nesting_is_refused_without_overflowing_the_stack() {
    let sensor = "[sensors.s]\ntype = 'mqtt'\ntopic = 't'\nfield = 'f'\n";
    let dots = "a.".repeat(70);
    for nested in [
        format!("match = {}", "[".repeat(100_000)),
        format!("match = {}", "{a=".repeat(100_000)),
        format!("match{} = 1", ".a".repeat(100_000)),
        format!(
            "match = {}1{}",
            format!("{{{dots}a=").repeat(10),
            "}".repeat(10)
        ),
    ] {
        assert!(parse(&format!("{sensor}{nested}")).is_err());
    }
}
