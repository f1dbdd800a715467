//! The guard's model check: its real code, in every state that a small house can reach. See
//! `tests/model/README.md`. It is a module of `hearth-climate`'s tests, because it drives dispatch too.

mod checker;
mod controller;
mod houses;
mod rules;
mod world;

use self::{
    checker::check,
    controller::Driver::{AnyRequests, Dispatch},
    houses::{
        BOILER, BYPASS, DUAL_FUEL, HEAT_PUMP, MODULATING, ONE_HEATER, ONE_RADIATOR, OPEN_NEIGHBOUR,
        TWO_LOADS, TWO_RADIATORS,
    },
};

#[test]
fn one_actuator_is_safe_under_any_requests() {
    check(&ONE_HEATER, AnyRequests, 2);
}

#[test]
fn a_burner_with_a_pump_and_two_valves_is_safe_under_any_requests() {
    check(&BOILER, AnyRequests, 1);
}

#[test]
fn a_heat_pump_with_strips_is_safe_under_any_requests() {
    check(&HEAT_PUMP, AnyRequests, 1);
}

#[test]
fn two_loads_are_safe_under_any_requests() {
    check(&TWO_LOADS, AnyRequests, 2);
}

#[test]
fn exclusive_stages_with_a_floor_limit_are_safe_under_any_requests() {
    check(&DUAL_FUEL, AnyRequests, 1);
}

#[test]
fn a_modulating_boiler_is_safe_under_any_requests_and_levels() {
    check(&MODULATING, AnyRequests, 1);
}

#[test]
fn a_valve_that_shuts_by_itself_is_safe_under_any_requests() {
    check(&ONE_RADIATOR, AnyRequests, 2);
}

#[test]
fn two_valves_in_a_room_are_safe_under_any_requests() {
    check(&TWO_RADIATORS, AnyRequests, 1);
}

#[test]
#[ignore = "slow: see tests/model/README.md"]
fn a_room_at_its_limit_beside_an_open_neighbour_is_safe_under_any_requests() {
    check(&OPEN_NEIGHBOUR, AnyRequests, 1);
}

#[test]
fn a_plant_with_a_bypass_is_safe_under_any_requests() {
    check(&BYPASS, AnyRequests, 1);
}

#[test]
fn dispatch_heats_through_any_radiator_valve_that_works() {
    for house in [&MODULATING, &ONE_RADIATOR, &TWO_RADIATORS, &BYPASS] {
        check(house, Dispatch, 1);
    }
}

#[test]
fn dispatch_heats_a_freezing_room_that_has_a_usable_stage() {
    for house in [&ONE_HEATER, &TWO_LOADS, &DUAL_FUEL, &HEAT_PUMP, &BOILER] {
        check(house, Dispatch, 1);
    }
}

#[test]
#[ignore = "slow: see tests/model/README.md"]
fn more_faults_in_a_reversible_house() {
    check(&HEAT_PUMP, AnyRequests, 2);
    check(&HEAT_PUMP, Dispatch, 2);
}

#[test]
#[ignore = "slow: see tests/model/README.md"]
fn more_faults_in_the_small_houses() {
    check(&ONE_HEATER, AnyRequests, 3);
    check(&ONE_HEATER, Dispatch, 2);
    check(&TWO_LOADS, AnyRequests, 3);
    check(&DUAL_FUEL, AnyRequests, 2);
    check(&DUAL_FUEL, Dispatch, 2);
}

#[test]
#[ignore = "slow: see tests/model/README.md"]
fn more_faults_in_a_plant() {
    check(&BOILER, AnyRequests, 2);
}
