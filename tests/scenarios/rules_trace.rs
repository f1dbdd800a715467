//! A rule's trace shows what it did, even before anyone asked, and stays small.

use crate::rules_gateway::Rig;

fn trace(rig: &mut Rig) -> Vec<String> {
    let why = rig.why("rule");
    let lines = why["trace"].as_array().expect("a list").iter();
    Vec::from_iter(lines.map(|it| {
        let field = |name: &str| it[name].as_str().expect("a text");
        format!("{} {}", field("kind"), field("text"))
    }))
}

#[test]
fn the_first_answer_has_triggers_actions_and_messages() {
    let program = "+x(N) : N > 20 <- !warm(N); .send(other, tell, done(N)); .wait(N * 1000).
        +!warm(N) <- set_target(room, N + 1).";
    let mut rig = Rig::start(&[("rule", program), ("other", "idle.")]);
    rig.send("x", 3);
    rig.send("x", 22);
    let expected = [
        "event +x(3): no plan applies",
        "plan +x(22)",
        "plan +!warm(22)",
        "action set_target(room,23)",
        "message .send(other,tell,done(22))",
        "action .wait(22000)",
    ];
    assert_eq!(trace(&mut rig), expected);
}

#[test]
fn ignored_news_does_not_push_out_what_it_did() {
    let mut rig = Rig::start(&[("rule", "+x(0) <- set_mode(room, off).")]);
    (0..300).for_each(|number| rig.send("x", number));
    let trace = trace(&mut rig);
    assert_eq!(trace[..2], ["plan +x(0)", "action set_mode(room,off)"]);
    assert_eq!(trace[11..], ["event +x(299): no plan applies"]);
}

#[test]
fn many_large_terms_leave_a_hundred_short_lines() {
    let mut rig = Rig::start(&[("rule", "+x(Text) <- !keep(Text). +!keep(_).")]);
    (0..80).for_each(|number| rig.send("x", format!("Say {number} {}", "ü".repeat(4000))));
    let trace = trace(&mut rig);
    assert_eq!(trace.len(), 100);
    assert!(trace[99].starts_with("plan +!keep(\"Say 79 ü"), "{trace:?}");
    assert!(trace.iter().all(|it| it.len() < 140), "{trace:?}");
}
