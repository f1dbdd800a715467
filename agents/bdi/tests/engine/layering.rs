//! What a language on top of the engine needs to see and bound.

use bdi::{Bound, Failure, Message};

use crate::{SILENCE, agent, run, say, secs};

goals! { First, Second }
beliefs! { Note(u8) }

#[test]
fn a_goal_has_no_plan_until_its_intention_has_had_a_turn() {
    let plans = |cx: &bdi::Cx| Vec::from_iter(cx.intentions().iter().map(|it| it.has_plan));
    let mut agent = (agent("a").goal(First).goal(Second))
        .on_goal(async move |cx, First| {
            say(cx, format!("{:?}", plans(cx)))?;
            cx.yield_now().await;
            say(cx, format!("{:?}", plans(cx)))
        })
        .on_goal(async |cx, Second| cx.hold().await)
        .build();
    assert_eq!(run(&mut agent, 0), ["[true, false]", "[true, true]"]);
}

#[test]
fn a_plan_can_take_events_out_of_the_queue() {
    let mut agent = (agent("a").goal(First))
        .on_goal(async |cx, First| {
            (1..=4).try_for_each(|number| cx.raise(Note(number)))?;
            let is_even = |note: &Note| note.0.is_multiple_of(2);
            let dropped = cx.drop_events(|it| it.downcast_ref().is_some_and(is_even))?;
            say(cx, format!("{dropped:?}"))
        })
        .on_event(async |cx, Note(number)| say(cx, number))
        .build();
    assert_eq!(run(&mut agent, 0), ["[Note(2), Note(4)]", "1", "3"]);
}

#[test]
fn the_sizes_of_waiting_messages_are_bounded_in_each_direction() {
    let note = |number| Message::tell(Note(number)).with_size(4);
    let mut agent = (agent("a").goal(First))
        .bounds(|bounds| bounds.mailbox_size = 10)
        .on_goal(async move |cx, First| {
            let sent = Vec::from_iter((0..3).map(|number| cx.send("b", note(number))));
            assert_eq!(
                sent,
                [Ok(()), Ok(()), Err(Failure::Exceeded(Bound::Mailbox))]
            );
            say(cx, "sent")
        })
        .build();
    for round in 1..=2 {
        (0..3).for_each(|number| agent.deliver(note(number)));
        assert_eq!(run(&mut agent, 0), ["sent"]);
        assert_eq!(
            (agent.losses().messages, agent.outgoing().count()),
            (round, 2)
        );
        agent.achieve(First);
    }
}

#[test]
fn an_observer_is_told_once_of_each_change_between_busy_and_idle() {
    let mut agent = (agent("a").goal(First))
        .bounds(|bounds| bounds.steps_per_turn = 1)
        .on_idleness(|is_idle, update| update.raise(is_idle))
        .on_event(async |cx, is_idle: bool| {
            say(cx, if is_idle { "idle" } else { "busy" })?;
            cx.yield_now().await;
            Ok(())
        })
        .on_goal(async |cx, First| {
            cx.sleep(secs(5)).await;
            say(cx, "work")
        })
        .build();
    assert_eq!(run(&mut agent, 0), ["idle"]);
    assert_eq!(run(&mut agent, 1), SILENCE);
    assert_eq!(run(&mut agent, 5), ["busy", "work", "idle"]);
}
