//! Pins, addresses, channels and relays, each of which only one table may use.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    fmt,
};

use crate::{
    Expander, Id, Load,
    reader::{Table, Value},
    spelling::printable,
};

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Claim {
    /// `chip` is `None` for the Pi's header.
    Pin {
        chip: Option<String>,
        pin: u32,
    },
    Address {
        bus: u8,
        address: u8,
    },
    ExpanderPin(Expander, u8),
    OneWire(String),
    /// One output of a network device: its whole name, and the output in words.
    Channel(String, String),
    Message {
        topic: String,
        payload: String,
    },
    Relay(Id),
    Thermostat(Id),
}

#[derive(Default)]
pub(super) struct Claims {
    owners: RefCell<HashMap<Claim, String>>,
    buses: RefCell<HashSet<u8>>,
    expanders: RefCell<HashSet<Expander>>,
    usual_loads: RefCell<HashMap<Id, Load>>,
}

impl Claim {
    /// A topic whose every payload is for one device.
    pub fn topic(topic: &str) -> Self {
        Self::Channel(topic.into(), format!("the topic `{}`", printable(topic)))
    }

    /// The header's chip goes by several names, and any chip by both its name and its path.
    pub fn pin(chip: Option<&str>, pin: u32) -> Self {
        let chip = chip
            .map(|chip| chip.strip_prefix("/dev/").unwrap_or(chip))
            .filter(|chip| *chip != "gpiochip0" && !chip.starts_with("pinctrl-"));
        Self::Pin {
            chip: chip.map(Into::into),
            pin,
        }
    }
}

impl Claims {
    /// Reserves `claim` for `key` of `table`. If it is taken, refuses that key and returns `false`.
    pub fn reserve(&self, claim: Claim, table: &Table, key: &'static str) -> bool {
        let mut owners = self.owners.borrow_mut();
        if let Some(owner) = owners.get(&claim) {
            table.refuse(
                key,
                format!("{claim} is already used by {owner}; choose another"),
            );
            return false;
        }
        owners.insert(claim, format!("{}.{key}", table.name()));
        true
    }

    pub fn chip_on_bus(&self, bus: u8, address: u8, table: &Table) {
        self.reserve(Claim::Address { bus, address }, table, "address");
        if !self.buses.borrow_mut().insert(bus) {
            return;
        }
        // The other buses have no fixed place on the header.
        let pins: &[u32] = match bus {
            0 => &[0, 1],
            1 => &[2, 3],
            _ => &[],
        };
        for &pin in pins {
            let owner = format!("I2C bus {bus}, which {} is on", table.name());
            if let Some(rival) = self
                .owners
                .borrow_mut()
                .insert(Claim::pin(None, pin), owner)
            {
                let clash =
                    format!("I2C bus {bus} needs pin {pin}, which is already used by {rival}");
                table.refuse("bus", clash);
            }
        }
    }

    /// The relays of one board share its address.
    pub fn pin_on_expander(&self, expander: Expander, pin: u8, table: &Table) {
        if self.expanders.borrow_mut().insert(expander) {
            self.chip_on_bus(expander.bus, expander.address, table);
        }
        self.reserve(Claim::ExpanderPin(expander, pin), table, "pin");
    }

    /// Gives a relay its only job. `load` becomes the default of the relay's `load` key.
    pub fn assign_job(&self, relay: &Id, load: Load, table: &Table, key: &str, at: &Value) {
        if table.is_template() {
            return;
        }
        let (claim, job) = (
            Claim::Relay(relay.clone()),
            format!("{}.{key}", table.name()),
        );
        let mut owners = self.owners.borrow_mut();
        let Some(owner) = owners.get(&claim) else {
            owners.insert(claim, job);
            self.usual_loads.borrow_mut().insert(relay.clone(), load);
            return;
        };
        let is_shareable = |job: &str| job.starts_with("rooms.") && !job.ends_with(".valve");
        let is_own = owner
            .rsplit_once('.')
            .is_some_and(|(of, _)| of == table.name());
        let cure = if is_shareable(owner) && is_shareable(&job) && !is_own {
            "equipment that rooms share goes in a [plants.ID] table"
        } else {
            "choose another"
        };
        table.refuse_at(at, format!("{claim} is already used by {owner}; {cure}"));
    }

    pub fn usual_load(&self, relay: &Id) -> Option<Load> {
        self.usual_loads.borrow().get(relay).copied()
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pin { pin, .. } => write!(f, "pin {pin}"),
            Self::Address { bus, address } => write!(f, "address {address:#04x} on bus {bus}"),
            Self::ExpanderPin(Expander { address, .. }, pin) => {
                write!(f, "pin {pin} of the board at {address:#04x}")
            }
            Self::Channel(_, output) => f.write_str(output),
            Self::OneWire(id) => write!(f, "probe {id}"),
            Self::Message { topic, payload } => {
                write!(
                    f,
                    "the payload `{}` on `{}`",
                    printable(payload),
                    printable(topic)
                )
            }
            Self::Relay(id) => write!(f, "relay `{id}`"),
            Self::Thermostat(id) => write!(f, "thermostat `{id}`"),
        }
    }
}
