//! Each trigger's three forms of plan: with bindings, with a guard, and always.

use crate::{agent, at, run, say};
use bdi::{Agent, Beliefs, Plans};

beliefs!(Factor(u32), Level(u32));
goals!(Reach(u32));

/// Binds only for 1, and from the beliefs.
fn scaled(n: u32, beliefs: &Beliefs) -> Option<u32> {
    let Factor(factor) = beliefs.get()?;
    (n == 1).then_some(n * factor)
}

/// Tests that for 1, 2 and 3 in turn, the first form that applies is the only one that runs.
macro_rules! forms {
    ($test:ident, $subject:ident, $with:ident, $guarded:ident, $always:ident, $cause:expr) => {
        #[test]
        fn $test() {
            let plans = Plans::new()
                .$with(
                    |$subject(n), beliefs| scaled(*n, beliefs),
                    async |cx, bound| say(cx, format!("bound {bound}")),
                )
                .$guarded(
                    |$subject(n), _| *n <= 2,
                    async |cx, $subject(n)| say(cx, format!("guarded {n}")),
                )
                .$always(async |cx, $subject(n)| say(cx, format!("always {n}")));
            let mut agent = agent("a").belief(Factor(10)).plans(plans).build();
            let cause: fn(&mut Agent, u32) = $cause;
            for (n, said) in [(1, "bound 10"), (2, "guarded 2"), (3, "always 3")] {
                cause(&mut agent, n);
                assert_eq!(run(&mut agent, 0), [said]);
            }
            assert_eq!(agent.losses().failures, 0);
        }
    };
}

forms!(
    a_goal_gets_the_first_form_that_applies,
    Reach,
    on_goal_with,
    on_goal_if,
    on_goal,
    |agent, n| agent.achieve(Reach(n))
);

forms!(
    a_failure_gets_the_first_form_that_applies,
    Reach,
    on_failure_with,
    on_failure_if,
    on_failure,
    |agent, n| agent.achieve(Reach(n))
);

forms!(
    a_new_belief_gets_the_first_form_that_applies,
    Level,
    on_belief_with,
    on_belief_if,
    on_belief,
    |agent, n| agent.believe(at(0), Level(n))
);

forms!(
    a_forgotten_belief_gets_the_first_form_that_applies,
    Level,
    on_forget_with,
    on_forget_if,
    on_forget,
    |agent, n| {
        agent.believe(at(0), Level(n));
        agent.update(at(0), |update| update.forget(Level(n)));
    }
);

forms!(
    an_event_gets_the_first_form_that_applies,
    Level,
    on_event_with,
    on_event_if,
    on_event,
    |agent, n| agent.update(at(0), |update| update.raise(Level(n)))
);
