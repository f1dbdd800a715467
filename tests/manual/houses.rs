//! Every TOML block goes through `hearth check`, as a reader would paste it.
//!
//! A block with a room or a tank is a whole house. Any other block is an addition to the page's
//! last whole house, or else to the README's.

use std::{fs, process::Command};

use tempfile::TempDir;
use toml::Table;

use crate::page::{Page, root};

/// The files that the blocks name, besides the certificate.
const NAMED_FILES: [(&str, &str); 3] = [
    ("broker-password", "secret"),
    ("web-password", "secret"),
    ("away.asl", "+people(0) <- release(hall)."),
];

/// Top-level keys go above the first heading, and tables go at the end.
fn added_to(house: &str, addition: &str) -> String {
    let first = addition.lines().find(|it| !it.starts_with('#'));
    match first.is_some_and(|it| it.starts_with('[')) {
        true => format!("{house}\n{addition}"),
        false => format!("{addition}\n{house}"),
    }
}

fn is_whole_house(block: &str) -> bool {
    let table = block.parse::<Table>().unwrap_or_default();
    table.contains_key("rooms") || table.contains_key("tanks")
}

fn folder_with_named_files() -> TempDir {
    let folder = TempDir::new().unwrap();
    let authority = rcgen::generate_simple_self_signed([]).unwrap().cert.pem();
    for (name, text) in NAMED_FILES.into_iter().chain([("ca.crt", &*authority)]) {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// What `hearth check` says, unless the house is valid and draws no warning.
fn complaint(house: &str, folder: &TempDir) -> Option<String> {
    let file = folder.path().join("hearth.toml");
    fs::write(&file, house).unwrap();
    let mut check = Command::new(env!("CARGO_BIN_EXE_hearth"));
    check.env_clear().args(["check", "--config"]).arg(file);
    let output = check.output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (!output.status.success() || said.contains("warning")).then_some(said)
}

#[test]
fn every_toml_block_is_a_valid_house_or_a_valid_addition_to_one() {
    let folder = folder_with_named_files();
    let readme = Page::read(&root().join("README.md"));
    let mut complaints = Vec::new();
    for page in Page::all_in(&root().join("docs")).iter().chain([&readme]) {
        let mut house = &readme.toml_blocks[0];
        for block in &page.toml_blocks {
            let said = if is_whole_house(block) {
                house = block;
                complaint(block, &folder)
            } else {
                complaint(&added_to(house, block), &folder)
            };
            complaints.extend(said.map(|it| format!("{}\n{block}{it}", page.path.display())));
        }
    }
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn a_mistake_in_an_addition_is_found() {
    let folder = folder_with_named_files();
    let house = &Page::read(&root().join("README.md")).toml_blocks[0];
    let said = complaint(&added_to(house, "[web]\nlsten = false"), &folder);
    assert!(said.unwrap().contains("did you mean `listen`"));
}
