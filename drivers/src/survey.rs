//! A search of the board for thermometers.

use std::thread;

use hearth_config::{Chip, Probe};

use crate::{
    Board, Fault, Reading,
    chips::{self, Identity, ds18b20},
};

/// The bus on pins 3 and 5 of the header.
const HEADER_BUS: u8 = 1;

/// One result of a [`survey`].
#[derive(Debug, Clone, PartialEq)]
pub enum Finding {
    Thermometer(Probe, Result<Reading, Fault>),
    /// Either this thermometer or a relay board, and so left alone.
    Ambiguous {
        chip: Chip,
        bus: u8,
        address: u8,
    },
    /// A chip at a relay board's address, left alone.
    RelayBoard {
        bus: u8,
        address: u8,
    },
    Unknown {
        bus: u8,
        address: u8,
    },
    /// What kept a bus or an address from being searched.
    Obstacle(Fault),
}

/// Searches the I2C buses named, or with none named every I2C bus and the 1-Wire bus.
pub fn survey(board: &dyn Board, buses: &[u8]) -> Vec<Finding> {
    let everywhere = buses.is_empty();
    let mut buses = buses.to_vec();
    if everywhere {
        buses = board.i2c_buses();
        // Always try the header's bus, so that the owner learns how to enable it.
        buses.push(HEADER_BUS);
    }
    buses.sort_unstable();
    buses.dedup();
    let mut searches: Vec<_> = buses.into_iter().map(|bus| i2c(board, bus)).collect();
    if everywhere {
        searches.push(one_wire(board));
    }
    let findings =
        |search: Result<_, _>| search.unwrap_or_else(|fault| vec![Finding::Obstacle(fault)]);
    searches.into_iter().flat_map(findings).collect()
}

fn i2c(board: &dyn Board, bus: u8) -> Result<Vec<Finding>, Fault> {
    let mut open = board.open_i2c(bus)?;
    if chips::addresses().all(|address| open.read(address, &mut [0]).is_ok()) {
        let problem = format!("I2C bus {bus} answers at every address");
        return Err(Fault::new(
            problem,
            "unless it is a display's bus, check SDA for a short",
        ));
    }
    let mut findings = Vec::new();
    for address in chips::addresses() {
        findings.push(
            match chips::identify(&mut *open, address, &mut thread::sleep) {
                Ok(Identity::Thermometer(chip, reading)) => {
                    Finding::Thermometer(Probe::I2c { chip, bus, address }, reading)
                }
                Ok(Identity::Ambiguous(chip)) => Finding::Ambiguous { chip, bus, address },
                Ok(Identity::RelayBoard) => Finding::RelayBoard { bus, address },
                Ok(Identity::Unknown) => Finding::Unknown { bus, address },
                Err(fault) if fault.is_silence() => continue,
                Err(fault) if fault.is_timeout() => {
                    // The bus is stuck, so every other address would time out too.
                    findings.push(Finding::Obstacle(fault.on_bus(bus)));
                    break;
                }
                Err(fault) => Finding::Obstacle(fault.on_bus(bus)),
            },
        );
    }
    Ok(findings)
}

fn one_wire(board: &dyn Board) -> Result<Vec<Finding>, Fault> {
    let mut ids = board.one_wire_ids()?;
    ids.retain(|id| id.starts_with("28-"));
    ids.sort();
    let finding = |id: String| {
        let reading = ds18b20::read(board, &id);
        Finding::Thermometer(Probe::Ds18b20 { id }, reading)
    };
    Ok(ids.into_iter().map(finding).collect())
}
