//! Each way to keep a large text alive counts towards `Limits::memory_cells`.

use std::sync::{Arc, Weak};

use agentspeak::{Percepts, Performative, Speech, Term};
use bdi::{Message, Time};

use crate::{Rig, output, term};

const OFFERED: usize = 200;

/// The texts of 128 KiB that fit in the default limit.
const FIT: usize = 30;

/// Large texts, of which it can be told whether anything still holds them.
#[derive(Default)]
struct Texts(Vec<Weak<str>>);

impl Texts {
    fn literal(&mut self, name: &str) -> Term {
        let text = Arc::<str>::from(format!("{:03}{}", self.0.len(), "x".repeat(128 << 10)));
        self.0.push(Arc::downgrade(&text));
        Term::literal(name, [Term::text(text)])
    }

    fn message(&mut self, performative: Performative) -> Message {
        (Speech::new(performative, self.literal("text")).into_message()).sent_by("b")
    }

    fn alive(&self) -> usize {
        self.0.iter().filter(|it| it.strong_count() > 0).count()
    }
}

fn work(rig: &mut Rig) {
    while rig.agent.run(Time::ZERO) == Some(Time::ZERO) {}
}

/// Shows it a new `text(Text)` and then `round(Number)`, again and again.
fn texts_kept_by(program: &str) -> usize {
    let (mut rig, mut texts) = (Rig::new(program), Texts::default());
    for round in 0..OFFERED {
        let mut percepts = Percepts::new();
        percepts.remove(term("text(_)")).add(texts.literal("text"));
        percepts
            .remove(term("round(_)"))
            .add(term(&format!("round({round})")));
        rig.agent.perceive(Time::ZERO, &percepts);
        work(&mut rig);
    }
    texts.alive()
}

#[test]
fn a_plan_keeps_no_more_than_the_limit_however_it_tries() {
    let helpers = r#"+!keep(_) <- .wait(never). +!fetch(T) : text(T). +!throw : text(T) <- .fail(why(T)).
        -!throw <- .wait(never). +!carry(T) <- !idle. +!idle <- .wait(never)."#;
    for body in [
        "?text(T); !!keep(T)",
        "?text(T); !keep(T)",
        "?text(T); !carry(T)",
        "?text(T); !keep(T); true",
        "?text(T); .wait(never)",
        "?text(T); .suspend; true",
        "!fetch(T); .wait(never)",
        "!throw",
        ".belief(text(T)); .wait(never)",
        ".wait({+text(T)}); .wait(never)",
        ".findall(T, text(T), L); .wait(never)",
        "for (text(T)) { .wait(never) }",
        r#"?text(T); .at("now +1 h", {+!keep(T)})"#,
        "?text(T); .send(b, tell, copy(T))",
        "?text(T); .send(b, askOne, copy(T), _)",
        "?text(T); .send(T, askOne, copy, _)",
        "?text(T); X =.. [T, [], []]; +X; -X",
    ] {
        let kept = texts_kept_by(&format!("{helpers} +round(_) <- {body}."));
        assert!(kept <= FIT + 2, "{body}: {kept}");
    }
}

#[test]
fn percepts_may_fill_twice_the_limit_and_no_more() {
    for program in [
        "+text(_) <- .wait(never).",
        "-text(_) <- .wait(never).",
        "!block. @[atomic] +!block <- .wait(never). +text(_).",
    ] {
        let kept = texts_kept_by(program);
        assert!((FIT..=2 * FIT + 2).contains(&kept), "{program}: {kept}");
    }
}

#[test]
fn messages_may_fill_half_the_limit_and_leave_room_for_plans() {
    let program = "+!text(_) <- .wait(never). +?text(_) <- .wait(never). +text(_) <- .wait(never).
        +own(T) <- !!kept(T). +!kept(_) <- .print(kept).";
    for performative in [
        Performative::Achieve,
        Performative::AskOne,
        Performative::Signal,
    ] {
        let (mut rig, mut texts) = (Rig::new(program), Texts::default());
        for _ in 0..OFFERED {
            rig.agent.deliver(texts.message(performative));
            work(&mut rig);
        }
        // While a plan waits, the event that it is shown takes the room of one more.
        let kept = texts.alive();
        assert!(
            (FIT / 2 - 1..=FIT / 2).contains(&kept),
            "{performative}: {kept}"
        );
        rig.agent
            .perceive(Time::ZERO, Percepts::new().add(texts.literal("own")));
        assert_eq!(rig.finish(), ["kept"], "{performative}");
    }
}

#[test]
fn unread_messages_and_untaken_replies_are_limited() {
    let (mut rig, mut texts) = (Rig::new(""), Texts::default());
    (0..OFFERED).for_each(|_| rig.agent.deliver(texts.message(Performative::Signal)));
    assert_eq!(texts.alive(), FIT);
    assert_eq!(rig.agent.losses().messages as usize, OFFERED - FIT);
    work(&mut rig);
    assert_eq!(texts.alive(), 0);

    let program = "!go. +!go <- for (.range(_, 1, 200)) { !!ask }. +!ask <- .send([b, mute], askOne, text(_), _).";
    let (mut rig, mut texts) = (Rig::new(program), Texts::default());
    while rig.agent.run(Time::ZERO).is_some() || rig.agent.outgoing().count() > 0 {
        rig.agent.outgoing().count();
    }
    for _ in 0..OFFERED {
        rig.agent.deliver(texts.message(Performative::Tell));
        work(&mut rig);
    }
    assert_eq!(texts.alive(), FIT);
}

#[test]
fn a_goal_that_does_not_fit_fails_its_plan_and_room_comes_back() {
    let program = r#"!go. +!go <- !fill(0); .drop_all_desires; !fill(0).
        +!fill(N) <- !text(17, "x", T); !!keep(T); !fill(N + 1).
        -!fill(N)[error(limit_exceeded), error_msg(M)] <- .print(N, " ", M).
        +!text(0, T, T). +!text(N, S, T) <- .concat(S, S, U); !text(N - 1, U, T).
        +!keep(_) <- .wait(never)."#;
    let refusal = "28 goals and events hold more than 250000 cells";
    assert_eq!(output(program), [refusal, refusal]);
}

#[test]
fn what_plans_share_counts_once() {
    let program = "!go. +!go <- .findall(I, .range(I, 1, 4000), L); +table(L);
            !walk(L, 200); !ping(L, 5000); !read(200); for (.range(_, 1, 200)) { !!reader }; .print(done).
        +!walk(_, 0). +!walk(L, N) <- !step(L, N). +!step([_|T], N) <- !walk(T, N - 1); true.
        +!ping(_, 0). +!ping(L, N) <- !pong(L, N). +!pong(L, N) <- !ping(L, N - 1).
        +!read(0). +!read(N) : table(L) <- !read(N - 1); true.
        +!reader : table(L) <- .wait(5).";
    let mut rig = Rig::new(program);
    assert_eq!(rig.finish(), ["done"]);
    assert_eq!(rig.agent.losses().failures, 0);
}
