//! The commands and settings in `docs/install.md` and `docs/api.md` give a broker that Hearth can use.

use std::{fs, process::Command};

use tempfile::TempDir;

use crate::harness::*;

const PAGES: &str = concat!(
    include_str!("../../docs/install.md"),
    include_str!("../../docs/api.md")
);
const PASSWORD: &str = "right horse";

/// The pages' code block that holds `words`, with its folders moved to `folder`.
fn block(words: &str, folder: &TempDir) -> String {
    let mut blocks = PAGES.split("```").skip(1).step_by(2);
    let block = blocks.find(|it| it.contains(words)).expect("the block");
    let (_language, text) = block.split_once('\n').expect("some lines");
    let here = folder.path().to_str().expect("UTF-8");
    let text = text.replace("/etc/mosquitto/certs", here);
    text.replace("/etc/mosquitto", here)
}

/// The harness makes the listener, on a free loopback port.
fn without_listener(settings: &str) -> String {
    let lines = settings.lines().filter(|it| !it.starts_with("listener "));
    Vec::from_iter(lines).join("\n")
}

#[test]
#[ignore = "needs Mosquitto"]
fn the_manuals_broker_takes_its_certificate_and_password_and_no_stranger() {
    let folder = TempDir::new().unwrap();
    let script = format!(
        "{}\nopenssl verify -x509_strict -CAfile ca.crt broker.crt\n\
         mosquitto_passwd -b -c passwd hearth '{PASSWORD}'",
        block("openssl req", &folder)
    );
    let mut shell = Command::new("sh");
    let made = shell.args(["-ec", &script]).current_dir(&folder).output();
    assert!(made.as_ref().unwrap().status.success(), "{made:?}");
    let settings = ["allow_anonymous", "certfile"].map(|it| without_listener(&block(it, &folder)));
    let table = block("ca_file", &folder);
    let (broker, port) = Mosquitto::start_guarded(folder, &settings.join("\n"));

    let authority = format!("mqtt.ca_file = {:?}", broker.file("ca.crt"));
    let stranger = Daemon::start(port, &[HALL, &authority]);
    stranger.logs("refused the username or password");
    drop(stranger);

    fs::write(broker.file("secret"), PASSWORD).unwrap();
    let secret = format!("mqtt.password_file = {:?}", broker.file("secret"));
    let _daemon = Daemon::start(port, &[HALL, &table, &authority, &secret]);
    Home::connect(broker.port).hears("hearth/status", "online");
}
