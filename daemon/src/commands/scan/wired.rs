//! The thermometers on the I2C and 1-Wire buses.

use std::io::{self, Write};

use hearth_config::{Probe, Units};
use hearth_drivers::{Board, Fault, Finding, Reading, survey};

/// Whatever goes to `out` is a valid house file. Errors from the search go to `notes`.
/// Returns the ids of the thermometers.
pub(super) fn list(
    board: &dyn Board,
    buses: &[u8],
    mut out: impl Write,
    mut notes: impl Write,
) -> io::Result<Vec<String>> {
    let mut found = Vec::new();
    for finding in survey(board, buses) {
        let paragraph = match finding {
            Finding::Thermometer(probe, reading) => {
                found.push(id(&probe));
                format!("# {}\n{}", caption(reading), table(&probe))
            }
            Finding::Ambiguous { chip, bus, address } => format!(
                "# {} is a thermometer or a relay board, and only a write would tell.\n\
                 # Use these lines only if you know that it is this thermometer:\n# {}",
                chip_at(bus, address),
                table(&Probe::I2c { chip, bus, address }).replace('\n', "\n# ")
            ),
            Finding::RelayBoard { bus, address } => {
                format!(
                    "# {} may be a relay board, and was left alone.",
                    chip_at(bus, address)
                )
            }
            Finding::Unknown { bus, address } => {
                format!(
                    "# {} is not a thermometer that Hearth knows.",
                    chip_at(bus, address)
                )
            }
            Finding::Obstacle(fault) => {
                writeln!(notes, "note: {fault}")?;
                continue;
            }
        };
        writeln!(out, "{paragraph}\n")?;
    }
    Ok(found)
}

fn chip_at(bus: u8, address: u8) -> String {
    format!("The chip at {address:#04x} on bus {bus}")
}

fn caption(reading: Result<Reading, Fault>) -> String {
    match reading {
        Ok(Reading {
            temperature,
            humidity,
        }) => {
            let [celsius, fahrenheit] =
                [Units::Celsius, Units::Fahrenheit].map(|units| units.show(temperature));
            let humidity = humidity.map(|percent| format!(", {percent:.0}% humidity"));
            format!("{celsius} ({fahrenheit}){}", humidity.unwrap_or_default())
        }
        Err(fault) => format!("No reading: {fault}"),
    }
}

fn id(probe: &Probe) -> String {
    match probe {
        Probe::I2c { chip, bus, address } => format!("{}-{bus}-{address:02x}", chip.name()),
        Probe::Ds18b20 { id } => format!("probe-{id}"),
    }
}

fn table(probe: &Probe) -> String {
    let heading = format!("[sensors.{}]", id(probe));
    match probe {
        Probe::I2c { chip, bus, address } => {
            let kind = chip.name();
            format!("{heading}\ntype = \"{kind}\"\nbus = {bus}\naddress = {address:#04x}")
        }
        Probe::Ds18b20 { id } => format!("{heading}\ntype = \"ds18b20\"\nid = \"{id}\""),
    }
}

#[cfg(test)]
#[cfg(feature = "mock-hw")]
mod tests {
    use hearth_config::{Chip, ExpanderChip, House, SensorSource};
    use hearth_drivers::mock::MockBoard;

    use super::*;

    fn scan(board: &MockBoard, buses: &[u8]) -> (bool, String, String) {
        let (mut out, mut notes) = (Vec::new(), Vec::new());
        let found = !list(board, buses, &mut out, &mut notes).unwrap().is_empty();
        (
            found,
            String::from_utf8(out).unwrap(),
            String::from_utf8(notes).unwrap(),
        )
    }

    fn probes(text: &str) -> Vec<Probe> {
        let house = House::parse(text, "scan.toml".as_ref()).unwrap();
        let probe = |source| match source {
            SensorSource::Wired(wired) => wired.probe,
            other => panic!("{other:?}"),
        };
        house
            .sensors
            .into_values()
            .map(|sensor| probe(sensor.source))
            .collect()
    }

    #[test]
    fn each_thermometer_is_told_from_its_neighbours_and_printed_as_a_valid_file() {
        let board = MockBoard::default();
        let mut expected = Vec::new();
        for (chip, bus, address) in [
            (Chip::Mcp9808, 1, 0x18),
            (Chip::Sht4x, 1, 0x44),
            (Chip::Sht3x, 1, 0x45),
            (Chip::Tmp102, 1, 0x48),
            (Chip::Lm75, 1, 0x49),
            (Chip::Tmp117, 1, 0x4a),
            (Chip::Bme280, 1, 0x76),
            (Chip::Bmp280, 3, 0x77),
        ] {
            board.attach(bus, address, chip);
            board.set_celsius(bus, address, 21.5);
            expected.push(Probe::I2c { chip, bus, address });
        }
        let id = "28-0316a2795cff";
        board.set_probe(id, 21.5);
        expected.push(Probe::Ds18b20 { id: id.into() });
        let (found, out, notes) = scan(&board, &[]);
        assert_eq!(
            (found, probes(&out), notes),
            (true, expected, String::new())
        );
        assert_eq!(out.matches("# 21.5 °C (70.7 °F)").count(), 9, "{out}");
        assert_eq!(probes(&scan(&board, &[3]).1).len(), 1);
    }

    #[test]
    fn a_chip_that_may_be_a_relay_board_is_never_written_to() {
        for address in (0x18..=0x27).chain(0x38..=0x3f).chain(0x44..=0x4f) {
            let board = MockBoard::default();
            board.attach_expander(1, address, ExpanderChip::Pcf8574);
            board.attach_expander(3, 0x20 + address % 8, ExpanderChip::Mcp23017);
            let (found, out, _) = scan(&board, &[]);
            assert!(!found && probes(&out).is_empty(), "{out}");
            assert_eq!(board.expander(1, address).unwrap().bytes_written, 0);
            assert_eq!(
                board.expander(3, 0x20 + address % 8).unwrap().bytes_written,
                0
            );
        }
    }

    #[test]
    fn an_aht20_is_only_suggested_until_it_holds_a_measurement() {
        let board = MockBoard::default();
        board.attach(1, 0x38, Chip::Aht20);
        assert!(scan(&board, &[]).1.contains("\n# type = \"aht20\"\n"));
        board
            .open_i2c(1)
            .unwrap()
            .write(0x38, &[0xAC, 0x33, 0x00])
            .unwrap();
        assert!(scan(&board, &[]).1.contains("\ntype = \"aht20\"\n"));
    }

    #[test]
    fn a_bus_that_answers_everywhere_is_a_note_and_no_thermometer() {
        let board = MockBoard::default();
        (0x08..=0x77).for_each(|address| board.attach(1, address, Chip::Lm75));
        let (found, out, notes) = scan(&board, &[]);
        assert!(!found && out.is_empty() && notes.contains("every address"));
    }
}
