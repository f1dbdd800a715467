//! The fault simulation's quick set, and the fuzzing of what Hearth reads. See `tests/faults/README.md`.

mod fuzz;
mod simulation;

use simulation::{
    campaign::{self, Houses, Houses::*, Setup},
    coverage::Coverage,
};

#[track_caller]
fn live(houses: Houses, seeds: std::ops::Range<u64>) -> Coverage {
    let findings = campaign::run(houses.into(), seeds, |so_far| !so_far.failures.is_empty());
    if let Some(failure) = findings.failures.first() {
        panic!("{failure}");
    }
    findings.coverage
}

#[test]
fn no_rule_is_broken_in_houses_that_meet_every_kind_of_fault() {
    let mut coverage = live(Relays, 0..40);
    // None of those loses its meter.
    coverage.add(live(Relays, 107..108));
    assert!(coverage.faults.values().all(|it| *it > 0), "{coverage}");
}

#[test]
fn no_rule_is_broken_in_houses_with_radiator_valves() {
    let coverage = live(Valves, 0..9);
    assert!(coverage.faults.values().all(|it| *it > 0), "{coverage}");
}

#[test]
fn no_rule_is_broken_in_houses_with_a_tank() {
    let coverage = live(Tanks, 0..4);
    assert!(coverage.faults.values().all(|it| *it > 0), "{coverage}");
}

/// Its furnace runs in short bursts for a neighbour, and its sensor reports twice an hour.
#[test]
fn a_model_keeps_up_with_the_readings_while_its_equipment_is_untried() {
    live(Relays, 40_004_390..40_004_391);
}

#[test]
fn a_model_that_overrates_its_compressor_does_not_leave_the_room_warm() {
    live(Relays, 40_005_153..40_005_154);
}

#[test]
fn a_life_that_passes_is_replayed_with_its_house_and_events() {
    let setup = Setup {
        events: 7,
        ..Relays.into()
    };
    let (findings, story) = campaign::replay(setup, 40);
    assert_eq!(findings.coverage, live(Relays, 40..41));
    assert!(story.contains("[rooms."), "{story}");
    let events = story.lines().filter(|it| it.starts_with(char::is_numeric));
    assert_eq!(events.count(), 7, "{story}");
}

#[test]
fn a_life_fails_without_an_excuse_that_it_needs() {
    let setup = Setup {
        without: &["HiddenFault".into()],
        ..Relays.into()
    };
    let findings = campaign::run(setup, 0..40, |so_far| !so_far.failures.is_empty());
    assert!(!findings.failures.is_empty());
}

#[test]
fn one_seed_gives_one_trace() {
    let first = live(Relays, 40..41);
    assert_eq!(live(Relays, 40..41), first);
    assert_ne!(live(Relays, 41..42).fingerprint, first.fingerprint);
}
