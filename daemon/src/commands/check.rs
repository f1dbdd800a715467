//! `hearth check`: validates the house file and its rules.

use std::{
    io::{self, Write},
    path::Path,
};

use crate::{adapters::house_file, gateway::rule_warnings};

pub fn run(file: &Path) -> anyhow::Result<()> {
    let house = house_file::config(file).map_err(anyhow::Error::msg)?;
    let (mut out, summary) = (io::stdout().lock(), house_file::summary(&house));
    writeln!(out, "{} is valid: {summary}", file.display())?;
    for warning in rule_warnings(&house) {
        writeln!(out, "warning: {warning}")?;
    }
    for advice in house.advice() {
        writeln!(out, "note: {advice}")?;
    }
    Ok(())
}
