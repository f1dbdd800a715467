/// A switch on a window or a door.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Contact {
    Wired(WiredContact),
    Network(NetworkContact),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WiredContact {
    pub pin: u32,
    pub invert: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NetworkContact {
    Zigbee { device: String },
}
