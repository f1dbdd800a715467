//! Loading rules.

use std::fs;

use tempfile::TempDir;

use crate::common::{hearth, house_file};
use crate::harness::*;

/// What `hearth check` says of a house whose rule is `rules/rule.asl`.
fn check(files: &[(&str, &[u8])]) -> Result<String, String> {
    let folder = TempDir::new().expect("a temporary folder");
    let house = house_file(&[ONE_ROOM, "agents.rule.file = 'rules/rule.asl'"]);
    fs::write(folder.path().join("hearth.toml"), house).expect("the file is written");
    fs::create_dir(folder.path().join("rules")).expect("the folder is made");
    for (name, text) in files {
        fs::write(folder.path().join("rules").join(name), text).expect("the rule is written");
    }
    let mut command = hearth("check");
    command.args(["--config", "hearth.toml"]);
    let output = command.current_dir(&folder).output().expect("hearth runs");
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    output.status.success().then(|| said.clone()).ok_or(said)
}

#[test]
fn a_mistake_in_a_rule_is_named_with_its_place_and_the_nearest_name() {
    let said = check(&[("rule.asl", b"// A rule\n+!go <- set_targte(room, 20).\n")]).unwrap_err();
    for words in ["rules/rule.asl:2:9", "set_targte", "set_target"] {
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn an_include_is_found_beside_its_rule_and_checked() {
    let rule = ("rule.asl", &b"{ include(\"shared.asl\") }"[..]);
    let windows = "\u{feff}// K\u{fc}che\r\n+!go <- set_mode(room, off).\r\n";
    let said = check(&[rule, ("shared.asl", windows.as_bytes())]).unwrap();
    assert!(said.contains("1 rule"), "{said}");
    let said = check(&[rule, ("shared.asl", b"\n\n+!go <- (.")]).unwrap_err();
    assert!(said.contains("rules/shared.asl:3:"), "{said}");
    let said = check(&[rule]).unwrap_err();
    assert!(said.contains("rule.asl:1:") && said.contains("shared.asl"));
}

#[test]
fn a_rule_that_cannot_be_read_is_refused_with_the_cause() {
    let half = vec![b' '; 200 << 10];
    let twice = b"{ include(\"half.asl\") } { include(\"half.asl\") }";
    for (files, words) in [
        (&[][..], "agents.rule.file: cannot read rules/rule.asl"),
        (&[("rule.asl", &b"// K\xfcche"[..])], "UTF-8"),
        (&[("rule.asl", &half.repeat(2))], "256 KiB"),
        (&[("rule.asl", twice), ("half.asl", &half)], "256 KiB"),
    ] {
        let said = check(files).unwrap_err();
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn a_likely_slip_draws_a_warning_with_its_place_and_the_house_is_valid() {
    let rule = ("rule.asl", &b"{ include(\"shared.asl\") }\n!go."[..]);
    let shared = b"\r\n+!go : temprature(room, _) <- release(room).";
    let said = check(&[rule, ("shared.asl", shared)]).unwrap();
    let warning = "warning: rules/shared.asl:2: nothing gives the belief `temprature`; \
        did you mean `temperature`?\n";
    assert!(
        said.contains("is valid") && said.contains(warning),
        "{said}"
    );
    assert_eq!(said.matches("warning").count(), 1, "{said}");
}
