//! `[contacts.ID]`.

use super::{Context, claims::Claim};
use crate::{
    Contact, WiredContact,
    reader::{Table, Value},
};

type ReadContact = fn(&Table, &Context) -> Option<Contact>;

const KINDS: [(&str, ReadContact); 1] = [("gpio", gpio)];

pub(super) fn read(table: &Table, cx: &Context) -> Option<Contact> {
    table.kind(&KINDS)?(table, cx)
}

fn gpio(table: &Table, cx: &Context) -> Option<Contact> {
    let invert = table.optional("invert", Value::flag).unwrap_or(false);
    let pin = table.required("pin", "22", |value| value.integer(0..=27))?;
    cx.claims.stake(Claim::pin(None, pin), table, "pin");
    Some(Contact::Wired(WiredContact { pin, invert }))
}
