use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use crate::Secret;

/// The `[web]` table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Web {
    /// `None` serves no page. Any address but loopback comes with a password.
    pub listen: Option<SocketAddr>,
    pub password: Option<Secret>,
    /// Further names by which the page is reached, in lower case.
    pub hosts: Vec<String>,
}

impl Web {
    pub const USUAL_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8420);
}
