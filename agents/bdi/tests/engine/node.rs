//! A node: its routing, its transport and its shared environment.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver};

use crate::{SILENCE, agent, at, heard, say};
use bdi::{Agent, Cx, Message, Node};

beliefs!(Price(u32), Mark(u32));
goals!(Go, Quote);

fn listener(name: &str) -> Agent {
    agent(name)
        .on_percept(|price: &Price, update| update.believe(price.clone()))
        .on_percept(|mark: &Mark, update| update.believe(mark.clone()))
        .on_belief(async |cx, Price(price)| say(cx, price))
        .build()
}

fn doer(name: &str, deed: fn(&Cx) -> bdi::Result) -> Agent {
    agent(name)
        .goal(Go)
        .on_goal(async move |cx, Go| deed(cx))
        .on_belief(async |cx, Price(price)| say(cx, price))
        .build()
}

fn node_of(agents: impl IntoIterator<Item = Agent>) -> Node {
    let mut node = Node::new();
    for agent in agents {
        node.add(agent);
    }
    node
}

/// Connects a transport that takes everything, and gives its far end.
fn wire(node: &mut Node) -> Receiver<Message> {
    let (near, far) = mpsc::channel();
    node.connect(move |message| near.send(message.clone()).is_ok());
    far
}

fn heard_from(node: &mut Node, name: &str) -> Vec<String> {
    heard(node.agent_mut(name).expect("an agent of this name"))
}

#[test]
fn messages_to_a_local_name_arrive_in_order_and_nowhere_else() {
    let ann = doer("ann", |cx| {
        (1..=3).try_for_each(|price| cx.send("bob", Message::tell(Price(price))))
    });
    let mut node = node_of([ann, listener("bob"), listener("eve")]);
    let far = wire(&mut node);
    assert_eq!(node.run(at(0)), None);
    assert_eq!(heard_from(&mut node, "bob"), ["1", "2", "3"]);
    assert_eq!(heard_from(&mut node, "eve"), SILENCE);
    assert_eq!((far.try_iter().count(), node.undelivered()), (0, 0));
}

#[test]
fn a_request_to_another_node_is_answered() {
    let mut here = node_of([doer("ann", |cx| cx.send("shop", Message::achieve(Quote)))]);
    let shop = agent("shop").on_goal(async |cx, Quote| cx.reply(Message::tell(Price(9))));
    let mut there = node_of([shop.build()]);
    let (outward, homeward) = (wire(&mut here), wire(&mut there));
    here.run(at(0));
    there.deliver(outward.try_recv().unwrap());
    there.run(at(1));
    here.deliver(homeward.try_recv().unwrap());
    here.run(at(2));
    assert_eq!(heard_from(&mut here, "ann"), ["9"]);
}

#[test]
fn a_broadcast_goes_out_once_and_its_echo_does_not_reach_its_sender() {
    let ann = doer("ann", |cx| cx.broadcast(Message::tell(Price(1))));
    let mut node = node_of([ann, listener("bob")]);
    let far = wire(&mut node);
    node.run(at(0));
    assert_eq!(heard_from(&mut node, "bob"), ["1"]);
    node.deliver(far.try_recv().unwrap());
    node.run(at(0));
    assert_eq!(heard_from(&mut node, "ann"), SILENCE);
    assert_eq!((far.try_iter().count(), node.undelivered()), (0, 0));
}

#[test]
fn a_broadcast_is_a_loss_only_if_a_transport_turns_it_down() {
    for has_transport in [false, true] {
        let ann = doer("ann", |cx| cx.broadcast(Message::tell(Price(1))));
        let mut node = node_of([ann, listener("bob")]);
        if has_transport {
            node.connect(|_| false);
        }
        node.run(at(0));
        assert_eq!(heard_from(&mut node, "bob"), ["1"]);
        assert_eq!(node.undelivered(), u64::from(has_transport));
    }
}

#[test]
fn a_message_from_elsewhere_to_nobody_is_counted_and_not_sent_back_out() {
    let mut node = node_of([listener("bob")]);
    let far = wire(&mut node);
    node.remove("bob");
    node.deliver(Message::tell(Price(1)).sent_by("ann").sent_to("bob"));
    assert_eq!(node.run(at(0)), None);
    assert_eq!((far.try_iter().count(), node.undelivered()), (0, 1));
}

#[test]
fn every_filter_must_agree_and_each_judges_only_its_own_type() {
    let mut node = node_of(["a", "b", "c"].map(listener));
    node.filter(|agent, _: &Price| agent.name() != "a");
    node.filter(|agent, _: &Price| agent.name() != "b");
    node.publish(at(0), &Price(1));
    node.publish(at(0), &Mark(2));
    let seen: Vec<_> = node
        .agents()
        .map(|agent| (agent.belief(), agent.belief()))
        .collect();
    let mark = Some(Mark(2));
    assert_eq!(
        seen,
        [
            (None, mark.clone()),
            (None, mark.clone()),
            (Some(Price(1)), mark)
        ]
    );
}

#[test]
fn a_mark_left_in_the_environment_is_perceived_by_another_agent() {
    type Floor = Rc<Cell<Option<Mark>>>;
    let floor = Floor::default();
    let scout = agent("scout")
        .skill(floor.clone())
        .goal(Go)
        .on_goal(async |cx, Go| cx.act("mark", |floor: &mut Floor| floor.set(Some(Mark(4)))));
    let follower = agent("follower")
        .on_percept(|mark: &Mark, update| update.believe(mark.clone()))
        .on_belief(async |cx, Mark(cell)| say(cx, format!("going to {cell}")));
    let mut node = node_of([scout.build(), follower.build()]);
    node.run(at(0));
    node.publish(at(1), &floor.take().unwrap());
    node.run(at(1));
    assert_eq!(heard_from(&mut node, "follower"), ["going to 4"]);
}

#[test]
fn mail_gives_a_busy_agent_no_more_steps_in_one_run() {
    let busy = agent("busy")
        .bounds(|bounds| bounds.steps_per_turn = 20)
        .goal(Go)
        .on_goal(async |cx, Go| {
            loop {
                say(cx, "step")?;
                cx.send("busy", Message::tell(Price(1)))?;
                cx.yield_now().await;
            }
        });
    let mut node = node_of([busy.build()]);
    for _ in 0..3 {
        assert_eq!(node.run(at(0)), Some(at(0)));
        let steps = heard_from(&mut node, "busy").len();
        assert!((1..=20).contains(&steps), "{steps} steps");
    }
}

#[test]
fn a_reply_with_nobody_to_answer_is_a_failure() {
    let mut node = node_of([doer("ann", |cx| cx.reply(Message::tell(Price(1))))]);
    node.run(at(0));
    assert_eq!(node.agent("ann").unwrap().losses().failures, 1);
}

#[test]
fn each_agent_that_is_handed_out_to_change_gets_a_turn() {
    let mut node = Node::new();
    node.add(listener("a"));
    node.add(listener("b"));
    assert_eq!(node.run(at(0)), None);
    for (agent, price) in node.agents_mut().zip(1..) {
        agent.believe(at(0), Price(price));
    }
    node.run(at(0));
    let said: Vec<_> = node.agents_mut().flat_map(heard).collect();
    assert_eq!(said, ["1", "2"]);
}
