//! `[web]`.

use std::net::SocketAddr;

use super::broker::password_file;
use crate::{
    Web,
    reader::{Table, Value},
};

const ADDRESSES: &str = "\"127.0.0.1:8420\" for this machine alone, \"0.0.0.0:8420\" for the \
                         whole network, or false for no page";

pub(super) fn read(table: &Table) -> Web {
    let web = Web {
        listen: table
            .optional("listen", listen)
            .unwrap_or(Some(Web::USUAL_ADDRESS)),
        password: table.optional("password_file", password_file),
        hosts: table.optional("hosts", hosts).unwrap_or_default(),
    };
    let is_exposed = |address: SocketAddr| !address.ip().to_canonical().is_loopback();
    if web.listen.is_some_and(is_exposed) && !table.has("password_file") {
        table.refuse(
            "listen",
            "anyone on the network could set the heating; add `password_file`, or listen on \
             \"127.0.0.1:8420\"",
        );
    }
    web
}

fn listen(value: &Value) -> Option<Option<SocketAddr>> {
    if let Some(wanted) = value.as_bool() {
        return Some(wanted.then_some(Web::USUAL_ADDRESS));
    }
    if value.as_integer().is_some() {
        let port = value.integer(0..=u16::MAX)?;
        return Some(Some((Web::USUAL_ADDRESS.ip(), port).into()));
    }
    let Some(text) = value.as_str() else {
        return value.expected(ADDRESSES);
    };
    let text = text.trim().to_lowercase().replace("localhost", "127.0.0.1");
    let usual_port = || {
        Some(SocketAddr::new(
            text.parse().ok()?,
            Web::USUAL_ADDRESS.port(),
        ))
    };
    match text.parse().ok().or_else(usual_port) {
        Some(address) => Some(Some(address)),
        None => value.refuse(format!("write an IP address and a port: {ADDRESSES}")),
    }
}

fn hosts(value: &Value) -> Option<Vec<String>> {
    let host = |value: &Value| {
        let name = value.line()?.trim().trim_end_matches('.');
        if !name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
        {
            return value.refuse("write only a name, such as \"heating.example.org\"");
        }
        Some(name.to_lowercase())
    };
    value.any_number()?.iter().map(host).collect()
}
