//! The plans of adaptive control: look ahead every few minutes, and pulse as the model advises.

use std::time::Duration;

use bdi::{Beliefs, Cx, Failure, Time, goals};
use hearth_config::{Direction, Temperature};
use hearth_learning::{Course, Outlook, RoomModel};

use super::beliefs::{Effort, Habits, Indoors, Season};
use crate::guard::HvacStatus;

const REPLAN_EVERY: Duration = Duration::from_secs(5 * 60);
/// Keeps a relay with no minimum times from chattering.
const SHORTEST_STATE: Duration = Duration::from_secs(30);

goals! {
    pub(super) HoldSteady(pub Direction),
    pub(super) FollowDuty { way: Direction, target: Temperature, until: Time },
}

/// While the model's predictions hold. Otherwise the desires below this one take over.
pub(super) fn steadiness(beliefs: &Beliefs) -> Option<HoldSteady> {
    let (outlook, indoors) = (
        beliefs.get::<Outlook>()?,
        beliefs.get::<Indoors>()?.0.known()?,
    );
    let need = |way: Direction| {
        outlook.target(way, beliefs.now())?;
        Some(way.shortfall(indoors, outlook.best(way, beliefs.now())?))
    };
    let way = beliefs.get().map_or(Direction::Heat, |Season(way)| *way);
    let tolerance = beliefs.get::<Habits>()?.tolerance;
    let is_at_work = beliefs
        .get()
        .is_some_and(|course: &Course| course.way == way && course.duty > 0.0);
    match (need(way), need(way.opposite())) {
        // Between heating and cooling, it changes over only when idle and well past the middle.
        (Some(own), Some(other)) if !is_at_work && other > own + tolerance + tolerance => {
            Some(HoldSteady(way.opposite()))
        }
        (Some(_), _) => Some(HoldSteady(way)),
        (None, other) => other.map(|_| HoldSteady(way.opposite())),
    }
}

pub(super) async fn hold_steady(cx: &Cx, HoldSteady(way): HoldSteady) -> bdi::Result {
    let unknown = || Failure::because("the room has no target or no model");
    cx.believe(Season(way))?;
    let mut foreseen = Outlook::default();
    loop {
        let outlook = cx.belief::<Outlook>().ok_or_else(unknown)?;
        let target = outlook.target(way, cx.now()).ok_or_else(unknown)?;
        let is_surprise = foreseen.target(way, cx.now()) != Some(target);
        let course = cx.act("look ahead", |model: &mut RoomModel| {
            if is_surprise {
                model.start_afresh(way);
            }
            model.plan(&outlook)
        })?;
        let course = course.ok_or_else(unknown)?;
        cx.believe(course)?;
        if is_surprise {
            // Whoever set the new target is waiting to hear the relay.
            let goes_on = cx.read(|beliefs| {
                is_far_short(beliefs, way, target)
                    || (is_working(beliefs, way) && course.duty > 0.5)
            });
            work(cx, goes_on, way, target)?;
        }
        foreseen = outlook;
        cx.achieve(FollowDuty {
            way,
            target,
            until: cx.now() + REPLAN_EVERY,
        })
        .await?;
    }
}

/// Steadiness outranks hysteresis, so a plan that failed for good would leave the room cold.
pub(super) async fn try_again(cx: &Cx, goal: HoldSteady) -> bdi::Result {
    cx.believe(Effort::None)?;
    cx.sleep(SHORTEST_STATE).await;
    cx.continue_with(goal).await
}

pub(super) async fn follow_duty(
    cx: &Cx,
    FollowDuty { way, target, until }: FollowDuty,
) -> bdi::Result {
    let time_to_switch = |is_on| {
        cx.act("time the pulse", |model: &mut RoomModel| {
            model.time_to_switch(is_on)
        })
    };
    let equipment = |beliefs: &Beliefs| {
        beliefs
            .get()
            .map(|hvac: &HvacStatus| (hvac.running, hvac.equipment_way))
    };
    let is_shared_run =
        |equipment: Option<(_, _)>| equipment.is_some_and(|(_, ordered)| ordered == Some(way));
    let outlook = cx.belief::<Outlook>();
    let mut others_began = false;
    loop {
        let was_on = cx.read(|beliefs| is_working(beliefs, way));
        // Joining another room's pulse saves the plant a start.
        let joins = others_began
            && !was_on
            && cx.act("join the others", |model: &mut RoomModel| {
                model.may_join_a_run()
            })?;
        let switches = joins || time_to_switch(was_on)? == Some(Duration::ZERO);
        let is_on = was_on != switches;
        work(cx, is_on, way, target)?;

        let least = if switches {
            SHORTEST_STATE
        } else {
            Duration::ZERO
        };
        let wait = time_to_switch(is_on)?
            .map_or(REPLAN_EVERY, |wait| wait.max(least))
            .min(until - cx.now());
        let before = cx.read(equipment);
        let has_news =
            |beliefs: &Beliefs| equipment(beliefs) != before || beliefs.get() != outlook.as_ref();
        // Running out of time is as good a way for this wait to end as any.
        let _ = cx.wait_until(wait, has_news).await;
        // When the guard ends a pulse, as under a power limit, the next is a start like any other.
        let runs = |equipment: Option<(_, _)>| equipment.is_some_and(|(it, _)| it == Some(way));
        if runs(before) && !runs(cx.read(equipment)) {
            work(cx, false, way, target)?;
        }
        if cx.now() >= until || cx.belief() != outlook {
            return Ok(());
        }
        others_began = !is_shared_run(before) && is_shared_run(cx.read(equipment));
    }
}

fn work(cx: &Cx, is_on: bool, way: Direction, target: Temperature) -> bdi::Result {
    cx.believe(if is_on {
        Effort::Keep(way, target)
    } else {
        Effort::None
    })
}

fn is_working(beliefs: &Beliefs, way: Direction) -> bool {
    beliefs
        .get()
        .is_some_and(|effort: &Effort| effort.direction() == Some(way))
}

fn is_far_short(beliefs: &Beliefs, way: Direction, target: Temperature) -> bool {
    let indoors = beliefs.get().and_then(|Indoors(indoors)| indoors.known());
    indoors
        .zip(beliefs.get::<Habits>())
        .is_some_and(|(indoors, habits)| way.shortfall(indoors, target) > habits.tolerance)
}
