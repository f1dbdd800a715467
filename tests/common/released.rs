//! A house file and the state folder that the first release wrote for it.

use std::{fs, path::Path};

pub const HOUSE_FILE: &str = include_str!("../released/format-1/hearth.toml");
const STATE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../tests/released/format-1/state"
);

/// Makes `folder` a copy of the released state folder.
pub fn replace_state(folder: &Path) {
    if folder.exists() {
        fs::remove_dir_all(folder).expect("the old state is removed");
    }
    fs::create_dir(folder).expect("the state folder is made");
    for name in ["state.json", "history.jsonl", "last-house.json"] {
        fs::copy(Path::new(STATE).join(name), folder.join(name)).expect("the file is copied");
    }
}
