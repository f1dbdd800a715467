use std::os::unix::fs::{MetadataExt, PermissionsExt};

use tempfile::TempDir;

use super::*;

const DRAFT: &str = "last-house.json.new";
const HOUSE: &str = "
    mqtt = { username = 'pi', password_file = 'password' }
    relays.hall = { type = 'gpio', pin = 17 }
    agents.rule.file = 'rule.asl'
";

/// Leaves in `state_dir` what a daemon that ran `house` does.
pub fn record(house: &House, state_dir: &Path) {
    let mut recorder = Recorder::spawn(state_dir.into()).unwrap();
    recorder.note(house);
    recorder.0.take().unwrap().close().recv().unwrap_err();
}

struct Pi(TempDir);

impl Pi {
    fn after_a_run() -> Self {
        let pi = Self(TempDir::new().unwrap());
        pi.write("hearth.toml", HOUSE);
        pi.write("password", "hunter2");
        pi.write("rule.asl", "{ include(\"more.asl\") }");
        pi.write("more.asl", "cheap(1).");
        pi.run().unwrap();
        pi
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn run(&self) -> Result<House, String> {
        let house = load_or_recall(&self.path("hearth.toml"), self.0.path());
        let house = house.map_err(|error| error.to_string())?.config.house;
        record(&house, self.0.path());
        Ok(house)
    }
}

#[test]
fn whichever_file_is_broken_the_last_house_runs_as_it_was() {
    for name in ["hearth.toml", "password", "rule.asl", "more.asl"] {
        let pi = Pi::after_a_run();
        let before = pi.run().unwrap();
        assert_eq!(status_prefix(&before), "");
        pi.write(name, "[[[\n(((");
        let mut after = pi.run().unwrap();
        assert!(status_prefix(&after).contains("MISTAKES"), "{name}");
        after.source.clone_from(&before.source);
        assert_eq!(after, before, "{name}");
    }
}

#[test]
fn a_notifier_keeps_its_token_when_the_token_file_is_gone() {
    let pi = Pi::after_a_run();
    let table = "notify.phone = { type = 'ntfy', url = 'https://pi/a', token_file = 'token' }";
    pi.write("hearth.toml", &format!("{HOUSE}{table}"));
    pi.write("token", "tk_1\n");
    pi.run().unwrap();
    fs::remove_file(pi.path("token")).unwrap();
    let startup = load_or_recall(&pi.path("hearth.toml"), pi.0.path()).unwrap();
    assert!(startup.refusal.unwrap().contains("token_file"));
    let token = startup.config.notifiers["phone"].token.clone();
    assert_eq!(token.unwrap().reveal(), "tk_1");
    assert_eq!(relays(pi.0.path()).unwrap().unwrap().relays.len(), 1);
}

#[test]
fn nothing_stands_in_for_a_missing_file_or_for_another_one() {
    let pi = Pi::after_a_run();
    pi.write("other.toml", "[[[");
    assert!(load_or_recall(&pi.path("other.toml"), pi.0.path()).is_err());
    fs::remove_file(pi.path("hearth.toml")).unwrap();
    assert!(pi.run().unwrap_err().contains("cannot read the house file"));
}

#[test]
fn with_a_damaged_copy_or_none_the_mistakes_end_the_run() {
    let pi = Pi::after_a_run();
    pi.write("hearth.toml", "[[[");
    pi.write(FILE, "\0\0");
    let error = pi.run().unwrap_err();
    assert!(error.contains("toml:1") && error.ends_with("is damaged"));
    fs::remove_file(pi.path(FILE)).unwrap();
    assert_eq!(pi.run().unwrap_err().lines().count(), 1);
}

#[test]
fn a_copy_of_a_newer_format_does_not_stand_in() {
    let pi = Pi::after_a_run();
    let copy = fs::read_to_string(pi.path(FILE)).unwrap();
    pi.write(FILE, &copy.replace(r#""format": 1"#, r#""format": 2"#));
    pi.write("hearth.toml", "[[[");
    assert!(pi.run().unwrap_err().contains("has format 2"));
}

#[test]
fn the_copy_is_of_what_was_parsed_though_the_file_changed_since() {
    let pi = Pi::after_a_run();
    pi.write("hearth.toml", &HOUSE.replace("hall", "parsed"));
    let house = house_file::house(&pi.path("hearth.toml")).unwrap();
    pi.write("hearth.toml", &HOUSE.replace("hall", "edited"));
    record(&house, pi.0.path());
    assert_eq!(relays(pi.0.path()).unwrap().unwrap().relays, house.relays);
}

#[test]
fn the_copy_is_its_owner_s_alone_and_is_written_only_on_a_change() {
    let pi = Pi::after_a_run();
    let file = || fs::metadata(pi.path(FILE)).unwrap();
    assert_eq!(file().permissions().mode() & 0o777, 0o600);
    let before = file().ino();
    assert!(!format!("{:?}", pi.run().unwrap()).contains("hunter2"));
    assert_eq!(file().ino(), before);
    pi.write("more.asl", "cheap(2).");
    pi.run().unwrap();
    assert_ne!(file().ino(), before);
}

#[test]
fn a_copy_that_cannot_be_renewed_stays_and_its_successor_is_known() {
    let pi = Pi::after_a_run();
    let before = fs::read(pi.path(FILE)).unwrap();
    let successor = || successor(&pi.path("hearth.toml"), pi.0.path(), None);
    fs::create_dir(pi.path(DRAFT)).unwrap();
    pi.write("hearth.toml", &HOUSE.replace("17", "18"));
    pi.run().unwrap();
    assert_eq!(fs::read(pi.path(FILE)).unwrap(), before);
    assert!(matches!(successor(), Successor::Known(_)));

    pi.write("hearth.toml", &HOUSE.replace("17", "19"));
    assert!(matches!(successor(), Successor::Unknown(Some(_))));

    fs::remove_dir(pi.path(DRAFT)).unwrap();
    pi.run().unwrap();
    assert!(matches!(successor(), Successor::None));
}

const BLANKS: [&str; 6] = [
    "",
    " \t\r\n\n",
    "\u{feff}",
    "\0\0\0\0",
    "# Our house\n  # relays.hall.pin = 17",
    "\u{feff}# Our house\r\n\0\0",
];

#[test]
fn a_blank_file_runs_the_last_house_and_leaves_its_copy() {
    for blank in BLANKS {
        let pi = Pi::after_a_run();
        let before = fs::read(pi.path(FILE)).unwrap();
        pi.write("hearth.toml", blank);
        let start = load_or_recall(&pi.path("hearth.toml"), pi.0.path()).unwrap();
        assert!(start.refusal.is_some(), "{blank:?}");
        assert_eq!(pi.run().unwrap().relays.len(), 1, "{blank:?}");
        assert_eq!(fs::read(pi.path(FILE)).unwrap(), before, "{blank:?}");
    }
}

#[test]
fn a_blank_file_with_no_last_house_is_an_empty_house_that_replaces_no_copy() {
    let pi = Pi::after_a_run();
    let before = fs::read(pi.path(FILE)).unwrap();
    pi.write("other.toml", "");
    let start = load_or_recall(&pi.path("other.toml"), pi.0.path()).unwrap();
    assert!(start.refusal.is_none() && start.config.relays.is_empty());
    record(&start.config, pi.0.path());
    assert_eq!(fs::read(pi.path(FILE)).unwrap(), before);
}

#[test]
fn a_replay_leaves_the_copy_of_another_house_file() {
    let pi = Pi::after_a_run();
    let before = fs::read(pi.path(FILE)).unwrap();
    pi.write("other.toml", "timezone = 'UTC'");
    keep_for_replay(
        &house_file::house(&pi.path("other.toml")).unwrap(),
        pi.0.path(),
    );
    assert_eq!(fs::read(pi.path(FILE)).unwrap(), before);
}

#[test]
fn the_problem_never_quotes_a_password() {
    for line in [
        "mqtt.password = \"hunter2",
        "mqtt.password = hunter2",
        "mqtt.pasword = 'hunter2'",
        "mqtt.password = ['hunter2']",
        "web.password = { a = 'hunter2' }",
    ] {
        let pi = Pi::after_a_run();
        pi.write("hearth.toml", line);
        let start = load_or_recall(&pi.path("hearth.toml"), pi.0.path()).unwrap();
        let text = problem(&start.refusal.unwrap());
        assert!(!text.contains("hunter2"), "{text}");
    }
}
