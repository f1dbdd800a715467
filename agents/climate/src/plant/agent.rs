//! What shared equipment wants, most urgent first, and how it goes about each.

use std::time::Duration;

use bdi::{Agent, Belief, Beliefs, Cx, Message, Time, beliefs, goals};
use hearth_config::{Direction, Id};

use crate::{
    call::{self, Call, Hvac, OthersTurn},
    guard::Order,
};

const MINUTE: Duration = Duration::from_secs(60);
/// Room for a call from each room of the largest house.
const MAILBOX: usize = 16_384;

/// What the house file says of how to run the plant.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Habits {
    pub id: Id,
    /// How long one way has the plant while the other waits.
    pub turn: Duration,
    pub valve_time: Duration,
}

beliefs! {
    pub(super) Turn { pub direction: Direction, pub since: Time },
    /// The valves and the pump that have stood still too long, and a valve for the pump to push through.
    pub(super) Stiff(pub Vec<Id>),
    /// No stage runs, and nothing runs on after one.
    pub(super) Quiet(pub bool),
    /// The ways that have no sound stage.
    pub(super) CutOff(pub Vec<Direction>),
    /// When a call that can wait may next start the plant.
    pub(super) NextStart(pub Time),
    /// What the rooms that wait were last told.
    pub(super) Answer { pub turn: OthersTurn, pub rooms: Vec<Id> },
}

goals! {
    pub(super) Serve(pub Direction),
    pub(super) Exercise(pub Vec<Id>),
    pub(super) Rest,
}

impl Belief for Habits {}
/// Believed while it is pursued, since the relays cease to be stiff as soon as they move.
impl Belief for Exercise {}

pub(super) fn plant_agent(id: &Id) -> Agent {
    Agent::builder(id.as_str())
        .bounds(|bounds| (bounds.mailbox, bounds.beliefs) = (MAILBOX, MAILBOX))
        .skill(Hvac::default())
        .desire("frost", |beliefs| {
            let can_heat = !is_cut_off(beliefs, Direction::Heat);
            (fears_frost(beliefs) && can_heat).then_some(Serve(Direction::Heat))
        })
        .desire("service", whose_turn)
        .desire("exercise", exercise)
        .desire("rest", |_| Some(Rest))
        .prefer_first()
        .on_goal(async |cx, Serve(direction)| {
            cx.forget_if(|_: &Exercise| true)?;
            if cx
                .belief()
                .is_none_or(|turn: Turn| turn.direction != direction)
            {
                cx.believe(Turn {
                    direction,
                    since: cx.now(),
                })?;
            }
            answer_calls(cx, Some(direction)).await
        })
        .on_goal(async |cx, Exercise(relays)| {
            cx.believe(Exercise(relays.clone()))?;
            send_answer(cx, None)?;
            cx.act("exercise", |hvac: &mut Hvac| {
                hvac.order = Order {
                    exercise: relays,
                    ..Order::default()
                }
            })?;
            let travel = cx
                .belief()
                .map_or(MINUTE, |habits: Habits| habits.valve_time);
            cx.wait_until(travel + 15 * MINUTE, |beliefs| {
                beliefs.contains(&Stiff(Vec::new()))
            })
            .await?;
            cx.sleep(travel.max(MINUTE)).await;
            cx.forget_if(|_: &Exercise| true)
        })
        .on_failure(async |cx, Exercise(_)| {
            cx.act("stop", |hvac: &mut Hvac| hvac.order.exercise.clear())?;
            cx.sleep(24 * 60 * MINUTE).await;
            let stiff = cx.belief().map(|Stiff(relays)| relays);
            cx.continue_with(Exercise(stiff.unwrap_or_default())).await
        })
        .on_goal(async |cx, Rest| {
            cx.forget_if(|_: &Turn| true)?;
            cx.forget_if(|_: &Exercise| true)?;
            answer_calls(cx, None).await
        })
        .build()
}

