//! Seeing, dropping, ending and suspending goals.

use agentspeak::{Percepts, Performative, Speech};

use crate::{Rig, output, term};

/// What is printed when `body` runs at 1 ms, while `old` waits and a timer is set.
fn after(label: &str, body: &str) -> Vec<String> {
    output(&format!(
        r#"!old. !go. +!go <- .at("now +20 ms", {{+!timed}}); .wait(1); !act.
        {label} +!act <- {body}; .print(on).
        +!old <- .wait(10); .print(old). +!new <- .wait(5); .print(new). +!timed <- .print(timed).
        +news <- .print(news)."#
    ))
}

#[test]
fn dropping_tells_a_goal_with_no_plan_yet_from_an_intention() {
    for (action, printed) in [
        ("true", "on news new old timed"),
        (".drop_event(_)", "on news old timed"),
        (
            ".drop_intention(new); .drop_intention(old)",
            "on news new timed",
        ),
        (".drop_desire(new); .drop_desire(old)", "on news timed"),
        (".drop_all_events", "on old timed"),
        (".drop_all_intentions", "on news new"),
        (".drop_all_desires", "on news"),
        (".drop_intention(act)", "news new old timed"),
        (".drop_intention", "news new old timed"),
    ] {
        let lines = after("@[atomic]", &format!("!!new; ++news; {action}"));
        assert_eq!(lines.join(" "), printed, "{action}");
    }
}

#[test]
fn a_posted_goal_is_intended_by_the_next_step_and_has_taken_none() {
    let program = "!go. +!go <- !!a; .print(.count(.intend(a))); !!b; .drop_intention(b); !!c; .drop_event(c).
        +!G <- .wait(0) ; .print(G).";
    assert_eq!(output(program), ["1", "a[source(self)]", "c[source(self)]"]);
    assert_eq!(
        output("!go. +!go <- !!a; .print(1). +!a <- .print(2)."),
        ["1", "2"]
    );
}

#[test]
fn a_goal_is_desired_throughout_and_intended_only_while_its_plan_may_run() {
    let program = r#"!go. +!go <- !post; .wait(1); !show; .suspend(g); !show; .resume(g); !show; .wait(20); !show.
        @[atomic] +!post <- !!g; !show; .suspend(g); .resume(g); !show.
        +!show <- .print(.count(.desire(g)), .count(.intend(g))).
        +!g : .desire(g) & not .intend(g) <- .wait(10)."#;
    assert_eq!(output(program), ["10", "10", "11", "10", "11", "00"]);
}

#[test]
fn a_goal_that_is_suspended_before_its_plan_is_chosen_is_still_an_event() {
    let program = "!go. @[atomic] +!post <- !!g; .suspend(g). +!g <- .print(wrong).
        +!go <- !post; .wait(1); .drop_intention(g); .print(.count(.desire(g))); .drop_event(g); .resume(g).";
    assert_eq!(output(program), ["1"]);
}

#[test]
fn an_initial_goal_is_desired_while_the_initial_beliefs_are_handled() {
    let program = "b. !a. !c. @[atomic] +b : .desire(a) <- .drop_desire(a); .print(b). +!a <- .print(a). +!c <- .print(c).";
    let mut lines = output(program);
    lines.sort();
    assert_eq!(lines, ["b", "c"]);
}

#[test]
fn an_initial_goal_is_an_event_to_those_before_it_and_an_intention_to_a_percept() {
    let program = "!reset. !run. +!reset <- .drop_all_intentions. +!run <- .wait(1); .print(run).";
    assert_eq!(output(program), ["run"]);
    let mut rig = Rig::new(
        "!run. +stop <- .drop_intention(run); .print(stop). +!run <- .wait(1); .print(run).",
    );
    (rig.agent).perceive(rig.now, Percepts::new().add(term("stop")));
    assert_eq!(rig.finish(), ["stop"]);
}

#[test]
fn an_intention_gives_its_innermost_goal_and_a_loop_stays_intended() {
    let program = "!n(2). +!n(0) <- .findall(N, .intend(n(N)), L); .print(L); !loop(0). +!n(N) <- !n(N - 1); true.
        +!loop(1) : .intend(loop(_)) <- .print(still). +!loop(0) <- !loop(1).";
    assert_eq!(output(program), ["[0]", "still"]);
}

#[test]
fn a_goal_that_waits_is_suspended_with_a_reason() {
    let program = "!a. !b. !go. +!a <- .wait(50). +!b <- .wait({+bell}, 50, _).
        +!go <- .wait(1); .suspended(a, wait(_)[time(T)]); .suspended(b, R); not .suspended(go, _); .print(T, R).";
    assert_eq!(output(program), ["50wait(0)[bell]"]);
}

