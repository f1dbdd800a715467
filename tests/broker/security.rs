//! Passwords and TLS. The daemon uses a guarded listener, and the test watches through an open one.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::harness::*;

const PASSWORD: &str = "0042 right#horse";
const WRONG_PASSWORD: &str = "mqtt = { username = 'hearth', password = 'wrong-staple' }";
const VERBOSE: (&str, &str) = ("RUST_LOG", "trace");

fn run_in(folder: &TempDir, program: &str, args: &[&str]) {
    let output = Command::new(program)
        .args(args)
        .current_dir(folder)
        .output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

fn broker_with_password() -> (Mosquitto, u16) {
    let folder = TempDir::new().expect("a temporary folder");
    run_in(
        &folder,
        "mosquitto_passwd",
        &["-b", "-c", "passwords", "hearth", PASSWORD],
    );
    fs::write(folder.path().join("secret"), format!("{PASSWORD}\n"))
        .expect("the secret is written");
    Mosquitto::start_guarded(folder, "allow_anonymous false\npassword_file passwords")
}

/// Its certificate is for `address` and signed by `home.crt`. `stranger.crt` is another authority.
fn broker_with_tls(address: &str) -> (Mosquitto, u16) {
    let folder = TempDir::new().expect("a temporary folder");
    let signed = format!(
        "-CA home.crt -CAkey home.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:{address}"
    );
    for (name, more) in [("home", ""), ("stranger", ""), ("broker", &signed)] {
        let line = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
             -subj /CN={name} -keyout {name}.key -out {name}.crt {more}"
        );
        run_in(
            &folder,
            "openssl",
            &line.split_whitespace().collect::<Vec<_>>(),
        );
    }
    Mosquitto::start_guarded(
        folder,
        "allow_anonymous true\ncertfile broker.crt\nkeyfile broker.key",
    )
}

fn trusting(broker: &Mosquitto, authority: &str) -> String {
    format!(
        "mqtt = {{ tls = true, ca_file = '{}' }}",
        broker.file(authority).display()
    )
}

#[track_caller]
fn heats(broker: &Mosquitto) {
    let home = Home::connect(broker.port);
    home.hears("hearth/status", "online");
    home.publish("t/hall", "17");
    home.hears("r/hall", "ON");
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_wrong_password_is_named_as_the_cause_and_never_logged() {
    let (_broker, port) = broker_with_password();
    let mut daemon = Daemon::start_with_env(port, &[HALL, WRONG_PASSWORD], &[VERBOSE]);
    eventually("a warning about the password", || {
        let log = daemon.log();
        log.lines().any(|line| {
            (line.contains("WARN") || line.contains("ERROR")) && line.contains("password")
        })
    });
    assert!(
        daemon.end_with("TERM").success(),
        "it keeps running, for the wired rooms"
    );
    assert!(!daemon.log().contains("wrong-staple"));
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_password_from_the_environment_overrides_the_file() {
    let (broker, port) = broker_with_password();
    let env = [("HEARTH_MQTT__PASSWORD", PASSWORD), VERBOSE];
    let mut daemon = Daemon::start_with_env(port, &[HALL, WRONG_PASSWORD], &env);
    heats(&broker);
    daemon.end_with("TERM");
    assert!(!daemon.log().contains(PASSWORD));
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_password_file_may_end_in_a_newline() {
    let (broker, port) = broker_with_password();
    let login = format!(
        "mqtt = {{ username = 'hearth', password_file = '{}' }}",
        broker.file("secret").display()
    );
    let _daemon = Daemon::start(port, &[HALL, &login]);
    heats(&broker);
}

#[test]
#[ignore = "needs Mosquitto"]
fn the_house_is_run_over_tls() {
    let (broker, port) = broker_with_tls("127.0.0.1");
    let _daemon = Daemon::start(port, &[HALL, &trusting(&broker, "home.crt")]);
    heats(&broker);
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_certificate_from_another_authority_or_for_another_host_is_refused() {
    for (address, authority) in [("127.0.0.1", "stranger.crt"), ("127.0.0.2", "home.crt")] {
        let (broker, port) = broker_with_tls(address);
        let daemon = Daemon::start(port, &[HALL, &trusting(&broker, authority)]);
        daemon.logs("certificate");
        assert!(
            !broker.log().contains("New client connected"),
            "{}",
            broker.log()
        );
    }
}
