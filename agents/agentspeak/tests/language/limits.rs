use agentspeak::{Percepts, Speech, Term};
use bdi::Time;

use crate::{Rig, output, term};

#[test]
fn a_runaway_fails_its_plan_and_names_the_limit() {
    let rules = "left :- left & a. spin :- spin. no :- not no. count :- .count(count, _). same(X, X).
        +!nest(T) <- !nest(f(T)). +!grow(L) <- !grow([a|L]). +!twice(T) <- !twice(f(T, T)).
        +!text(S) <- .concat(S, S, T); !text(T). +!deep <- !deep; true. +!learn(N) <- +n(N); !learn(N + 1).
        +!hoard <- .findall(I, .range(I, 1, 4000), L); !hoard; true. +!idle <- .wait(never).";
    for (body, limit) in [
        ("?left", "a query took more than 200000 steps"),
        ("?spin", "a query took more than 200000 steps"),
        ("?no", "a query took more than 200000 steps"),
        ("?count", "nested more than 200 deep"),
        (
            ".range(_, 1, 1e300) & false",
            "a query took more than 200000 steps",
        ),
        (
            ".findall(I, .range(I, 1, 3000), L); .sublist(_, L) & false",
            "a query took more than 200000 steps",
        ),
        ("!nest(a)", "nested more than 200 deep"),
        ("?same(X, f(X)); .print(X)", "nested more than 200 deep"),
        (
            "?same(X, f(X)); ?same(Y, f(Y)); ?same(X, Y)",
            "nested more than 200 deep",
        ),
        (
            "?same(X, [a|X]); .print(X)",
            "a term has more than 10000 cells",
        ),
        ("!grow([])", "a term has more than 10000 cells"),
        ("!twice(a)", "a term has more than 10000 cells"),
        ("!text(a)", "a term has more than 10000 cells"),
        ("!deep", "too many nested goals"),
        ("!learn(0)", "more than 10000 beliefs"),
        ("!hoard", "hold more than 250000 cells"),
        ("while (true) { !!idle }", "too many intentions"),
    ] {
        let lines = output(&format!(
            "{rules} !go. +!go <- {body}. -!go[error(limit_exceeded), error_msg(M)] <- .print(M)."
        ));
        assert!(
            matches!(&lines[..], [line] if line.ends_with(limit)),
            "{body}: {lines:?}"
        );
    }
}

#[test]
fn an_endless_loop_ends_alone() {
    for body in [
        "while (true) {}",
        "!go",
        "!!go",
        "+a",
        ".wait(0.5); !go",
        "!fail",
    ] {
        let program = format!(
            "!go. !other. +!go <- {body}. +a <- -a; +a. -!fail <- !fail. +!other <- .wait(5); .print(alive)."
        );
        let mut rig = Rig::with(&program, |it| {
            it.bounds(|bounds| bounds.steps_without_rest = 5000)
        });
        assert_eq!(rig.finish(), ["alive"], "{body}");
        assert_eq!(rig.agent.losses().failures, 1, "{body}");
    }
}

#[test]
fn queries_count_towards_the_budget_of_a_run_even_in_guards_that_fail() {
    let mut rig = Rig::with("+n(_) : .print(x) & .range(_, 1, 20000) & false.", |it| {
        it.bounds(|bounds| bounds.steps_per_turn = 100)
    });
    for number in 0..5 {
        rig.agent.perceive(
            Time::ZERO,
            Percepts::new().add(term(&format!("n({number})"))),
        );
    }
    assert_eq!(rig.agent.run(Time::ZERO), Some(Time::ZERO));
    assert_eq!(rig.lines.take().len(), 1);
    assert_eq!(rig.finish().len(), 4);
}

#[test]
fn a_flood_of_messages_leaves_room_for_plans_and_percepts() {
    let mut rig = Rig::with("+seen <- +noted; .print(ok).", |it| {
        it.limits(|limits| limits.beliefs = 20)
    });
    for number in 0..100 {
        rig.agent
            .deliver(Speech::read("b", "tell", &format!("n({number})")).unwrap());
    }
    rig.finish();
    rig.agent
        .perceive(Time::ZERO, Percepts::new().add(term("seen")));
    assert_eq!(rig.finish(), ["ok"]);
    assert_eq!(rig.agent.losses().beliefs, 90);
}

#[test]
fn a_hosts_deep_or_long_term_takes_no_stack_and_is_refused() {
    let deep = (0..50_000).fold(Term::atom("a"), |inner, _| {
        Term::literal("f", [Term::list([inner])])
    });
    let long = || {
        Term::literal(
            "f",
            [Term::list((0..200_000).map(|it| Term::number(it.into())))],
        )
    };
    assert_eq!(long(), long());
    let mut rig = Rig::new("");
    for percept in [deep, long()] {
        assert!(percept.to_string().starts_with("f(["));
        rig.agent.perceive(Time::ZERO, Percepts::new().add(percept));
    }
    assert_eq!(rig.agent.losses().beliefs, 2);
    assert!(
        Speech::read("b", "tell", &"f(".repeat(50_000))
            .unwrap_err()
            .to_string()
            .ends_with("longer than 65536 bytes")
    );
}

#[test]
fn reading_a_message_counts_towards_the_budget_of_a_run() {
    let facts: String = (0..2000).map(|number| format!("n({number}). ")).collect();
    let mut rig = Rig::with(&facts, |it| it.bounds(|bounds| bounds.steps_per_turn = 50));
    for _ in 0..2 {
        rig.agent
            .deliver(Speech::read("b", "untell", "n(_)").unwrap());
    }
    assert_eq!(rig.agent.run(Time::ZERO), Some(Time::ZERO));
}

#[test]
fn a_goal_that_there_is_no_room_for_counts_as_much_work() {
    let work = |room| {
        let program = "!go. +!go <- !!nap. +!nap <- .wait(1).";
        let mut rig = Rig::with(program, |it| it.bounds(|bounds| bounds.intentions = room));
        rig.finish();
        agentspeak::steps_taken(&rig.agent)
    };
    assert!(work(2) < 10 && work(1) > 1000);
}
