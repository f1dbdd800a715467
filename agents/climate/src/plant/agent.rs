//! A plant's desires, most urgent first, and its plans.

use std::time::Duration;

use bdi::{Agent, Belief, Beliefs, Cx, Message, Time, beliefs, goals};
use hearth_config::{Direction, Id};

use crate::{
    call::{self, Call, Hvac, OthersTurn},
    dispatch::Order,
};

const MINUTE: Duration = Duration::from_secs(60);
/// Large enough for a call from each room of the largest house.
const MAILBOX: usize = 16_384;

beliefs! {
    /// What the house file says of how to run the plant. `turn` is how long one direction keeps
    /// the plant while the other waits.
    pub(super) PlantConfig { pub id: Id, pub turn: Duration, pub valve_time: Duration },
    pub(super) Turn { pub direction: Direction, pub since: Time },
    /// The valves and pump that have been unused too long, and a valve for the pump's flow path.
    pub(super) ExerciseDue(pub Vec<Id>),
    /// No stage runs, and no fan or pump is in its overrun.
    pub(super) Idle(pub bool),
    /// The directions that have no working stage.
    pub(super) Unavailable(pub Vec<Direction>),
    /// When a call that can wait may next start the plant.
    pub(super) NextStart(pub Time),
    /// Until when the rooms wait for the tanks, if they do.
    pub(super) TanksFirst(pub Option<Time>),
    /// The answer that was last sent, and the waiting rooms that it went to.
    pub(super) Answer { pub turn: OthersTurn, pub rooms: Vec<Id> },
}

goals! {
    pub(super) Serve(pub Direction),
    pub(super) Exercise(pub Vec<Id>),
    pub(super) Rest,
}

/// The goal is also a belief while it runs, since `ExerciseDue` empties once the relays move.
impl Belief for Exercise {}

pub(super) fn plant_agent(id: &Id) -> Agent {
    Agent::builder(id.as_str())
        .bounds(|bounds| (bounds.mailbox, bounds.beliefs) = (MAILBOX, MAILBOX))
        .skill(Hvac::default())
        .desire("frost", |beliefs| {
            let can_heat = !is_unavailable(beliefs, Direction::Heat);
            (has_frost_call(beliefs) && can_heat).then_some(Serve(Direction::Heat))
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
                .map_or(MINUTE, |config: PlantConfig| config.valve_time);
            cx.wait_until(travel + 15 * MINUTE, |beliefs| {
                beliefs.contains(&ExerciseDue(Vec::new()))
            })
            .await?;
            cx.sleep(travel.max(MINUTE)).await;
            cx.forget_if(|_: &Exercise| true)
        })
        .on_failure(async |cx, Exercise(_)| {
            cx.act("stop", |hvac: &mut Hvac| hvac.order.exercise.clear())?;
            cx.sleep(24 * 60 * MINUTE).await;
            let unused = cx.belief().map(|ExerciseDue(relays)| relays);
            cx.continue_with(Exercise(unused.unwrap_or_default())).await
        })
        .on_goal(async |cx, Rest| {
            cx.forget_if(|_: &Turn| true)?;
            cx.forget_if(|_: &Exercise| true)?;
            answer_calls(cx, None).await
        })
        .build()
}

/// Keeps the order in step with the calls, and tells each waiting room whose turn it is.
async fn answer_calls(cx: &Cx, direction: Option<Direction>) -> bdi::Result {
    let wanted = |beliefs: &Beliefs| {
        let yields = |call: &Call| !call.is_tank && tanks_first(beliefs).is_some();
        let order = call::order(beliefs.all().filter(|it| !yields(it)), direction);
        let waits = |call: &&Call| {
            call.direction.is_some() && (call.direction != direction || yields(call))
        };
        let rooms: Vec<_> = beliefs
            .all()
            .filter(waits)
            .map(|call| call.room.clone())
            .collect();
        let turn = others_turn(beliefs, &order).filter(|_| !rooms.is_empty());
        (order, turn.map(|turn| Answer { turn, rooms }))
    };
    loop {
        let current = cx.read(wanted);
        let (order, answer) = &current;
        call::place_order(cx, direction, order.clone())?;
        send_answer(cx, answer.as_ref())?;
        cx.wait_until(None, |beliefs| wanted(beliefs) != current)
            .await?;
    }
}

/// Sends `answer`, and retracts the previous answer from the rooms that no longer wait.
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
    let (config, turn) = (beliefs.get::<PlantConfig>()?, beliefs.get::<Turn>()?);
    let run = order.run.as_ref()?;
    Some(OthersTurn {
        plant: config.id.clone(),
        direction: run.direction,
        rooms: run.rooms.iter().cloned().collect(),
        is_for_frost: run.rank.frost,
        until: tanks_first(beliefs).or_else(|| {
            Some(turn.since + config.turn)
                .filter(|end| !run.rank.frost && !beliefs.has_passed(*end))
        }),
    })
}

fn tanks_first(beliefs: &Beliefs) -> Option<Time> {
    beliefs.get::<TanksFirst>()?.0
}

/// Whether a tank that goes first calls while the plant heats rooms, none of them in frost.
pub(super) fn wants_tanks_first(beliefs: &Beliefs) -> bool {
    let calls = || {
        beliefs
            .all()
            .filter(|it: &&Call| it.direction == Some(Direction::Heat))
    };
    beliefs
        .get()
        .is_some_and(|it: &Turn| it.direction == Direction::Heat)
        && calls().any(|it| it.goes_first)
        && calls().any(|it| !it.is_tank)
        && !has_frost_call(beliefs)
}

fn has_frost_call(beliefs: &Beliefs) -> bool {
    beliefs
        .all()
        .any(|call: &Call| call.rank.frost && call.direction.is_some())
}

fn is_unavailable(beliefs: &Beliefs, direction: Direction) -> bool {
    beliefs
        .get()
        .is_some_and(|Unavailable(directions)| directions.contains(&direction))
}

/// A direction keeps the plant until its calls end, or until its turn is up and the other waits. A
/// direction with no working stage is served only while the other has no call.
fn whose_turn(beliefs: &Beliefs) -> Option<Serve> {
    let may_start = |direction| {
        let (turn, next_start) = (beliefs.get::<Turn>(), beliefs.get::<NextStart>());
        turn.is_some_and(|it| it.direction == direction)
            || next_start.is_none_or(|it| beliefs.has_passed(it.0))
    };
    let is_called = |direction: &Direction| {
        beliefs.all().any(|call: &Call| {
            call.direction == Some(*direction) && (!call.can_wait || may_start(*direction))
        })
    };
    let first = match beliefs.get::<Turn>() {
        Some(turn) if beliefs.has_passed(turn.since + beliefs.get::<PlantConfig>()?.turn) => {
            turn.direction.opposite()
        }
        Some(turn) => turn.direction,
        None => Direction::Heat,
    };
    [first, first.opposite()]
        .into_iter()
        .filter(is_called)
        .min_by_key(|&direction| is_unavailable(beliefs, direction))
        .map(Serve)
}

fn exercise(beliefs: &Beliefs) -> Option<Exercise> {
    let ExerciseDue(relays) = beliefs.get()?;
    let is_due = !relays.is_empty() && beliefs.contains(&Idle(true));
    let fan_is_wanted = beliefs.all().any(|call: &Call| call.fan);
    let begun = beliefs.get::<Exercise>().cloned();
    begun
        .or_else(|| is_due.then(|| Exercise(relays.clone())))
        .filter(|_| !fan_is_wanted)
}
