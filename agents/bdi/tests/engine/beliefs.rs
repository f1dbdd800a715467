//! Perception, belief revision and self-update.

use crate::{SILENCE, agent, at, heard, run, say, secs};
use bdi::{Agent, Belief, Builder, Failure, Held, Node, Plans, Source, revision};

beliefs!(Temperature(i32), Open, Shut);
goals!(Go, Learned);

#[derive(Clone, Debug, PartialEq)]
struct Dirty(u8);
impl Belief for Dirty {
    fn same_key(&self, other: &Self) -> bool {
        self == other
    }
}

fn thermometer(name: &str) -> Builder {
    agent(name)
        .on_percept(|reading: &i32, update| update.believe(Temperature(*reading)))
        .on_belief(async |cx, Temperature(t)| say(cx, format!("+{t}")))
        .on_forget(async |cx, Temperature(t)| say(cx, format!("-{t}")))
}

#[test]
fn an_unchanged_belief_raises_no_event_but_is_young_again() {
    let mut agent = thermometer("a").build();
    agent.perceive(at(1), &20);
    assert_eq!(run(&mut agent, 3), ["+20"]);
    assert_eq!(agent.beliefs().age::<Temperature>(), Some(secs(2)));
    agent.perceive(at(5), &20);
    agent.perceive(at(5), &"a type that it ignores");
    assert_eq!(run(&mut agent, 5), SILENCE);
    assert_eq!(agent.beliefs().age::<Temperature>(), Some(secs(0)));
    assert_eq!(agent.beliefs().held::<Temperature>()[0].since, at(1));
    assert_eq!(
        agent.beliefs().source::<Temperature>(),
        Some(&Source::Percept)
    );
    agent.perceive(at(6), &21);
    assert_eq!(run(&mut agent, 6), ["-20", "+21"]);
}

#[test]
fn removals_come_first_and_guards_see_the_whole_perception() {
    let mut agent = agent("a")
        .belief(Shut)
        .on_belief(async |cx, Open| say(cx, "+open"))
        .on_forget_if(
            |Shut, beliefs| beliefs.contains(&Open),
            async |cx, Shut| say(cx, "-shut"),
        )
        .build();
    agent.update(at(0), |update| {
        update.believe(Open);
        update.forget(Shut);
    });
    assert_eq!(run(&mut agent, 0), ["-shut", "+open"]);
    assert_eq!(format!("{:?}", agent.beliefs()), "[Open]");
}

#[test]
fn a_polled_set_raises_events_only_for_what_changed() {
    let mut agent = agent("a")
        .on_percept(|cells: &[u8; 2], update| update.believe_only(cells.map(Dirty)))
        .on_belief(async |cx, Dirty(cell)| say(cx, format!("+{cell}")))
        .on_forget(async |cx, Dirty(cell)| say(cx, format!("-{cell}")))
        .build();
    agent.perceive(at(0), &[1u8, 2]);
    agent.perceive(at(0), &[2u8, 3]);
    assert_eq!(run(&mut agent, 0), ["+1", "+2", "-1", "+3"]);
}

#[test]
fn a_filter_decides_who_perceives_what_is_published() {
    let mut node = Node::new();
    node.add(thermometer("hall").build());
    node.add(thermometer("cellar").build());
    node.filter(|agent, reading: &i32| agent.name() == "hall" || *reading < 10);
    node.publish(at(0), &5);
    node.publish(at(0), &20);
    node.run(at(0));
    assert_eq!(heard(node.agent_mut("hall").unwrap()), ["+5", "-5", "+20"]);
    assert_eq!(heard(node.agent_mut("cellar").unwrap()), ["+5"]);
}

#[derive(Clone, Debug, PartialEq)]
struct Claim {
    key: char,
    value: u8,
    priority: u32,
    adopts: bool,
}

