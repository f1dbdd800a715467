//! `hearth backup` and `hearth restore`, between folders that stand for two cards.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, chown, symlink};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use ring::digest::{SHA256, digest};
use serde_json::Value;
use tempfile::TempDir;

use crate::common::{hearth, released};
use crate::harness::*;

const BACKUP: &str = "house.tar.gz";

type Entries = BTreeMap<String, Vec<u8>>;

/// A folder with `hearth.toml`, `state`, and at times a backup.
struct Card<'a>(&'a Path);

impl Card<'_> {
    fn command(&self, subcommand: &str) -> Command {
        let mut command = hearth(subcommand);
        command.args(["--config", "hearth.toml", "--state", "state"]);
        command.current_dir(self.0);
        command
    }

    /// All that it printed, as an error if it exited with 1.
    fn run(&self, subcommand: &str, arguments: &[&str]) -> Result<String, String> {
        let output = self.command(subcommand).args(arguments).output();
        let output = output.expect("it runs");
        let text = String::from_utf8([output.stdout, output.stderr].concat()).expect("UTF-8");
        match output.status.code() {
            Some(0) => Ok(text),
            Some(1) => Err(text),
            code => panic!("it ended with {code:?}: {text}"),
        }
    }

    fn backup(&self) -> Vec<u8> {
        fs::create_dir_all(self.0.join("state")).expect("it is made");
        self.run("backup", &[BACKUP]).expect("a backup is made");
        fs::read(self.0.join(BACKUP)).expect("it is there")
    }

    fn restore(&self, backup: &[u8]) -> Result<String, String> {
        let file = tempfile::NamedTempFile::new().expect("a temporary file");
        fs::write(&file, backup).expect("it is written");
        self.run("restore", &[file.path().to_str().expect("UTF-8")])
    }

    #[track_caller]
    fn refuses(&self, backup: &[u8], cause: &str) {
        let before = tree(self.0);
        let refusal = self.restore(backup).expect_err(cause);
        assert!(refusal.contains(cause), "{refusal}");
        assert!(tree(self.0) == before, "{cause}: something was changed");
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.join(name);
        fs::create_dir_all(path.parent().expect("a folder")).expect("it is made");
        fs::write(path, bytes).expect("it is written");
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).expect(name)
    }
}

fn folder() -> TempDir {
    TempDir::new().expect("a temporary folder")
}

/// Every path below `folder`, with a file's bytes.
fn tree(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).expect("a folder") {
        let path = entry.expect("an entry").path();
        if path.is_dir() {
            found.extend(tree(&path));
        }
        found.insert(path.clone(), fs::read(path).ok());
    }
    found
}

fn released_backup() -> Vec<u8> {
    let folder = folder();
    let card = Card(folder.path());
    card.write("hearth.toml", released::HOUSE_FILE);
    released::replace_state(&folder.path().join("state"));
    card.backup()
}

fn unpack(backup: &[u8]) -> Entries {
    let mut archive = tar::Archive::new(GzDecoder::new(backup));
    let entries = archive.entries().expect("a tar archive").map(|entry| {
        let (mut entry, mut bytes) = (entry.expect("an entry"), Vec::new());
        entry.read_to_end(&mut bytes).expect("it is whole");
        (String::from_utf8_lossy(&entry.path_bytes()).into(), bytes)
    });
    entries.collect()
}

/// A plain tar archive, with the names exactly as given. An entry named `link` is one.
fn pack(entries: &Entries) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in entries {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(bytes.len() as u64);
        if name.ends_with("link") {
            header.set_entry_type(tar::EntryType::Symlink);
        }
        header.set_cksum();
        archive.append(&header, &bytes[..]).expect("it is added");
    }
    archive.into_inner().expect("it is finished")
}

/// `backup` with this entry, and a manifest that agrees.
fn with_entry(backup: &[u8], name: &str, text: &str) -> Vec<u8> {
    let mut entries = unpack(backup);
    let mut manifest: Value = serde_json::from_slice(&entries["manifest.json"]).expect("JSON");
    let hash = digest(&SHA256, text.as_bytes());
    let hex = hash.as_ref().iter().map(|it| format!("{it:02x}"));
    manifest["sha256"][name] = hex.collect::<String>().into();
    entries.insert("manifest.json".into(), manifest.to_string().into());
    entries.insert(name.into(), text.into());
    pack(&entries)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).expect("it is packed");
    encoder.finish().expect("it is finished")
}

