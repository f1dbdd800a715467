//! A board whose buses and pins can be watched, broken and mended.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use embedded_hal::i2c::{ErrorType, I2c, Operation};
use hearth_config::{Chip, ExpanderChip};

use super::{
    chip::MockChip,
    expander::{ExpanderPins, MockExpander},
};
use crate::{Board, Bus, Fault, Input, Line, Pin};

const LONGEST_HISTORY: usize = 10_000;

/// Something that was done to a pin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PinEvent {
    Claimed { pin: u32, high: bool },
    Set { pin: u32, high: bool },
    Released { pin: u32 },
}

/// A board with one GPIO chip, a 1-Wire bus and any number of I2C buses. Its clones are the same board.
///
/// As on Raspberry Pi OS, a released pin keeps its level.
#[derive(Clone, Default)]
pub struct MockBoard(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    chips: BTreeMap<(u8, u8), MockChip>,
    expanders: BTreeMap<(u8, u8), MockExpander>,
    probes: BTreeMap<String, f64>,
    hung_buses: BTreeSet<u8>,
    levels: BTreeMap<u32, bool>,
    claimed: BTreeSet<u32>,
    grounded_pins: BTreeSet<u32>,
    broken_pins: BTreeSet<u32>,
    hung_pins: BTreeSet<u32>,
    history: VecDeque<PinEvent>,
}

impl MockBoard {
    /// Connects a thermometer. It holds 0 °C until it is given a temperature.
    pub fn attach(&self, bus: u8, address: u8, chip: Chip) {
        self.change(|state| state.chips.insert((bus, address), MockChip::new(chip)));
    }

    pub fn detach(&self, bus: u8, address: u8) {
        self.change(|state| state.chips.remove(&(bus, address)));
        self.change(|state| state.expanders.remove(&(bus, address)));
    }

    /// Connects a relay board that has just been powered, in place of any that was there.
    pub fn attach_expander(&self, bus: u8, address: u8, chip: ExpanderChip) {
        self.change(|state| {
            state
                .expanders
                .insert((bus, address), MockExpander::new(chip))
        });
    }

    pub fn expander(&self, bus: u8, address: u8) -> Option<ExpanderPins> {
        Some(self.state().expanders.get(&(bus, address))?.pins)
    }

    /// Connects a DS18B20 if it is new, and sets its temperature.
    pub fn set_probe(&self, id: &str, celsius: f64) {
        self.change(|state| state.probes.insert(id.into(), celsius));
    }

    /// Sets the temperature round a thermometer, if one is attached there.
    pub fn set_celsius(&self, bus: u8, address: u8, celsius: f64) {
        if let Some(chip) = self.state().chips.get_mut(&(bus, address)) {
            chip.set_celsius(celsius);
        }
    }

    /// While a bus is hung, its transfers do not return.
    pub fn hang_bus(&self, bus: u8, hung: bool) {
        self.change(|state| include(&mut state.hung_buses, bus, hung));
    }

    /// While a pin is hung, writes to it do not return.
    pub fn hang_pin(&self, pin: u32, hung: bool) {
        self.change(|state| include(&mut state.hung_pins, pin, hung));
    }

    /// While a pin is broken, it can be neither claimed, written nor read.
    pub fn break_pin(&self, pin: u32, broken: bool) {
        self.change(|state| include(&mut state.broken_pins, pin, broken));
    }

    /// Closes or opens a switch between an input and ground.
    pub fn ground_pin(&self, pin: u32, grounded: bool) {
        self.change(|state| include(&mut state.grounded_pins, pin, grounded));
    }

    /// Whether the pin is high. `None` if it has never been driven.
    pub fn level(&self, pin: u32) -> Option<bool> {
        self.state().levels.get(&pin).copied()
    }

    /// The latest 10,000 events on all pins, oldest first.
    pub fn history(&self) -> Vec<PinEvent> {
        self.state().history.iter().copied().collect()
    }

    /// Waits for a pin to have this level, and tells whether it did within `patience`.
    pub fn wait_for_level(&self, pin: u32, high: bool, patience: Duration) -> bool {
        let differs = |state: &mut State| state.levels.get(&pin) != Some(&high);
        let waited = self
            .0
            .changed
            .wait_timeout_while(self.state(), patience, differs);
        waited.is_ok_and(|(_, wait)| !wait.timed_out())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let outcome = change(&mut self.state());
        self.0.changed.notify_all();
        outcome
    }

    fn block_while(&self, hung: impl FnMut(&mut State) -> bool) {
        drop(self.0.changed.wait_while(self.state(), hung));
    }
}

