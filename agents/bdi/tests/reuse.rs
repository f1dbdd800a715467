//! The engine uses its allocations again. Nothing of one use may show in the next.

use bdi::{Agent, Belief, Source, Time, Value};

#[derive(Clone, Debug, PartialEq)]
struct Level(u32);
impl Belief for Level {}

#[derive(Clone, Debug, PartialEq)]
struct Knock(u32);

#[test]
fn updates_of_changing_shape_each_apply_once_and_in_order() {
    let mut agent = Agent::builder("a")
        .skill(Vec::<u32>::new())
        .on_percept(|numbers: &Vec<u32>, update| {
            for &n in numbers {
                if n % 2 == 0 {
                    update.believe(Level(n));
                } else {
                    update.raise(Knock(n));
                }
            }
        })
        .on_belief(async |cx, Level(n)| cx.act("note", |seen: &mut Vec<u32>| seen.push(n)))
        .on_event(async |cx, Knock(n)| cx.act("note", |seen: &mut Vec<u32>| seen.push(n)))
        .build();
    let updates: [Vec<u32>; 5] = [vec![2, 3, 4], vec![6], vec![], vec![7, 8], vec![9, 11, 12]];
    for update in &updates {
        agent.perceive(Time::ZERO, update);
        agent.run(Time::ZERO);
    }
    assert_eq!(*agent.skill::<Vec<u32>>().unwrap(), updates.concat());
}

#[test]
fn a_waiting_intention_keeps_its_own_event_and_source() {
    let mut agent = Agent::builder("a")
        .belief(Level(1))
        .on_belief_if(|Level(n), _| *n != 2, async |cx, _| cx.hold().await)
        .build();
    for n in 2..=4 {
        agent.run(Time::ZERO);
        agent.believe(Time::ZERO, Level(n));
    }
    agent.run(Time::ZERO);
    let intentions = agent.intentions();
    let held: Vec<_> = intentions
        .iter()
        .map(|it| (it.goals.first().and_then(Value::downcast_ref), &it.source))
        .collect();
    let expected = [
        (Some(&Level(1)), &Source::Own),
        (Some(&Level(3)), &Source::Percept),
        (Some(&Level(4)), &Source::Percept),
    ];
    assert_eq!(held, expected);
}