impl Belief for Claim {
    fn same_key(&self, other: &Self) -> bool {
        self.key == other.key
    }
    fn priority(&self) -> u32 {
        self.priority
    }
    fn adopts_priority(&self) -> bool {
        self.adopts
    }
}

type Rule = fn(&Held<Claim>, Held<Claim>) -> Option<Held<Claim>>;

/// The values held after these claims of key, value and priority.
fn revised(rule: Rule, adopts: bool, claims: &[(char, u8, u32)]) -> Vec<u8> {
    let mut agent = Agent::builder("a").revise(rule).build();
    for &(key, value, priority) in claims {
        agent.believe(
            at(0),
            Claim {
                key,
                value,
                priority,
                adopts,
            },
        );
    }
    agent
        .beliefs()
        .all()
        .map(|claim: &Claim| claim.value)
        .collect()
}

#[test]
fn new_or_old_wins_and_a_new_key_is_always_added() {
    let claims = [('a', 1, 0), ('a', 2, 0), ('b', 3, 0)];
    assert_eq!(revised(revision::new_wins, false, &claims), [2, 3]);
    assert_eq!(revised(revision::old_wins, false, &claims), [1, 3]);
}

#[test]
fn by_priority_the_new_value_must_outrank_the_old_unless_that_is_zero() {
    assert_eq!(
        revised(revision::by_priority, false, &[('a', 1, 0), ('a', 2, 0)]),
        [2]
    );
    assert_eq!(
        revised(revision::by_priority, false, &[('a', 1, 2), ('a', 2, 2)]),
        [1]
    );
    assert_eq!(
        revised(revision::by_priority, false, &[('a', 1, 2), ('a', 2, 3)]),
        [2]
    );
}

#[test]
fn by_priority_the_old_belief_says_whether_the_winners_priority_is_adopted() {
    let claims = [('a', 1, 1), ('a', 2, 5), ('a', 3, 2)];
    assert_eq!(revised(revision::by_priority, true, &claims), [2]);
    assert_eq!(revised(revision::by_priority, false, &claims), [3]);
}

#[test]
fn a_rule_of_ones_own_can_merge_the_two() {
    let sum: Rule = |old, mut new| {
        new.value.value += old.value.value;
        Some(new)
    };
    assert_eq!(
        revised(sum, false, &[('a', 2, 0), ('a', 2, 0), ('a', 3, 0)]),
        [7]
    );
}

#[test]
fn plans_can_change_their_agents_beliefs_and_plans() {
    let mut agent = agent("a")
        .goal(Go)
        .on_goal(async |cx, Go| {
            (1..4).try_for_each(|cell| cx.believe(Dirty(cell)))?;
            cx.forget(&Dirty(1))?;
            cx.forget_if(|Dirty(cell)| *cell > 2)?;
            let lesson = Plans::new().on_goal(async |cx, Learned| say(cx, "learned"));
            cx.add_plans(lesson.labelled("lesson"))?;
            cx.achieve(Learned).await?;
            cx.remove_plans("lesson")?;
            say(cx, cx.achieve(Learned).await.unwrap_err())
        })
        .build();
    assert_eq!(
        run(&mut agent, 0),
        ["learned", "no plan applies to Learned"]
    );
    assert_eq!(format!("{:?}", agent.beliefs()), "[Dirty(2)]");
}

#[test]
fn an_agent_without_the_right_cannot_change_itself_but_still_perceives() {
    let mut agent = agent("a")
        .without_self_update()
        .on_belief(async |cx, Open| {
            let tries = [
                cx.believe(Shut),
                cx.forget(&Open),
                cx.add_plans(Plans::new()),
                cx.remove_plans("x"),
            ];
            say(
                cx,
                tries
                    .iter()
                    .all(|it| *it == Err(Failure::SelfUpdateForbidden)),
            )
        })
        .build();
    agent.believe(at(0), Open);
    assert_eq!(run(&mut agent, 0), ["true"]);
    assert_eq!(format!("{:?}", agent.beliefs()), "[Open]");
}
