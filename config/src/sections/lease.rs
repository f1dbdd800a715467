//! How often a network relay's command is repeated, and how long it stays on without a repeat.

use std::time::Duration;

use crate::{
    NetworkRelay, RelayDevice,
    duration::{self, DAY, SECOND, minutes},
    reader::{Table, Value},
};

const REFRESH: Duration = minutes(2);
const LEASE: Duration = minutes(10);
const SHORTEST: Duration = Duration::from_secs(10);
/// `PulseTime` ends at 64900, which is seconds plus 100.
const LONGEST_PULSE: Duration = minutes(18 * 60);
/// On an ESP8266, later relays share the timers of these.
const PULSE_TIMERS: u8 = 8;

/// `device` is `None` if its own keys were wrong. These keys are still read, so none is "unknown".
pub(super) fn timed(
    table: &Table,
    device: Option<RelayDevice>,
    invert: bool,
) -> Option<NetworkRelay> {
    let refresh = table.optional("refresh", |value| value.duration(SECOND..=DAY));
    let written = table.get("lease");
    let device = device?;
    let lease = lease(table, written, &device, invert);
    let refresh = match (refresh, lease) {
        (Some(refresh), Some(lease)) if refresh > lease / 2 => {
            let [lease, half] = [lease, lease / 2].map(duration::show);
            table.refuse(
                "refresh",
                format!(
                    "one lost command would let the lease ({lease}) run out; \
                     go down to \"{half}\", or lengthen `lease`"
                ),
            );
            refresh
        }
        (None, Some(lease)) if REFRESH > lease / 2 => Duration::from_secs(lease.as_secs() / 3),
        _ => refresh.unwrap_or(REFRESH),
    };
    Some(NetworkRelay {
        device,
        refresh,
        lease,
    })
}

fn lease(
    table: &Table,
    written: Option<Value>,
    device: &RelayDevice,
    invert: bool,
) -> Option<Duration> {
    let has_timer = matches!(
        device,
        RelayDevice::Tasmota { .. } | RelayDevice::Shelly { .. }
    );
    if written
        .as_ref()
        .map_or(!has_timer, |value| value.as_bool() == Some(false))
    {
        return None;
    }
    // Even a default lease is refused, so that nobody loses this protection without knowing.
    let longest = longest(device, invert)
        .inspect_err(|why| table.refuse("lease", format!("{why}; write `lease = false`")))
        .ok()?;
    written.map_or(Some(LEASE), |value| match value.as_str() {
        Some(_) => value.duration(SHORTEST..=longest),
        None => value.expected(r#"a duration such as "10m", or false"#),
    })
}

/// The longest lease that the device can honour, or why it can honour none.
fn longest(device: &RelayDevice, invert: bool) -> Result<Duration, &'static str> {
    match device {
        RelayDevice::Mqtt(_) => Err("a plain `mqtt` relay has no timer that Hearth can set"),
        RelayDevice::Zigbee { .. } => {
            Err("many Zigbee relays ignore a timer without saying so, so none is relied on")
        }
        RelayDevice::Tasmota { .. } if invert => {
            Err("Tasmota's timer opens the relay, which with `invert` would switch the load on")
        }
        RelayDevice::Tasmota { channel, .. } if *channel > PULSE_TIMERS => {
            Err("only Tasmota's first 8 relays are sure to have a timer of their own")
        }
        RelayDevice::Tasmota { .. } => Ok(LONGEST_PULSE),
        // A Shelly's timer toggles the relay, so it also works for an inverted relay.
        RelayDevice::Shelly { .. } => Ok(DAY),
    }
}
