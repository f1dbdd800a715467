//! Messages, on one node and between two.

use std::sync::mpsc;

use crate::{SILENCE, agent, at, heard, run, say, secs};
use bdi::{Agent, Message, Node, Performative, Source};

beliefs!(Price(u32));
goals!(Go, Ping(u32), Pong(u32));

fn listener(name: &str) -> Agent {
    agent(name)
        .on_belief(async |cx, Price(price)| say(cx, format!("{price} from {:?}", cx.source())))
        .on_goal(async |cx, Go| cx.hold().await)
        .build()
}

fn sender(name: &str, send: fn(&bdi::Cx) -> bdi::Result) -> Agent {
    agent(name)
        .goal(Go)
        .on_goal(async move |cx, Go| send(cx))
        .build()
}

#[test]
fn a_told_belief_keeps_its_sources_and_goes_with_the_last_untell() {
    let mut agent = listener("a");
    agent.deliver(Message::tell(Price(3)).sent_by("ann"));
    agent.deliver(Message::tell(Price(3)).sent_by("bob"));
    assert_eq!(run(&mut agent, 0), ["3 from Agent(\"ann\")"]);
    agent.deliver(Message::untell(Price(3)).sent_by("eve"));
    agent.deliver(Message::untell(Price(4)).sent_by("bob"));
    agent.deliver(Message::untell(Price(3)).sent_by("ann"));
    run(&mut agent, 0);
    assert_eq!(
        agent.beliefs().source::<Price>(),
        Some(&Source::Agent("bob".into()))
    );
    agent.deliver(Message::untell(Price(3)).sent_by("bob"));
    run(&mut agent, 0);
    assert_eq!(agent.belief::<Price>(), None);
}

#[test]
fn achieve_starts_a_goal_and_unachieve_drops_it() {
    let mut agent = listener("a");
    agent.deliver(Message::achieve(Go).sent_by("ann"));
    run(&mut agent, 0);
    assert_eq!(agent.intentions()[0].source, Source::Agent("ann".into()));
    agent.deliver(Message::unachieve(Go).sent_by("ann"));
    run(&mut agent, 0);
    assert_eq!(agent.intentions(), []);
}

#[test]
fn a_host_can_carry_the_messages_itself() {
    let mut ann = sender("ann", |cx| cx.send("bob", Message::tell(Price(1))));
    ann.run(at(0));
    let sent: Vec<_> = ann.outgoing().collect();
    assert_eq!(
        sent,
        [Message::tell(Price(1)).sent_by("ann").sent_to("bob")]
    );
    assert_eq!(ann.outgoing().count(), 0);
}

#[test]
fn a_broadcast_reaches_everyone_but_its_sender() {
    let mut node = Node::new();
    node.add(listener("a"));
    node.add(sender("ann", |cx| cx.broadcast(Message::tell(Price(1)))));
    node.add(listener("b"));
    assert_eq!(node.run(at(0)), None);
    let told: Vec<_> = node
        .agents()
        .map(|agent| agent.belief::<Price>().is_some())
        .collect();
    assert_eq!(told, [true, false, true]);
}

#[test]
fn a_message_to_nobody_is_a_counted_drop() {
    let mut node = Node::new();
    node.add(sender("ann", |cx| cx.send("nobody", Message::achieve(Go))));
    node.deliver(Message::achieve(Go).sent_to("nobody"));
    assert_eq!((node.run(at(0)), node.undelivered()), (None, 2));
}

#[test]
fn an_endless_conversation_gives_the_host_control_and_starves_nobody() {
    let mut node = Node::new();
    node.add(
        agent("pong")
            .on_goal(async |cx, Ping(n)| cx.reply(Message::achieve(Pong(n))))
            .build(),
    );
    node.add(
        agent("ping")
            .goal(Pong(0))
            .on_goal(async |cx, Pong(n)| cx.send("pong", Message::achieve(Ping(n + 1))))
            .build(),
    );
    node.add(listener("a"));
    for price in 0..3 {
        node.deliver(Message::tell(Price(price)).sent_to("a"));
        assert_eq!(node.run(at(0)), Some(at(0)));
        assert_eq!(
            heard(node.agent_mut("a").unwrap()),
            [format!("{price} from Percept")]
        );
    }
}

