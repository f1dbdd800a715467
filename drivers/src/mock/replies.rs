//! What a mock thermometer answers to its last command. The TMP102 and LM75 have a model of their
//! registers instead.

use hearth_config::Chip;

use crate::chips::crc8;

/// Empty if the chip would not answer. Chips with a hygrometer report about 50%.
pub(super) fn reply(chip: Chip, command: &[u8], celsius: f64) -> Vec<u8> {
    let word = |value: f64| (value.round() as i16).to_be_bytes().to_vec();
    let sealed = |bytes: &[u8]| [bytes, &[crc8(bytes)]].concat();
    match (chip, command) {
        (Chip::Tmp117, [] | [0x00]) => word(celsius * 128.0),
        (Chip::Tmp117, [0x01, ..]) => vec![0x24, 0x20],
        (Chip::Tmp117, [0x0F]) => vec![0x01, 0x17],
        (Chip::Mcp9808, []) => vec![0x00, 0x1F],
        (Chip::Mcp9808, [0x01]) => vec![0x00, 0x00],
        (Chip::Mcp9808, [0x05]) => ((celsius * 16.0).round() as i16 & 0x1FFF)
            .to_be_bytes()
            .into(),
        (Chip::Mcp9808, [0x06]) => vec![0x00, 0x54],
        (Chip::Mcp9808, [0x07]) => vec![0x04, 0x00],
        (Chip::Sht3x, [0xF3, 0x2D]) | (Chip::Sht4x, [0x89]) => sealed(&[0x80, 0x10]),
        (Chip::Sht3x, [0x24, 0x00]) | (Chip::Sht4x, [0xFD]) => {
            let raw = ((celsius + 45.0) / 175.0 * 65_535.0).round() as u16;
            [sealed(&raw.to_be_bytes()), sealed(&[0x80, 0x00])].concat()
        }
        (Chip::Aht20, [0xAC, 0x33, 0x00]) => {
            let raw = ((celsius + 50.0) / 200.0 * 1_048_576.0).round() as u32;
            let [_, high, middle, low] = raw.min(0xF_FFFF).to_be_bytes();
            sealed(&[0x1C, 0x80, 0x00, high, middle, low])
        }
        (Chip::Aht20, _) => sealed(&[0x18, 0, 0, 0, 0, 0]),
        (Chip::Bme280, [0xD0]) => vec![0x60],
        (Chip::Bmp280, [0xD0]) => vec![0x58],
        (Chip::Bme280 | Chip::Bmp280, _) => bosch(command, celsius),
        _ => Vec::new(),
    }
}

/// Its trim makes temperature a straight line of 3,200 steps a kelvin.
fn bosch(command: &[u8], celsius: f64) -> Vec<u8> {
    match command {
        [0x88] => [27_504_u16, 26_214, 0].map(u16::to_le_bytes).concat(),
        [0xFA] => {
            let raw = (27_504.0 * 16.0 + celsius * 3200.0).round() as u32;
            (raw << 4).to_be_bytes()[1..].into()
        }
        [0xE1] => vec![0x00, 0x01, 0, 0, 0, 0, 0],
        [0xFD] => 12_800_u16.to_be_bytes().into(),
        _ => vec![0],
    }
}
