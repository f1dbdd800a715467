//! Actions on the agent itself, its clock and its random numbers.

use std::iter;

use jiff::Zoned;

use super::Does::{self, Generate, Test};
use super::{ANY, Action, Answers, each, list};
use crate::Term;
use crate::fault::Outcome;
use crate::query::{Query, number};
use crate::run::{Goal, Stage};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Command {
    Wait,
    At,
    Send,
    Broadcast,
    Fail,
    Stop,
    Perceive,
    Abolish,
    AssertFirst,
    AssertLast,
    DropDesire,
    DropIntention,
    DropEvent,
    DropAllDesires,
    DropAllIntentions,
    DropAllEvents,
    SucceedGoal,
    FailGoal,
    Suspend,
    Resume,
}

pub(super) static ACTIONS: &[Action] = &[
    Action::new(".wait", 1..=3, Does::Command(Command::Wait)),
    Action::new(".at", 2..=2, Does::Command(Command::At)),
    Action::new(".send", 3..=5, Does::Command(Command::Send)),
    Action::new(".broadcast", 2..=2, Does::Command(Command::Broadcast)),
    Action::new(".fail", 0..=ANY, Does::Command(Command::Fail)),
    Action::new(".stopMAS", 0..=2, Does::Command(Command::Stop)),
    Action::new(".perceive", 0..=0, Does::Command(Command::Perceive)),
    Action::new(".abolish", 1..=1, Does::Command(Command::Abolish)),
    Action::new(".asserta", 1..=1, Does::Command(Command::AssertFirst)),
    Action::new(".assertz", 1..=1, Does::Command(Command::AssertLast)),
    Action::new(".drop_desire", 1..=1, Does::Command(Command::DropDesire)),
    Action::new(
        ".drop_intention",
        0..=1,
        Does::Command(Command::DropIntention),
    ),
    Action::new(".drop_event", 1..=1, Does::Command(Command::DropEvent)),
    Action::new(
        ".drop_all_desires",
        0..=0,
        Does::Command(Command::DropAllDesires),
    ),
    Action::new(
        ".drop_all_intentions",
        0..=0,
        Does::Command(Command::DropAllIntentions),
    ),
    Action::new(
        ".drop_all_events",
        0..=0,
        Does::Command(Command::DropAllEvents),
    ),
    Action::new(".succeed_goal", 1..=1, Does::Command(Command::SucceedGoal)),
    Action::new(".fail_goal", 1..=1, Does::Command(Command::FailGoal)),
    Action::new(".suspend", 0..=1, Does::Command(Command::Suspend)),
    Action::new(".resume", 1..=1, Does::Command(Command::Resume)),
    Action::new(".desire", 1..=1, Generate(desired)),
    Action::new(".intend", 1..=1, Generate(intended)),
    Action::new(".suspended", 2..=2, Generate(suspended)),
    Action::new(
        ".my_name",
        1..=1,
        Test(|query, it| query.give(&it[0], &query.mind.name)),
    ),
    Action::new(
        ".all_names",
        1..=1,
        Test(|query, it| query.give(&it[0], &query.mind.host.names)),
    ),
    Action::new(".random", 1..=3, Generate(random)),
    Action::new(".set_random_seed", 1..=1, Test(seed)),
    Action::new(".date", 3..=3, Test(date)),
    Action::new(".time", 3..=4, Test(time)),
    Action::new(
        ".nano_time",
        1..=1,
        Test(|query, it| {
            query.give(
                &it[0],
                &Term::number(query.now().since_start().as_nanos() as f64),
            )
        }),
    ),
];

impl Query<'_> {
    fn now(&self) -> bdi::Time {
        self.cx.map_or(bdi::Time::ZERO, bdi::Cx::now)
    }

    pub(super) fn wall_clock(&self) -> Zoned {
        (self.mind.host.clock)(self.now())
    }
}

/// As in Jason, each intention gives only the innermost of its matching goals that have a plan.
fn one_for_each_intention(mut goals: Vec<Goal>) -> Vec<Goal> {
    goals.reverse();
    goals.dedup_by_key(|it| (it.intention, it.stage == Stage::Intended));
    goals.reverse();
    goals
}

fn each_imported(
    query: &mut Query<'_>,
    pattern: &Term,
    values: impl Iterator<Item = Term>,
) -> Outcome<Answers> {
    let values = values.map(|it| query.import(it));
    each(pattern, values.collect::<Outcome<Vec<_>>>()?.into_iter())
}

fn desired(query: &mut Query<'_>, it: &[Term]) -> Outcome<Answers> {
    let goals = one_for_each_intention(query.goals(&it[0])?);
    each_imported(query, &it[0], goals.into_iter().map(|it| it.literal))
}

fn intended(query: &mut Query<'_>, it: &[Term]) -> Outcome<Answers> {
    let mut goals = one_for_each_intention(query.goals(&it[0])?);
    goals.retain(|it| it.stage == Stage::Intended && !query.mind.is_suspended(it));
    each_imported(query, &it[0], goals.into_iter().map(|it| it.literal))
}

fn suspended(query: &mut Query<'_>, it: &[Term]) -> Outcome<Answers> {
    let (mind, goals) = (query.mind, one_for_each_intention(query.goals(&it[0])?));
    let with_reason = |goal: Goal| {
        Some(Term::list([
            goal.literal.clone(),
            mind.why_suspended(&goal)?,
        ]))
    };
    let pattern = Term::list(it.iter().cloned());
    each_imported(query, &pattern, goals.into_iter().filter_map(with_reason))
}

/// `(X)`, `(X, Count)`, `(List, X)` or `(List, X, Count)`. A count of 0 is endless.
fn random(query: &mut Query<'_>, it: &[Term]) -> Outcome<Answers> {
    let options = (it.len() > 1 && it[0].is_list())
        .then(|| list(&it[0]))
        .transpose()?;
    let it = &it[usize::from(options.is_some())..];
    let count = it.get(1).map_or(Ok(1), super::index)?;
    let mut dice = query.mind.dice.borrow_mut().fork();
    let draws = iter::from_fn(move || match &options {
        Some(options) => options
            .get((dice.f64() * options.len() as f64) as usize)
            .cloned(),
        None => Some(Term::number(dice.f64())),
    });
    each(
        &it[0],
        draws.take(if count == 0 { usize::MAX } else { count }),
    )
}

fn seed(query: &mut Query<'_>, it: &[Term]) -> Outcome<bool> {
    query.mind.dice.borrow_mut().seed(number(&it[0])?.to_bits());
    Ok(true)
}

fn date(query: &mut Query<'_>, it: &[Term]) -> Outcome<bool> {
    let now = query.wall_clock();
    give_each(
        query,
        it,
        &[now.year(), now.month().into(), now.day().into()],
    )
}

fn time(query: &mut Query<'_>, it: &[Term]) -> Outcome<bool> {
    let now = query.wall_clock();
    give_each(
        query,
        it,
        &[
            now.hour().into(),
            now.minute().into(),
            now.second().into(),
            now.millisecond(),
        ],
    )
}

fn give_each(query: &mut Query<'_>, patterns: &[Term], values: &[i16]) -> Outcome<bool> {
    let values = values
        .iter()
        .take(patterns.len())
        .map(|value| Term::number(f64::from(*value)));
    query.give(&Term::list(patterns.iter().cloned()), &Term::list(values))
}
