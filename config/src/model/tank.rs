use std::{sync::Arc, time::Duration};

use crate::{Equipment, Id, Temperature};

/// Stored hot water.
///
/// A [`House`](crate::House) has it as a room of the same id, which holds its targets, its schedule
/// and its first source of heat. That room's sensor is the tank's uppermost, and its `ceiling` is
/// `max_target`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Tank {
    /// From top to bottom. Never empty.
    pub sensors: Vec<Id>,
    /// The relay of its electric heater.
    pub heater: Option<Id>,
    /// The heater's circuit, if the tank also has a coil on a plant.
    pub beside_plant: Option<Arc<Equipment>>,
    /// The stage of the plant or the boiler that charges it, if one does.
    pub coil_source: Option<Id>,
    /// While it charges, its plant's rooms wait.
    pub first: bool,
    pub legionella: Option<Legionella>,
    pub minimum: Temperature,
    /// `max_target` is in the file, so its owner has thought of scalding.
    pub has_written_max: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Legionella {
    pub temperature: Temperature,
    pub hold: Duration,
    pub every: Duration,
}
