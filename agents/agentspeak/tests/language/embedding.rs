use std::sync::mpsc;
use std::time::Duration;

use agentspeak::{BadMessage, Percepts, Program, Source, Speech};
use bdi::Time;

use crate::{Rig, term};

fn sent(rig: &mut Rig) -> Vec<String> {
    let texts = rig.agent.outgoing().filter_map(|message| {
        let speech = Speech::of(&message)?;
        Some(format!(
            "{} {} {}",
            message.recipient()?,
            speech.performative,
            speech.content
        ))
    });
    texts.collect()
}

#[test]
fn a_program_is_send_and_differs_when_an_included_file_does() {
    fn load(included: &str) -> impl Send + PartialEq + std::fmt::Debug + use<> {
        let resolve = |_: &str, path: &str| {
            Ok::<_, String>(Source {
                name: path.into(),
                text: included.into(),
            })
        };
        Program::load("a", "{ include(\"b\") }", &[], resolve).unwrap()
    }
    assert_eq!(load("x."), load("x."));
    assert_ne!(load("x."), load("y."));
}

#[test]
fn removals_come_first_and_an_unchanged_percept_raises_nothing() {
    let mut rig = Rig::new("+t(X) <- .print(X). -t(X) : t(Now) <- .print(X, to, Now).");
    let mut perceive = |text| {
        rig.agent.perceive(
            Time::ZERO,
            Percepts::new().add(term(text)).remove(term("t(_)")),
        );
        rig.finish()
    };
    assert_eq!(perceive("t(1)"), ["1"]);
    assert!(perceive("t(1)").is_empty());
    assert_eq!(perceive("t(2)"), ["1to2", "2"]);
    assert_eq!(
        agentspeak::beliefs(&rig.agent),
        [term("t(2)[source(percept)]")]
    );
}

#[test]
fn a_refused_action_fails_the_plan_with_its_reason() {
    let program = "!go. +!go <- act(20 + 20); .print(wrong). -!go[error_msg(M)] <- .print(M).";
    assert_eq!(
        Rig::with(program, |it| it.action("act", 1, |_| Err("too hot"))).finish(),
        ["act(40): too hot"]
    );
}

#[test]
fn the_clock_and_the_dice_are_the_hosts() {
    let program = "!go. +!go <- .wait(61000); .date(Y, M, D); .time(H, Min, S); .print([Y,M,D,H,Min,S]); .random(R); .print(R).";
    let run = |seed| {
        let start: jiff::Zoned = "2026-12-31T23:59:00[+01:00]".parse().unwrap();
        Rig::with(program, |it| {
            it.seed(seed)
                .clock(move |now| start.saturating_add(now.since_start()))
        })
        .finish()
    };
    assert_eq!(run(1)[0], "[2027,1,1,0,0,1]");
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}

#[test]
fn questions_in_text_are_answered_in_text() {
    let mut rig = Rig::new("t(hall, 19). t(loft, 12).");
    for (performative, content) in [
        ("askOne", "t(loft, T)"),
        ("askOne", "t(den, _)"),
        ("askAll", "t(_, _)"),
    ] {
        rig.agent
            .deliver(Speech::read("b", performative, content).unwrap());
    }
    rig.finish();
    assert_eq!(
        sent(&mut rig),
        [
            "b tell t(loft,12)",
            "b untell t(den,_0)",
            "b tell [t(hall,19),t(loft,12)]"
        ]
    );
}

#[test]
fn a_reply_in_text_finds_the_question_that_it_fits() {
    let mut rig = Rig::new(
        "!ask(hall). !ask(den). +!ask(R) <- .send(b, askOne, t(R, _), A, 5000); .print(A). +t(R, _) <- .print(told, R).",
    );
    assert_eq!(
        rig.agent.run(Time::ZERO),
        Some(Time::ZERO + Duration::from_secs(5))
    );
    assert_eq!(
        sent(&mut rig),
        ["b askOne t(hall,_0)", "b askOne t(den,_0)"]
    );
    for (from, performative, content) in [
        ("c", "tell", "t(hall,1)"),
        ("b", "untell", "t(den,_0)"),
        ("b", "tell", "t(hall,19)"),
    ] {
        rig.agent
            .deliver(Speech::read(from, performative, content).unwrap());
    }
    assert_eq!(rig.finish(), ["toldhall", "false", "t(hall,19)[source(b)]"]);
}

#[test]
fn a_message_is_data_and_cannot_forge_its_source() {
    for code in [
        ".stopMAS",
        "p(1 + 1)",
        "p(math.random)",
        "a & b",
        "p({+!g})",
        "a :- b",
        "a. b.",
        "p(-X)",
    ] {
        assert!(
            matches!(Speech::read("b", "tell", code), Err(BadMessage::Content(_))),
            "{code}"
        );
    }
    assert_eq!(
        Speech::read("percept", "tell", "p"),
        Err(BadMessage::Sender)
    );
    assert_eq!(
        Speech::read("b", "achieve", "X"),
        Err(BadMessage::NotALiteral)
    );
    let mut rig = Rig::new("p(1).");
    rig.agent
        .deliver(Speech::read("b", "tell", "q[source(percept)]").unwrap());
    rig.agent
        .deliver(Speech::read("b", "untell", "p(_)[source(self)]").unwrap());
    rig.finish();
    assert_eq!(
        agentspeak::beliefs(&rig.agent),
        [
            term("p(1)[source(self)]"),
            term("q[source(b)[source(percept)]]")
        ]
    );
}

#[test]
fn a_host_that_asks_is_told_once_of_each_failure_that_no_plan_handles() {
    let program = "seen. !deep. !tail. !caught. !twice.
        +seen <- .fail.
        +!deep <- !bad; .print(never). +!tail <- !bad. +!bad <- .fail.
        +!caught <- !bad; .print(never). -!caught <- .print(caught).
        +!twice <- .fail. -!twice <- !missing.";
    let (report, reports) = mpsc::channel();
    let tell = move |text: &str| report.send(text.to_owned()).unwrap();
    let mut rig = Rig::with(program, |it| it.on_failure(tell));
    assert_eq!(rig.finish(), ["caught"]);
    let mut reports: Vec<_> = reports.try_iter().collect();
    reports.sort();
    assert_eq!(
        reports,
        [
            "+!bad failed: a.asl:3: the plan called .fail",
            "+!deep failed: a.asl:3: the plan called .fail",
            "+!missing failed: there is no plan for +!missing",
            "+seen failed: a.asl:2: the plan called .fail",
        ]
    );
    assert_eq!(rig.agent.losses().failures, 0);
}
