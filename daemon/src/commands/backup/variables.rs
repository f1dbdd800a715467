//! The `HEARTH_` variables of a backup, and the file in which systemd finds them.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::ensure;

pub type Variables = BTreeMap<String, String>;

/// Any other variable could change how the service is run.
pub fn check(variables: &Variables) -> anyhow::Result<()> {
    for (name, value) in variables {
        let is_plain = name.chars().all(|it| it.is_alphanumeric() || it == '_');
        ensure!(
            name.starts_with("HEARTH_") && is_plain && !value.contains('\0'),
            "{name:?} is not one of Hearth's variables"
        );
    }
    Ok(())
}

/// The packaged unit reads `/etc/hearth/hearth.env`.
pub fn file_beside(house_file: &Path) -> PathBuf {
    house_file.with_extension("env")
}

/// Within double quotes, systemd's `EnvironmentFile` and a shell take the same escapes.
pub fn encode(variables: &Variables) -> Vec<u8> {
    let mut text = String::from("# Variables over the house file, from a backup.\n");
    for (name, value) in variables {
        let escape = |text: String, special| text.replace(special, &format!("\\{special}"));
        let value = ['\\', '"', '$', '`']
            .into_iter()
            .fold(value.clone(), escape);
        text.push_str(&format!("{name}=\"{value}\"\n"));
    }
    text.into()
}
