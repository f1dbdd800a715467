//! Where a chip is found: on an I2C bus, or on the 1-Wire bus.

use std::ops::RangeInclusive;

use super::{Context, claims::Claim};
use crate::{
    Chip, Expander, ExpanderChip, Output, Probe, WiredRelay,
    reader::{Table, Value},
    spelling::printable,
};

pub(super) fn thermometer(table: &Table, chip: Chip, cx: &Context) -> Probe {
    let position = position(table, &chip.addresses());
    if let Some((bus, address)) = position {
        cx.claims.chip_on_bus(bus, address, table);
    }
    let (bus, address) = position.unwrap_or_default();
    Probe::I2c { chip, bus, address }
}

pub(super) fn ds18b20(table: &Table, cx: &Context) -> Probe {
    let id = table.required("id", r#""28-0316a2795cff""#, |value| {
        let id = value.line()?.trim().to_ascii_lowercase();
        let is_serial =
            |text: &str| !text.is_empty() && text.chars().all(|c| c.is_ascii_hexdigit());
        if !id.strip_prefix("28-").is_some_and(is_serial) {
            return value.refuse(format!(
                "`{}` is not `28-` and hexadecimal digits, as `hearth scan` prints an id",
                printable(&id)
            ));
        }
        cx.claims.reserve(Claim::OneWire(id.clone()), table, "id");
        Some(id)
    });
    Probe::Ds18b20 {
        id: id.unwrap_or_default(),
    }
}

pub(super) fn pcf8574(table: &Table, cx: &Context) -> Option<Output> {
    expander(table, ExpanderChip::Pcf8574, 7, cx)
}

pub(super) fn mcp23017(table: &Table, cx: &Context) -> Option<Output> {
    expander(table, ExpanderChip::Mcp23017, 15, cx)
}

fn expander(table: &Table, chip: ExpanderChip, last_pin: u8, cx: &Context) -> Option<Output> {
    let position = position(table, &(0x20..=0x27));
    let pin = table.required("pin", "0", |value| value.integer(0..=last_pin));
    let ((bus, address), pin) = position.zip(pin)?;
    let expander = Expander { chip, bus, address };
    cx.claims.pin_on_expander(expander, pin, table);
    Some(Output::Wired(WiredRelay::Expander { expander, pin }))
}

/// The bus and the address.
fn position(table: &Table, usual: &RangeInclusive<u8>) -> Option<(u8, u8)> {
    let bus = table
        .get("bus")
        .map_or(Some(1), |value| value.integer(0..=u8::MAX));
    let address = table
        .get("address")
        .map_or(Some(*usual.start()), |value| address(&value, usual));
    bus.zip(address)
}

fn address(value: &Value, usual: &RangeInclusive<u8>) -> Option<u8> {
    let Some(address @ 0x08..=0x77) = value.as_integer().and_then(|n| u8::try_from(n).ok()) else {
        return value.expected("an I2C address from 0x08 to 0x77");
    };
    // i2cdetect prints hexadecimal with no 0x before it.
    let as_hex = u8::from_str_radix(&address.to_string(), 16);
    if !usual.contains(&address) && as_hex.is_ok_and(|meant| usual.contains(&meant)) {
        return value.refuse(format!(
            "{address} is {address:#04x}; did you mean 0x{address}?"
        ));
    }
    Some(address)
}
