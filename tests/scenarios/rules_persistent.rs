//! Beliefs that outlast a restart.

use hearth_config::Config;

use crate::harness::{ONE_ROOM, ruled::*};

const COUNTER: &str = "persistent(count(_)). count(0). +x(_) : count(N) <- -+count(N + 1).";
const SHOW: &str = r#"+count(N) <- publish("notes", N)."#;

fn house_of(rule: &str) -> Config {
    with_rules(&[("rule", rule)], &[ONE_ROOM, "agents.rule.topics.x = 'x'"])
}

#[test]
fn saved_beliefs_replace_the_initial_ones_in_order_and_as_they_were() {
    let rule = r#"
        persistent(seen(_)). persistent(fresh). persistent(~dry(_)). fresh. other(0).
        +x("show") <- .findall(X, seen(X), L); .count(fresh, F); ?other(O); ?~dry(D);
            publish("notes", [L, F, O, D]).
        +x(X) <- +seen(X); -fresh; -+other(1); +~dry('Hall-2').
    "#;
    let mut house = Ruled::start(house_of(rule));
    for payload in ["-1.5e-9", "a\"). !x \\ \u{1}\n\u{fc}", "3"] {
        house.send("x", payload);
    }
    house.send("x", "show");
    house.restart_at(1);
    house.send("x", "show");
    let notes = house.payloads("notes");
    assert!(
        notes[0].starts_with("[[3,") && notes[0].ends_with(",0,1,'Hall-2']"),
        "{notes:?}"
    );
    assert_eq!(notes[1], notes[0].replace(",0,1,", ",0,0,"));
    assert_eq!(house.warnings(), [""; 0]);
}

#[test]
fn they_outlast_an_edit_but_not_the_loss_of_their_mark_or_their_rule() {
    let (marked, edited) = (format!("{COUNTER} {SHOW}"), format!("{SHOW} {COUNTER}"));
    let unmarked = marked.replace("persistent(count(_)).", "");
    for (between, count) in [
        (house_of(&edited), "2"),
        (house_of(&unmarked), "0"),
        (with_rules(&[], &[ONE_ROOM]), "0"),
    ] {
        let mut house = Ruled::start(house_of(&marked));
        house.send("x", 1);
        // An edited rule hears the last payload again, and counts it.
        house.reload(between);
        house.until(1);
        house.config = house_of(&marked);
        house.restart_at(2);
        assert_eq!(house.payloads("notes").last(), Some(&count));
    }
}

#[test]
fn a_belief_that_keeps_changing_is_written_every_five_minutes_and_at_the_exit() {
    let saves = |rule: &str| {
        let mut house = Ruled::start(house_of(&format!("{rule} {SHOW}")));
        for minute in 0..100 {
            house.until(minute);
            (0..3).for_each(|n| house.send("x", n));
        }
        (house.saves, house)
    };
    let (usual, _) = saves(&COUNTER.replace("persistent", "other"));
    let (count, mut house) = saves(COUNTER);
    assert!((20..=30).contains(&(count - usual)), "{count} and {usual}");
    house.shut_down();
    house.restart_at(101);
    assert_eq!(house.payloads("notes").last(), Some(&"300"));
}

#[test]
fn too_many_are_a_problem_and_the_last_that_fitted_stay() {
    let mut house = Ruled::start(house_of("persistent(seen(_)). +x(X) <- +seen(X)."));
    house.send("x", "small");
    house.send("x", "large".repeat(1000));
    house.shut_down();
    assert_eq!(
        house
            .logged("problem rule: Rule rule is failing: its persistent beliefs are over 4 KiB")
            .len(),
        1
    );
    let disk = String::from_utf8_lossy(&house.disk);
    assert!(disk.contains("small") && !disk.contains("large"), "{disk}");
}
