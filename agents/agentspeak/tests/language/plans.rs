use crate::{Rig, output};

#[test]
fn a_tail_call_takes_no_stack_and_still_answers_its_caller() {
    let program = "!go. +!go <- !even(1001, R); .print(R).
        +!even(0, yes). +!even(N, R) <- !odd(N - 1, R).
        +!odd(0, no). +!odd(N, R) <- if (N > 0) { !even(N - 1, R) }.
        -!odd(_, failed).";
    assert_eq!(
        Rig::with(program, |it| it.bounds(|bounds| bounds.depth = 2)).finish(),
        ["no"]
    );
}

#[test]
fn a_goal_that_a_tail_call_replaced_still_recovers_and_answers() {
    let program = "!go. +!go <- !a(X); .print(X). +!a(X) <- !b(X). +!b(1) <- !c. +!c <- .fail.
        -!b(_) <- .print(b); .fail. -!a(2).";
    assert_eq!(output(program), ["b", "2"]);
}

#[test]
fn retries_and_chains_of_belief_events_take_no_stack() {
    let retries = "n(0). !go. +!go : n(999) <- .print(done). -!go : n(N) <- -+n(N + 1); !go.";
    let events = "n(0). +n(999) <- .print(done). +n(N) <- -+n(N + 1).";
    for program in [retries, events] {
        assert_eq!(
            Rig::with(program, |it| it.bounds(|bounds| bounds.depth = 1)).finish(),
            ["done"]
        );
    }
}

#[test]
fn a_failure_plan_is_told_what_went_wrong_and_where() {
    let program = "!go. +!go <- !try(1); !try(2); !try(3); !try(4); !try(5).
        +!try(1) <- !missing; true.
        +!try(2) <- ?unknown.
        +!try(3) <- 1 > 2.
        +!try(4) <- .fail(error(mine)).
        +!try(5) <- act(1).
        -!try(_)[error(E), code_line(L)] <- .print(E, L).";
    assert_eq!(
        output(program),
        [
            "no_relevant2",
            "test_goal_failed3",
            "constraint_failed4",
            "mine5",
            "action_failed6"
        ]
    );
}

#[test]
fn one_plan_can_end_anothers_goal_either_way() {
    let program = "!job(a). !job(b). !boss.
        +!job(J) <- !work(J); .print(J, \" goes on\").
        +!work(J) <- !rest(J); .print(wrong).
        +!rest(a) <- .wait(9000). +!rest(b) <- .wait(never).
        -!rest(_) <- .print(wrong). -!work(J) <- .print(J, \" failed\").
        +!boss <- .wait(10); .succeed_goal(work(a)); .wait(10); .fail_goal(work(b)).";
    assert_eq!(output(program), ["a goes on", "b failed", "b goes on"]);
}

#[test]
fn a_suspended_goal_waits_until_it_is_resumed() {
    let program = "!job. !boss. +!job <- .wait(20); .print(job).
        +!boss <- .suspend(job); .wait(100); .suspended(G, suspend_ia); .print(G, \" paused\"); .resume(job).";
    assert_eq!(output(program), ["job[source(self)] paused", "job"]);
}

#[test]
fn a_goal_is_not_intended_while_its_own_plan_is_chosen() {
    let program = "!go. !go. +!go : .count(.intend(go), N) <- .print(N); .wait(1).";
    assert_eq!(output(program), ["0", "1"]);
}

#[test]
fn an_event_can_be_set_for_later() {
    let mut rig = Rig::new(
        "!go. +!go <- .at(\"now +2 m\", {+!ring(1)}); .at(\"now +1 s\", \"+!ring(2)\"). +!ring(N) <- .print(N).",
    );
    assert_eq!(rig.finish(), ["2", "1"]);
    assert_eq!(rig.now.since_start().as_secs(), 120);
}

#[test]
fn triggers_with_variables_keep_their_place_and_initial_beliefs_come_first() {
    let program = "a. b. !c(1). +a <- .print(first). +B[source(self)] <- .print(B). +b <- .print(wrong). +!G[source(_)] <- .print(G).";
    assert_eq!(output(program), ["first", "b", "c(1)"]);
}

#[test]
fn a_rules_head_may_hold_a_sum_and_a_large_shelf_is_searched_like_a_small_one() {
    let program = "len([], 0). len([_|T], N + 1) :- len(T, N).
        !go. +!go <- ?len([a,b], L); for (.range(I, 1, 20)) { +>n(I) }; ?n(L + 1); not n(21);
            +n(x[a]); ?n(x); --n(_); .print(L, .count(n(_))).";
    assert_eq!(output(program), ["20"]);
}

#[test]
fn a_label_needs_no_name() {
    let program = "!a. !b. @[atomic] +!a <- .print(1); .wait(5); .print(2). +!b <- .print(3).";
    assert_eq!(output(program), ["1", "2", "3"]);
}

#[test]
fn a_variable_can_be_negated() {
    let program = "open. lit. !go. +!go <- B = open; +~B; for (~X) { .print(X) }; ?lit; ?not open.
        +~B : B <- -B; .print(~B).";
    assert_eq!(output(program), ["~open", "open"]);
}

#[test]
fn only_facts_answer_the_belief_action() {
    let program =
        "p(1). p(2) :- p(1). p(3) :- true. !go. +!go <- for (.belief(p(X))) { .print(X) }.";
    assert_eq!(output(program), ["1", "3"]);
}

#[test]
fn a_timed_event_ends_waits_and_changes_no_belief() {
    let program = r#"!go. +!tick. +b <- .print(rang).
        +!go <- .at("now +1 s", {+b}); .at("now +2 s", {+!tick}); .wait({+!tick}); .print(.count(b))."#;
    assert_eq!(output(program), ["rang", "0"]);
}