fn include<T: Ord>(set: &mut BTreeSet<T>, item: T, included: bool) {
    if included {
        set.insert(item);
    } else {
        set.remove(&item);
    }
}

impl State {
    fn check_not_broken(&self, pin: u32) -> Result<(), Fault> {
        if self.broken_pins.contains(&pin) {
            return Err(Fault::new(format!("mock pin {pin} is broken"), "mend it"));
        }
        Ok(())
    }

    fn claim(&mut self, pin: u32) -> Result<(), Fault> {
        self.check_not_broken(pin)?;
        if !self.claimed.insert(pin) {
            return Err(Fault::new(format!("mock pin {pin} is held"), "release it"));
        }
        Ok(())
    }

    fn drive(&mut self, pin: u32, high: bool, event: PinEvent) -> Result<(), Fault> {
        self.check_not_broken(pin)?;
        self.levels.insert(pin, high);
        self.record(event);
        Ok(())
    }

    fn record(&mut self, event: PinEvent) {
        if self.history.len() == LONGEST_HISTORY {
            self.history.pop_front();
        }
        self.history.push_back(event);
    }
}

impl Board for MockBoard {
    fn open_i2c(&self, bus: u8) -> Result<Box<Bus>, Fault> {
        let board = self.clone();
        Ok(Box::new(MockBus { board, bus }))
    }

    fn i2c_buses(&self) -> Vec<u8> {
        let state = self.state();
        let places = state.chips.keys().chain(state.expanders.keys());
        BTreeSet::from_iter(places.map(|(bus, _)| *bus))
            .into_iter()
            .collect()
    }

    fn one_wire_ids(&self) -> Result<Vec<String>, Fault> {
        Ok(self.state().probes.keys().cloned().collect())
    }

    fn read_one_wire(&self, id: &str) -> Result<String, Fault> {
        let celsius = self.state().probes.get(id).copied();
        let celsius =
            celsius.ok_or_else(|| Fault::new(format!("no mock probe {id}"), "set one"))?;
        let [low, high] = ((celsius * 16.0).round() as i16).to_le_bytes();
        Ok(format!(
            "{low:02x} {high:02x} 4b 46 7f ff 0c 10 00 : crc=00 YES\n"
        ))
    }

    fn claim_output(&self, Line { pin, .. }: Line<'_>, high: bool) -> Result<Box<dyn Pin>, Fault> {
        self.change(|state| {
            state.claim(pin)?;
            state.drive(pin, high, PinEvent::Claimed { pin, high })
        })?;
        let board = self.clone();
        Ok(Box::new(MockPin { board, pin }))
    }

    fn claim_input(&self, Line { pin, .. }: Line<'_>) -> Result<Box<dyn Input>, Fault> {
        self.change(|state| state.claim(pin))?;
        let board = self.clone();
        Ok(Box::new(MockPin { board, pin }))
    }
}

struct MockBus {
    board: MockBoard,
    bus: u8,
}

impl ErrorType for MockBus {
    type Error = Fault;
}

impl I2c for MockBus {
    fn transaction(&mut self, address: u8, steps: &mut [Operation<'_>]) -> Result<(), Fault> {
        self.board
            .block_while(|state| state.hung_buses.contains(&self.bus));
        let mut state = self.board.state();
        let place = (self.bus, address);
        let silence = || Fault::silence(format!("no mock chip answers at {address:#04x}"));
        for step in steps {
            if let Some(expander) = state.expanders.get_mut(&place) {
                match step {
                    Operation::Write(bytes) => expander.write(bytes),
                    Operation::Read(buffer) => expander.read(buffer),
                }
                continue;
            }
            let chip = state.chips.get_mut(&place).ok_or_else(silence)?;
            match step {
                Operation::Write(bytes) => chip.write(bytes),
                Operation::Read(buffer) => chip.read(buffer).then_some(()).ok_or_else(silence)?,
            }
        }
        Ok(())
    }
}

struct MockPin {
    board: MockBoard,
    pin: u32,
}

impl Pin for MockPin {
    fn set(&mut self, high: bool) -> Result<(), Fault> {
        let pin = self.pin;
        self.board
            .block_while(|state| state.hung_pins.contains(&pin));
        self.board
            .change(|state| state.drive(pin, high, PinEvent::Set { pin, high }))
    }
}

impl Input for MockPin {
    fn is_high(&self) -> Result<bool, Fault> {
        let state = self.board.state();
        state.check_not_broken(self.pin)?;
        Ok(!state.grounded_pins.contains(&self.pin))
    }
}

impl Drop for MockPin {
    fn drop(&mut self) {
        let pin = self.pin;
        self.board.change(|state| {
            state.claimed.remove(&pin);
            state.record(PinEvent::Released { pin });
        });
    }
}