#[test]
fn a_remote_agent_is_reached_over_a_transport_of_text() {
    let (wire, far_end) = mpsc::channel();
    let mut here = Node::new();
    here.add(sender("ann", |cx| {
        cx.send("bob", Message::tell(Price(7)))?;
        cx.send("bob", Message::achieve(Go))
    }));
    here.connect(
        move |message| match (message.performative(), message.content().downcast_ref()) {
            (Performative::Tell, Some(Price(price))) => {
                let (from, to) = (message.sender().unwrap(), message.recipient().unwrap());
                wire.send(format!("{from} {to} {price}")).is_ok()
            }
            _ => false,
        },
    );
    here.run(at(0));
    assert_eq!(here.undelivered(), 1);

    let mut there = Node::new();
    there.add(listener("bob"));
    for line in far_end.try_iter() {
        let words: Vec<_> = line.split(' ').collect();
        there.deliver(
            Message::tell(Price(words[2].parse().unwrap()))
                .sent_by(words[0])
                .sent_to(words[1]),
        );
    }
    there.run(at(0));
    assert_eq!(
        heard(there.agent_mut("bob").unwrap()),
        ["7 from Agent(\"ann\")"]
    );
}

#[test]
fn an_intercepted_message_has_no_effect_of_its_own() {
    let mut agent = agent("a")
        .intercept_messages(|message, _| message.sender() == Some("eve"))
        .build();
    agent.deliver(Message::tell(Price(1)).sent_by("ann"));
    agent.deliver(Message::tell(Price(2)).sent_by("eve"));
    assert_eq!(run(&mut agent, 0), SILENCE);
    assert_eq!(agent.belief(), Some(Price(1)));
}

#[test]
fn removing_an_agent_leaves_the_others_their_deadlines_and_their_names() {
    let mut node = Node::new();
    for (name, nap) in [("a", 1), ("b", 2)] {
        let napping = agent(name).goal(Go).on_goal(async move |cx, Go| {
            cx.sleep(secs(nap)).await;
            say(cx, "awake")
        });
        node.add(napping.build());
    }
    assert_eq!(node.run(at(0)), Some(at(1)));
    assert_eq!(node.remove("a").unwrap().name(), "a");
    assert_eq!(node.run(at(0)), Some(at(2)));
    assert_eq!(node.run(at(2)), None);
    assert_eq!(heard(node.agent_mut("b").unwrap()), ["awake"]);
    assert!(node.add(listener("b")).is_some());
}

#[test]
fn a_node_does_not_run_agents_that_nothing_happened_to() {
    let mut node = Node::new();
    node.add(listener("idle"));
    node.add(listener("busy"));
    node.run(at(0));
    node.deliver(Message::tell(Price(1)).sent_to("busy"));
    node.run(at(5));
    let clocks: Vec<_> = node.agents().map(|agent| agent.beliefs().now()).collect();
    assert_eq!(clocks, [at(0), at(5)]);
}

#[test]
fn a_source_names_its_sender_and_prints_as_in_agentspeak() {
    let sources = [Source::Own, Source::Percept, Source::Agent("ann".into())];
    let senders = sources.each_ref().map(Source::sender);
    assert_eq!(senders, [None, None, Some("ann")]);
    assert_eq!(sources.map(|it| it.to_string()), ["self", "percept", "ann"]);
}

/// The failures of an agent on a node that comes to rest by `second`.
fn failures_alone(agent: bdi::Builder, second: u64) -> u64 {
    let mut node = Node::new();
    node.add(agent.bounds(|it| it.steps_without_rest = 20).build());
    for now in (0..=second).map(at) {
        let rested = (0..10).any(|_| node.run(now) != Some(now));
        assert!(rested, "the agent never came to rest");
    }
    node.agents().map(|it| it.losses().failures).sum()
}

#[test]
fn a_loop_of_messages_to_oneself_ends_in_a_failure() {
    let by_goals = agent("a")
        .goal(Go)
        .on_goal(async |cx, Go| cx.send("a", Message::achieve(Go)));
    assert_eq!(failures_alone(by_goals, 0), 1);

    let by_beliefs = agent("a")
        .belief(Price(0))
        .on_belief(async |cx, Price(n)| cx.send("a", Message::tell(Price(n + 1))));
    assert_eq!(failures_alone(by_beliefs, 0), 1);
}

#[test]
fn a_loop_of_messages_to_oneself_that_sleeps_goes_on() {
    let patient = agent("a").goal(Go).on_goal(async |cx, Go| {
        cx.sleep(secs(1)).await;
        cx.send("a", Message::achieve(Go))
    });
    assert_eq!(failures_alone(patient, 100), 0);
}
