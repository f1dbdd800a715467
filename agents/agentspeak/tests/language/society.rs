//! Several agents: what their messages carry, and the signals of their lives.

use std::cell::RefCell;
use std::rc::Rc;

use agentspeak::{Program, Speech};
use bdi::{Node, Time};

use crate::{Rig, term};

/// Runs the agents `a`, `b` and `c` for a second, and gives their lines.
fn together(texts: [&str; 3]) -> Vec<String> {
    let (mut node, lines) = (Node::new(), Rc::new(RefCell::new(Vec::new())));
    for (name, text) in ["a", "b", "c"].into_iter().zip(texts) {
        let (program, sink) = (
            Program::parse(name, text, &[]).expect("it is valid"),
            lines.clone(),
        );
        let print = move |line: &str| sink.borrow_mut().push(format!("{name}: {line}"));
        node.add(program.agent(name).on_print(print).on_stop(|| {}).build());
    }
    let mut now = Time::ZERO;
    while let Some(next) = node.run(now).filter(|it| it.since_start().as_secs() < 1) {
        now = next;
    }
    lines.take()
}

#[test]
fn a_belief_that_is_passed_on_keeps_its_history_and_can_be_untold() {
    let a = "!go. +!go <- .send(b, tell, p[source(c)]); .wait(5); .send(b, untell, p).";
    let b = "+p[source(S)[source(T)]] <- .print(S, T). -p : not p <- .print(gone).";
    assert_eq!(together([a, b, ""]), ["b: ac", "b: gone"]);
}

#[test]
fn only_an_agents_own_message_is_from_self() {
    let a = "!go. +!go <- .send(a, tell, p); .send(self, signal, q). +B[source(S)|Rest] <- .print(B, S, Rest).";
    assert_eq!(together([a, "", ""]), ["a: pself[]", "a: qself[signal]"]);
    let mut rig = Rig::new("");
    rig.agent.deliver(Speech::read("a", "tell", "p").unwrap());
    rig.finish();
    assert_eq!(agentspeak::beliefs(&rig.agent), [term("p[source(a)]")]);
}

#[test]
fn an_answer_has_the_annotations_of_its_belief() {
    let a =
        "!go. +!go <- .send(b, askOne, t(_), One); .send(b, askAll, t(_), All); .print(One, All).";
    let b = "t(1)[unit(c)]. t(2)[source(c)].";
    assert_eq!(
        together([a, b, ""]),
        ["a: t(1)[source(b),unit(c)][t(1)[source(b),unit(c)],t(2)[source(b)[source(c)]]]"]
    );
}

#[test]
fn replies_come_in_their_order_and_a_time_out_fails_no_plan() {
    let a =
        "!go. +!go <- .send([b, c], askOne, n(_), Both, 50); .send([b, c], askOne, n(_), Quick, 5);
        .send(b, askOne, n(_), n(X), 5); .print(Both, Quick); not .ground(X); .print(on).";
    let lines = together([a, "+?n(1) <- .wait(10).", "n(2)."]);
    assert_eq!(
        lines,
        [
            "a: [n(2)[source(c)],n(1)[source(b)]][n(2)[source(c)]]",
            "a: on"
        ]
    );
}

#[test]
fn an_agent_is_told_once_each_time_it_falls_idle_and_wakes() {
    let a = "+jag_sleeping <- .print(idle); .print(still). +jag_awaking <- .print(awake). +hi <- .print(hi).";
    let b = "!go. +!go <- .wait(5); .send(a, tell, hi).";
    let lines = together([a, b, "+Anything <- .print(Anything)."])
        .join(" ")
        .replace("a: ", "");
    assert_eq!(lines, "idle still awake hi idle still");
}

#[test]
fn every_agent_is_warned_of_a_stop_and_no_drop_calls_it_off() {
    let warned = "+jag_shutting_down(T) <- .print(T).";
    let a = format!(
        "{warned} !go. +!go <- .stopMAS(20, 3); .wait(1); .drop_all_desires; .wait(50); .print(wrong)."
    );
    assert_eq!(together([&a, warned, ""]), ["a: 20", "b: 20"]);

    let mut alone = Rig::new(&a);
    assert_eq!(agentspeak::exit_status(&alone.agent), None);
    assert_eq!(alone.finish(), ["20"]);
    assert_eq!(agentspeak::exit_status(&alone.agent), Some(3));
    assert_eq!(alone.agent.outgoing().count(), 0);
}