/// Keeps the order in step with the calls, and tells each room that waits for whom.
async fn answer_calls(cx: &Cx, direction: Option<Direction>) -> bdi::Result {
    let work = |beliefs: &Beliefs| {
        let order = call::order(beliefs.all(), direction);
        let waits = |call: &&Call| call.direction.is_some() && call.direction != direction;
        let rooms: Vec<_> = beliefs
            .all()
            .filter(waits)
            .map(|call| call.room.clone())
            .collect();
        let turn = others_turn(beliefs, &order).filter(|_| !rooms.is_empty());
        (order, turn.map(|turn| Answer { turn, rooms }))
    };
    loop {
        let current = cx.read(work);
        let (order, answer) = &current;
        cx.act(
            direction.map_or("stop", Direction::name),
            |hvac: &mut Hvac| hvac.order = order.clone(),
        )?;
        send_answer(cx, answer.as_ref())?;
        cx.wait_until(None, |beliefs| work(beliefs) != current)
            .await?;
    }
}

/// Takes the last answer back from the rooms that wait no more.
fn send_answer(cx: &Cx, answer: Option<&Answer>) -> bdi::Result {
    if let Some(Answer { turn, rooms }) = cx.belief() {
        let waits = |room: &Id| answer.is_some_and(|it| it.rooms.contains(room));
        for room in rooms.iter().filter(|room| !waits(room)) {
            cx.send(room.as_str(), Message::untell(turn.clone()))?;
        }
        cx.forget_if(|_: &Answer| true)?;
    }
    let Some(answer) = answer else { return Ok(()) };
    for room in &answer.rooms {
        cx.send(room.as_str(), Message::tell(answer.turn.clone()))?;
    }
    cx.believe(answer.clone())
}

fn others_turn(beliefs: &Beliefs, order: &Order) -> Option<OthersTurn> {
    let (habits, turn, run) = (
        beliefs.get::<Habits>()?,
        beliefs.get::<Turn>()?,
        order.run.as_ref()?,
    );
    Some(OthersTurn {
        plant: habits.id.clone(),
        direction: run.direction,
        rooms: run.rooms.iter().cloned().collect(),
        is_for_frost: run.rank.frost,
        until: Some(turn.since + habits.turn)
            .filter(|end| !run.rank.frost && !beliefs.has_passed(*end)),
    })
}

fn fears_frost(beliefs: &Beliefs) -> bool {
    beliefs
        .all()
        .any(|call: &Call| call.rank.frost && call.direction.is_some())
}

fn is_cut_off(beliefs: &Beliefs, way: Direction) -> bool {
    beliefs
        .get()
        .is_some_and(|CutOff(ways)| ways.contains(&way))
}

/// A way keeps the plant until its rooms are content, or until its turn is up and others wait.
/// One that is cut off has it only while the other does not call.
fn whose_turn(beliefs: &Beliefs) -> Option<Serve> {
    let may_start = |way| {
        beliefs
            .get()
            .is_some_and(|turn: &Turn| turn.direction == way)
            || beliefs
                .get()
                .is_none_or(|NextStart(at)| beliefs.has_passed(*at))
    };
    let is_called = |way: &Direction| {
        beliefs
            .all()
            .any(|call: &Call| call.direction == Some(*way) && (!call.can_wait || may_start(*way)))
    };
    let first = match beliefs.get::<Turn>() {
        Some(turn) if beliefs.has_passed(turn.since + beliefs.get::<Habits>()?.turn) => {
            turn.direction.opposite()
        }
        Some(turn) => turn.direction,
        None => Direction::Heat,
    };
    [first, first.opposite()]
        .into_iter()
        .filter(is_called)
        .min_by_key(|&way| is_cut_off(beliefs, way))
        .map(Serve)
}

fn exercise(beliefs: &Beliefs) -> Option<Exercise> {
    let Stiff(relays) = beliefs.get()?;
    let is_due = !relays.is_empty() && beliefs.contains(&Quiet(true));
    let fan_is_wanted = beliefs.all().any(|call: &Call| call.fan);
    let begun = beliefs.get::<Exercise>().cloned();
    begun
        .or_else(|| is_due.then(|| Exercise(relays.clone())))
        .filter(|_| !fan_is_wanted)
}