#[test]
fn a_wait_for_a_condition_notices_goals_that_start_and_end() {
    let program = "!go. !boss. +!job <- .wait(10); .print(job). +!endless <- .wait(never).
        +!boss <- .wait(1); !!job; .wait(20); !!endless; .wait(20); .drop_desire(endless).
        +!go <- .wait(.intend(job)); .print(started); .wait(not .intend(job)); .print(ended);
            .wait(.intend(endless)); .wait(not .desire(endless)); .print(dropped).";
    assert_eq!(output(program), ["started", "job", "ended", "dropped"]);
}

#[test]
fn ending_a_recursive_goal_ends_its_outermost_call() {
    let program = "!go. +!go <- !n(3); .print(on).
        +!n(0) <- .succeed_goal(n(_)). +!n(N) <- !n(N - 1); .print(wrong).";
    assert_eq!(output(program), ["on"]);
}

#[test]
fn a_goal_can_be_ended_while_its_failure_plan_runs() {
    let program = "!go. !boss. +!go <- !job; .print(on). +!job <- .fail. -!job <- .wait(never).
        +!boss <- .wait(1); .succeed_goal(job).";
    assert_eq!(output(program), ["on"]);
}

#[test]
fn a_deadline_fails_its_goal_wherever_that_has_got_to() {
    for body in [
        ".wait(900)",
        ".wait(never)",
        ".wait({+never}, 900, _)",
        ".send(b, askOne, q, _)",
        ".suspend",
        "!inner; true",
        "!inner",
        "!inner[hard_deadline(500)]",
        ".wait(30); !slow",
        "!ping",
        "!locked",
    ] {
        for call in [
            "!slow[hard_deadline(200)]",
            "G = slow[hard_deadline(200)]; !!G",
        ] {
            let mut rig = Rig::new(&format!(
                "!go. +!go <- {call}. +!slow <- {body}. +!inner <- .wait(900). -!inner <- .print(wrong).
                +!ping <- .wait(1); !pong. +!pong <- !ping. @[atomic] +!locked <- .wait(900).
                -!slow[error(E)] <- .wait(1000); .print(E)."
            ));
            assert_eq!(rig.finish(), ["deadline_reached"], "{call} {body}");
            assert_eq!(rig.now.since_start().as_millis(), 1200, "{call} {body}");
        }
    }
}

#[test]
fn a_deadline_that_is_met_leaves_nothing_behind() {
    let program = "!go. +!go <- for (.range(_, 1, 300)) { !get(X)[hard_deadline(50)]; X == 1 };
        !!get(_)[hard_deadline(9000)]; .wait(100); .print(done). +!get(1) <- .wait(1).";
    let mut rig = Rig::new(program);
    assert_eq!(rig.finish(), ["done"]);
    assert_eq!(rig.now.since_start().as_millis(), 400);
}

#[test]
fn an_inner_deadline_leaves_the_outer_one_running() {
    let program = "!go. +!go <- !outer[hard_deadline(100)]. +!outer <- !inner[hard_deadline(10)].
        +!inner <- .wait(never). -!inner <- .print(inner); .wait(never). -!go[error(E)] <- .print(E).";
    assert_eq!(output(program), ["inner", "deadline_reached"]);
}

#[test]
fn an_atomic_plan_keeps_others_out_until_its_failure_plan_has_ended() {
    let program = "!go. !other. +!other <- .print(other). @[atomic] +!go <- .fail.
        -!go <- .wait(5); !tidy. +!tidy <- .wait(5); .print(tidy).";
    assert_eq!(output(program), ["tidy", "other"]);
    let retries =
        "n(0). !go. @[atomic] +!go : n(N) <- -+n(N + 1); N == 999; .print(done). -!go <- !go.";
    assert_eq!(output(retries), ["done"]);
    let twice = "!go. @[atomic] +!a <- .fail. -!a <- .print(a); .fail. +!go <- !a; true. -!go[error(E)] <- .print(E).";
    assert_eq!(output(twice), ["a", "ia_failed"]);
}

#[test]
fn a_wait_sees_test_goals_and_failures() {
    let program = "!watch. !go. +!go <- .wait(1); ?size(_); .wait(1); .fail. +?size(1). -!go.
        +!watch <- .wait({+?size(_)}, -1); .print(asked); .wait({-!go}); .print(failed).";
    assert_eq!(output(program), ["asked", "failed"]);
}

#[test]
fn a_failure_plan_sees_the_step_with_its_values() {
    let program = "!a(7). !b. +!a(X) <- act(X). -!a(_)[code(act(X))] <- .print(X).
        +!b <- .wait(1); .fail(mine). -!b[error(E), mine] <- .print(E).";
    assert_eq!(output(program), ["7", "internal_action"]);
}

#[test]
fn a_sent_goal_keeps_its_deadline() {
    let mut rig = Rig::new("+!slow <- .wait(100); .print(late). -!slow[error(E)] <- .print(E).");
    let speech = Speech::new(Performative::Achieve, term("slow[hard_deadline(50)]"));
    rig.agent.deliver(speech.into_message().sent_by("b"));
    assert_eq!(rig.finish(), ["deadline_reached"]);
}
