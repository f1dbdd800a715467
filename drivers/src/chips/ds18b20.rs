//! Maxim DS18B20, through the kernel's 1-Wire driver.

use hearth_config::Temperature;

use crate::{Board, Fault, Reading};

/// 85 °C, in sixteenths.
const POWER_ON: i16 = 0x0550;

pub(crate) fn read(board: &dyn Board, id: &str) -> Result<Reading, Fault> {
    let temperature = convert(&board.read_one_wire(id)?).map_err(|symptom| {
        let remedy = "check its 3.3 V supply and the 4.7 kΩ pull-up on its data line";
        Fault::new(format!("probe {id} {symptom}"), remedy)
    })?;
    Ok(Reading {
        temperature,
        humidity: None,
    })
}

/// Takes the first line of `w1_slave`: after a failure, the second repeats an old value.
fn convert(text: &str) -> Result<Temperature, &'static str> {
    let line = text.lines().next().unwrap_or_default();
    let (scratchpad, verdict) = line.split_once(':').ok_or("sent nothing")?;
    if !verdict.ends_with(" YES") {
        return Err("sent a bad checksum");
    }
    let bytes = scratchpad
        .split_whitespace()
        .map(|hex| u8::from_str_radix(hex, 16));
    let bytes = bytes.collect::<Result<Vec<_>, _>>().unwrap_or_default();
    // A data line held low gives nine zeros, whose checksum is right.
    let [low, high, _, _, configuration @ 1..=u8::MAX, _, _, _, _] = bytes[..] else {
        return Err("sent no temperature");
    };
    let undefined_bits = 3 - (configuration >> 5 & 0b11);
    let steps = i16::from_le_bytes([low, high]) >> undefined_bits << undefined_bits;
    if steps == POWER_ON {
        return Err("sent 85 °C, as it does when it loses power");
    }
    let celsius = f64::from(steps) / 16.0;
    Temperature::from_celsius(celsius)
        .filter(|_| (-55.0..=125.0).contains(&celsius))
        .ok_or("failed to measure")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(word: u16, configuration: u8, verdict: &str) -> String {
        let [low, high] = word.to_le_bytes();
        let bytes = format!("{low:02x} {high:02x} 4b 46 {configuration:02x} ff 0c 10 1c");
        format!("{bytes} : crc=1c {verdict}\n{bytes} t=12345\n")
    }

    #[test]
    fn the_datasheets_values_convert() {
        for (word, celsius) in [
            (0x07D0, 125.0),
            (0x0191, 25.0625),
            (0x0008, 0.5),
            (0, 0.0),
            (0xFFF8, -0.5),
            (0xFF5E, -10.125),
            (0xFC90, -55.0),
        ] {
            assert_eq!(
                convert(&file(word, 0x7F, "YES")).ok(),
                Temperature::from_celsius(celsius)
            );
        }
    }

    #[test]
    fn the_bits_below_its_resolution_are_ignored() {
        assert_eq!(convert(&file(0x0197, 0x1F, "YES")).unwrap().celsius(), 25.0);
    }

    #[test]
    fn the_ways_that_it_fails_are_not_readings() {
        for (text, symptom) in [
            (file(0x0550, 0x7F, "YES"), "85 °C"),
            (file(0x07FF, 0x7F, "YES"), "failed to measure"),
            (file(0x0191, 0x7F, "NO"), "checksum"),
            (
                "00 00 00 00 00 00 00 00 00 : crc=00 YES\n".into(),
                "no temperature",
            ),
            ("91 01 : crc=00 YES\n".into(), "no temperature"),
            (String::new(), "nothing"),
        ] {
            assert!(convert(&text).unwrap_err().contains(symptom), "{text}");
        }
    }
}