#[test]
fn a_running_house_moves_to_an_empty_card_with_its_files_variables_and_state() {
    let broker = Broker::start();
    let name = r#"Zoë's "$hall" `x` \"#;
    let mut old =
        Daemon::start_with_env(broker.port, &[HALL], &[("HEARTH_ROOMS__HALL__NAME", name)]);
    old.recorded("r/hall");
    let card = Card(old.folder());
    let files = [
        ("web-password", "horse-staple\n"),
        ("rules/quiet.asl", "{ include(\"../common/rest.asl\") }\n"),
        ("common/rest.asl", "resting.\n"),
        ("state/later.json", r#"{"hours": 12}"#),
    ];
    files.iter().for_each(|(name, text)| card.write(name, text));
    let left_out = ["unrelated.txt", "state/later.json.new", "state/a.lock"];
    left_out.iter().for_each(|name| card.write(name, "no"));
    let _socket = UnixListener::bind(old.folder().join("state/socket")).unwrap();
    let more = "web.password_file = 'web-password'\nagents.quiet.file = 'rules/quiet.asl'";
    old.edit(&[HALL, more]);
    assert!(old.command("set hall 23.5").status.success());

    let said = card.run("backup", &[BACKUP]).unwrap();
    assert!(
        said.contains("1 room") && said.contains("passwords"),
        "{said}"
    );
    let path = old.folder().join(BACKUP);
    assert_eq!(path.metadata().unwrap().mode() & 0o777, 0o600);
    old.end_with("TERM");

    let new = folder();
    let card = Card(new.path());
    let said = card.restore(&fs::read(path).unwrap()).unwrap();
    assert!(!said.contains("mend") && !said.contains("Kept"), "{said}");
    for (name, text) in files {
        assert_eq!(card.read(name), text);
    }
    for name in left_out.into_iter().chain(["state/socket"]) {
        assert!(!new.path().join(name).exists(), "{name}");
    }

    let home = Home::connect(broker.port);
    let mut service = Command::new("/bin/sh");
    let script = r#"set -a; . ./hearth.env; exec "$0" run --config hearth.toml --state state"#;
    service.args(["-c", script, env!("CARGO_BIN_EXE_hearth")]);
    service.env_clear().current_dir(&new);
    let _daemon = Process::spawn(service);
    eventually("the new daemon", || card.run("status", &[]).is_ok());
    let house: Value = serde_json::from_str(&card.run("status", &["--json"]).unwrap()).unwrap();
    assert_eq!(house["rooms"][0]["name"], name);
    assert_eq!(house["rules"][0]["id"], "quiet");
    home.sees("hall", json!({ "target": 23.5 }));
}

#[test]
fn the_released_state_is_restored_over_a_fresh_install_which_is_kept() {
    let (backup, new) = (released_backup(), folder());
    let card = Card(new.path());
    let packaged = include_str!("../../deploy/hearth.toml");
    card.write("hearth.toml", packaged);
    card.write("hearth.env", "HEARTH_UNITS=F");
    card.write("state/state.json", r#"{"format":1,"rooms":{},"guard":{}}"#);
    for _ in 0..2 {
        assert!(card.restore(&backup).unwrap().contains("Kept"));
    }
    assert_eq!(card.read("hearth.toml.before-restore-1"), packaged);
    assert_eq!(
        card.read("hearth.toml.before-restore-2"),
        released::HOUSE_FILE
    );
    assert!(!new.path().join("hearth.env").exists());
    let history = include_str!("../released/format-1/state/history.jsonl");
    assert_eq!(card.read("state/history.jsonl"), history);
    let state: Value = serde_json::from_str(&card.read("state/state.json")).unwrap();
    assert_eq!(state["learned"]["hall"]["hours"], 6);
    assert_eq!(state["guard"]["tripped"]["bath"][0]["at"], 27.0);
    assert!(
        !unpack(&card.backup())
            .keys()
            .any(|it| it.contains("before"))
    );

    // The record names the usual broker, which a test must leave alone.
    fs::remove_file(new.path().join("state/last-house.json")).unwrap();
    let broker = Broker::start();
    let home = Home::connect(broker.port);
    let mut run = card.command("run");
    run.env("HEARTH_MQTT__HOST", "127.0.0.1");
    run.env("HEARTH_MQTT__PORT", broker.port.to_string());
    run.env("HEARTH_WEB__LISTEN", "false");
    let _daemon = Process::spawn(run);
    home.sees("bath", json!({ "target": 23.5 }));
    home.sees("studio", json!({ "mode": "heat_cool" }));
}

#[test]
fn restored_files_are_for_the_daemons_user_and_no_other() {
    let new = folder();
    let (state, me) = (new.path().join("state"), new.path().metadata().unwrap());
    fs::create_dir(&state).unwrap();
    // Only root can give files away.
    let (of_house, of_state) = match me.uid() {
        0 => ((0, 4322, 0o640), (4321, 4322, 0o600)),
        user => ((user, me.gid(), 0o600), (user, me.gid(), 0o600)),
    };
    chown(&state, Some(of_state.0), Some(of_state.1)).unwrap();
    Card(new.path()).restore(&released_backup()).unwrap();
    let ownership = |name| {
        let file = new.path().join(name).metadata().unwrap();
        (file.uid(), file.gid(), file.mode() & 0o7777)
    };
    assert_eq!(ownership("hearth.toml"), of_house);
    assert_eq!(ownership("state/state.json"), of_state);
    assert_eq!(ownership("state/history.jsonl"), of_state);
}

#[test]
fn a_bad_or_newer_backup_is_refused_with_its_cause_and_changes_nothing() {
    let (good, new) = (released_backup(), folder());
    let card = Card(new.path());
    card.write("hearth.toml", "# mine");
    let with = |name: &str, text| with_entry(&good, name, text);
    let edited = |edit: fn(&mut Entries)| {
        let mut entries = unpack(&good);
        edit(&mut entries);
        pack(&entries)
    };
    let mut flipped = good.clone();
    flipped[good.len() - 6] ^= 1;
    let absolute = new.path().join("planted").display().to_string();
    let (newer, foreign) = ("needs a newer Hearth", "not a backup");
    for (backup, cause) in [
        (Vec::new(), "empty"),
        (released::HOUSE_FILE.into(), foreign),
        (gzip(b"some log"), foreign),
        (edited(|it| drop(it.remove("manifest.json"))), foreign),
        (good[..good.len() / 2].into(), "cut short"),
        (good[..good.len() - 1].into(), "cut short"),
        (flipped, "damaged"),
        (edited(|it| drop(it.remove("state/state.json"))), "damaged"),
        (
            edited(|it| drop(it.insert("house/hearth.toml".into(), vec![]))),
            "checksum",
        ),
        (
            edited(|it| drop(it.insert("state/more".into(), vec![]))),
            "does not list",
        ),
        ([with("state/a", ""), vec![0; 64 << 20]].concat(), "64 MiB"),
        (with("manifest.json", r#"{"hearth_backup": 2}"#), newer),
        (with("state/state.json", r#"{"format": 99}"#), newer),
        (with("state/last-house.json", r#"{"format": 99}"#), newer),
        (
            with("state/history.jsonl", "{\"hearth_history\":99}\n[]"),
            newer,
        ),
        (with("state/state.json", "{"), "state.json is damaged"),
        (with("house/hearth.toml", "new_key = 1"), "unknown key"),
        (with("house/hearth.toml", ""), "blank"),
        (with("state/../planted", ""), "leads outside"),
        (with(&absolute, ""), "leads outside"),
        (with("state/link", ""), "not a plain file"),
        (with("state/sub/file", ""), "no part of a house"),
        (with("house/unnamed", ""), "no part of a house"),
        (with("variables.json", r#"{"PATH": "."}"#), "variables"),
    ] {
        card.refuses(&backup, cause);
    }
    card.restore(&edited(|_| {})).unwrap();
}

#[test]
fn a_restore_that_cannot_write_a_file_or_would_follow_a_link_out_changes_nothing() {
    let (old, new, outside) = (folder(), folder(), folder());
    let card = Card(old.path());
    card.write("hearth.toml", "web.password_file = 'secrets/web'");
    card.write("secrets/web", "staple");
    let (backup, card) = (card.backup(), Card(new.path()));

    symlink(&outside, new.path().join("secrets")).unwrap();
    card.refuses(&backup, "a link that leads outside");
    fs::remove_file(new.path().join("secrets")).unwrap();
    fs::create_dir(new.path().join("hearth.toml")).unwrap();
    card.refuses(&backup, "it is a folder");
}

#[test]
fn a_file_from_outside_the_houses_folder_is_restored_as_a_copy_inside_it() {
    let (old, new, outside) = (folder(), folder(), folder());
    let (authority, bytes) = (outside.path().join("ca.crt"), b"not UTF-8: \xff");
    fs::write(&authority, bytes).unwrap();
    Card(old.path()).write("hearth.toml", format!("mqtt.ca_file = {authority:?}"));
    let (backup, card) = (Card(old.path()).backup(), Card(new.path()));
    assert!(!card.restore(&backup).unwrap().contains("note"));

    fs::remove_file(&authority).unwrap();
    let said = card.restore(&backup).unwrap();
    assert!(
        said.contains("The backup's copy") && said.contains("mend this"),
        "{said}"
    );
    assert!(!authority.exists());
    let copy = format!("{}/elsewhere{}", new.path().display(), authority.display());
    assert_eq!(fs::read(copy).unwrap(), bytes);
}

#[test]
fn a_backup_replaces_a_file_only_when_forced_and_names_itself_in_a_folder() {
    let old = folder();
    let card = Card(old.path());
    fs::create_dir(card.0.join("state")).unwrap();
    assert!(card.run("backup", &[]).unwrap_err().contains("cannot read"));
    card.write("hearth.toml", HALL);
    card.write(BACKUP, "precious");
    assert!(
        card.run("backup", &[BACKUP])
            .unwrap_err()
            .contains("--force")
    );
    assert_eq!(card.read(BACKUP), "precious");

    card.write("state/state.json", "{");
    let said = card.run("backup", &[BACKUP, "--force"]).unwrap();
    assert!(said.contains("state.json is damaged"), "{said}");
    let path = old.path().join(BACKUP);
    assert_eq!(path.metadata().unwrap().mode() & 0o777, 0o600);
    assert_eq!(
        unpack(&fs::read(path).unwrap())["house/hearth.toml"],
        HALL.as_bytes()
    );

    card.run("backup", &[]).unwrap();
    let files = tree(old.path()).into_keys();
    assert_eq!(
        files
            .filter(|it| it.extension() == Some("gz".as_ref()))
            .count(),
        2
    );
}

#[test]
fn a_backup_from_or_to_a_folder_that_does_not_exist_is_refused() {
    let folder = folder();
    let card = Card(folder.path());
    card.write("hearth.toml", released::HOUSE_FILE);
    let refuses = |output: &str, cause: &str| {
        let before = tree(card.0);
        let refusal = card.run("backup", &[output]).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
        assert!(tree(card.0) == before, "{output}: something was written");
    };
    refuses(BACKUP, "the state folder state does not exist");
    fs::create_dir(card.0.join("state")).unwrap();
    refuses("new/", "/new does not exist");
    refuses("new/house.tar.gz", "/new does not exist");
}

#[test]
fn with_a_broken_house_file_the_backup_has_the_house_that_runs() {
    let daemon = Daemon::start(Broker::start().port, &[HALL]);
    daemon.recorded("r/hall");
    let card = Card(daemon.folder());
    let good = card.read("hearth.toml");
    daemon.write("[rooms");
    let said = card.run("backup", &[BACKUP]).unwrap();
    assert!(said.contains("the last house that ran"), "{said}");
    let entries = unpack(&fs::read(daemon.folder().join(BACKUP)).unwrap());
    assert_eq!(entries["house/hearth.toml"], good.as_bytes());
}

#[test]
fn a_restore_waits_for_the_daemon_to_stop_and_keeps_the_off_that_it_owes() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL]);
    let old = folder();
    let running = Card(daemon.folder()).read("hearth.toml");
    Card(old.path()).write("hearth.toml", running.replace("hall", "loft"));
    let backup = Card(old.path()).backup();

    let refusal = Card(daemon.folder()).restore(&backup).unwrap_err();
    assert!(refusal.contains("systemctl stop hearth"), "{refusal}");
    assert_eq!(Card(daemon.folder()).read("hearth.toml"), running);

    assert!(daemon.command("set hall 22").status.success());
    daemon.kill_once_recorded("r/hall");
    Card(daemon.folder()).restore(&backup).unwrap();
    assert!(
        Card(daemon.folder())
            .read("state/last-house.json")
            .contains("r/hall")
    );
    home.hears("r/hall", "ON");
    daemon.restart();
    home.hears("r/hall", "OFF");
    home.sees("loft", json!({ "target": 20 }));
}

#[test]
fn an_owed_off_that_the_restored_house_cannot_send_is_named() {
    let broker = Broker::start();
    let (_home, mut daemon) = heating_hall(broker.port, &[HALL]);
    assert!(daemon.command("set hall 22").status.success());
    daemon.end_with("KILL");
    let old = folder();
    Card(old.path()).write("hearth.toml", "mqtt = false");
    let said = Card(daemon.folder()).restore(&Card(old.path()).backup());
    assert!(said.unwrap().contains("relay hall may still be on"));
}
