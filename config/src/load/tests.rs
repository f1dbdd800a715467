use std::fs;

use super::*;
use crate::GpioBackend;

const LOGIN: &str = "[mqtt]\nusername = 'hearth'\n";

/// Loads `house` from a folder that also holds the file `secret`.
fn load(
    house: impl AsRef<[u8]>,
    secret: &str,
    variables: &[(&str, &str)],
) -> Result<House, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hearth.toml");
    fs::write(&path, house).unwrap();
    fs::write(folder.path().join("secret"), secret).unwrap();
    let variables = variables
        .iter()
        .map(|&(name, text)| (name.into(), text.into()))
        .collect();
    Config::load_under(&path, Environment::default().source(Some(variables)))
        .map(|config| config.house)
        .map_err(|errors| errors.to_string())
}

fn password(house: Result<House, String>) -> String {
    house.unwrap().broker.password.unwrap().reveal().into()
}

#[test]
fn a_password_in_the_environment_stays_the_text_it_is() {
    for text in ["007", "true", "1e3", " a,b__C ", "17.60"] {
        let file = format!("{LOGIN}password = 'old'");
        assert_eq!(
            password(load(file, "", &[("HEARTH_MQTT__PASSWORD", text)])),
            text
        );
    }
}

#[test]
fn a_variable_takes_the_type_of_its_key_and_needs_no_table_in_the_file() {
    let variables = [
        ("HEARTH_MQTT__HOST", "pi.local"),
        ("HEARTH_MQTT__PORT", "8883"),
        ("HEARTH_MQTT__TLS", "True"),
        ("HEARTH_MQTT__BASE_TOPIC", "42"),
        ("HEARTH_GPIO__BACKEND", "rppal"),
    ];
    let House { broker, gpio, .. } = load("", "", &variables).unwrap();
    assert_eq!(
        (&*broker.host, broker.port, broker.tls),
        ("pi.local", 8883, true)
    );
    assert_eq!((&*broker.base_topic, gpio), ("42", GpioBackend::Rppal));
}

#[test]
fn a_variable_reaches_a_table_with_an_id() {
    let file = "[relays.Back-Hall]\ntype = 'gpio'\npin = 4";
    let house = load(file, "", &[("HEARTH_RELAYS__BACK_HALL__INVERT", "true")]).unwrap();
    assert!(house.relays["Back-Hall"].invert);
}

#[test]
fn a_wrong_variable_is_named_and_its_text_is_not_shown() {
    let error = load("", "", &[("HEARTH_MQTT__PORT", "17.6")]).unwrap_err();
    assert!(
        error.contains("variable HEARTH_MQTT__PORT: mqtt.port: expected a whole"),
        "{error}"
    );
    let error = load(LOGIN, "", &[("HEARTH_MQTT__PASWORD", "hunter2")]).unwrap_err();
    assert!(
        error.ends_with("did you mean HEARTH_MQTT__PASSWORD?"),
        "{error}"
    );
    assert!(!error.contains("hunter2"), "{error}");
}

#[test]
fn empty_variables_and_those_for_other_purposes_change_nothing() {
    let variables = [
        ("HEARTH_MQTT__PORT", ""),
        ("HEARTH_LOG", "debug"),
        ("MQTT__PORT", "1"),
    ];
    let mut house = load("", "", &variables).unwrap();
    house.source = None;
    assert_eq!(Ok(house), House::parse("", "".as_ref()));
}

#[test]
fn a_password_file_lies_beside_the_house_file_and_loses_only_its_line_end() {
    for saved in [" a b ", " a b \n", "\u{feff} a b \r\n"] {
        let file = format!("{LOGIN}password_file = 'secret'");
        assert_eq!(password(load(file, saved, &[])), " a b ");
    }
}

#[test]
fn a_password_file_that_is_empty_or_has_more_lines_is_refused() {
    for saved in ["", "\n", "user\nhunter2\n"] {
        let error = load(format!("{LOGIN}password_file = 'secret'"), saved, &[]).unwrap_err();
        assert!(
            error.contains(":3: mqtt.password_file:") && !error.contains("hunter2"),
            "{error}"
        );
    }
}

#[test]
fn either_kind_of_password_in_the_environment_overrides_the_other_in_the_file() {
    let file = format!("{LOGIN}password_file = 'absent'");
    assert_eq!(
        password(load(file, "", &[("HEARTH_MQTT__PASSWORD", "new")])),
        "new"
    );
    let file = format!("{LOGIN}password = 'old'");
    assert_eq!(
        password(load(
            file,
            "new",
            &[("HEARTH_MQTT__PASSWORD_FILE", "secret")]
        )),
        "new"
    );
}

#[test]
fn a_ca_file_lies_beside_the_house_file_and_turns_tls_on() {
    let broker = load("[mqtt]\nca_file = 'secret'", "pem", &[])
        .unwrap()
        .broker;
    assert!(broker.tls && broker.ca_file.unwrap().is_absolute());
    let error = load("[mqtt]\nca_file = 'secret'\ntls = false", "pem", &[]).unwrap_err();
    assert!(
        error.contains(":2: mqtt.ca_file: this has no use"),
        "{error}"
    );
}

#[test]
fn a_file_that_is_absent_huge_or_not_utf8_is_refused_with_the_cause() {
    let error = House::load("absent/hearth.toml".as_ref())
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with("absent/hearth.toml: cannot read the house file"),
        "{error}"
    );
    let error = load(vec![b'#'; LARGEST_FILE + 1], "", &[]).unwrap_err();
    assert!(error.ends_with("larger than 1 MiB"), "{error}");
    let error = load(b"\n# K\xfcche", "", &[]).unwrap_err();
    assert!(
        error.ends_with(":2: this is not UTF-8 text; save the file as UTF-8"),
        "{error}"
    );
}
