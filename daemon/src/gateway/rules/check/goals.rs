//! Goals that have no plan.

use agentspeak::Term;

use super::{Verdict, hint, is_constant, outline::Outline, wrong_arity};

pub(super) fn check_goal(rule: &Outline<'_>, goal: &Term) -> Verdict {
    let Some(name) = goal.name().filter(|_| !rule.plans.has_any) else {
        return Ok(());
    };
    match rule.plans.like(goal) {
        Some(plans) if plans.iter().any(|it| may_unify(it, goal)) => Ok(()),
        Some(plans) => {
            let words = plans
                .iter()
                .flat_map(Term::arguments)
                .filter_map(Term::as_str);
            let wrong = (goal.arguments().iter().filter_map(Term::as_str))
                .find(|word| words.clone().all(|it| it != *word));
            let hint = wrong.map(|it| hint(it, words)).unwrap_or_default();
            Err(format!(
                "no plan for the goal `{name}` fits these arguments{hint}"
            ))
        }
        None => Err(match rule.plans.kinds().find(|it| it.0 == name) {
            Some((_, arity)) => format!(
                "the goal {}",
                wrong_arity(name, arity, goal.arguments().len())
            ),
            None => {
                let hint = hint(name, rule.plans.kinds().map(|it| it.0));
                format!("the goal `{name}` has no plan{hint}")
            }
        }),
    }
}

/// A goal that the rule takes on has its warning there.
pub(super) fn check_watched(rule: &Outline<'_>, goal: &Term) -> Verdict {
    let taken_on = rule.goals.like(goal);
    match taken_on.is_some_and(|all| all.iter().any(|it| may_unify(it, goal))) {
        true => Ok(()),
        false => check_goal(rule, goal),
    }
}

/// False only if the two differ in something that is written out in both.
fn may_unify(one: &Term, other: &Term) -> bool {
    let (own, others) = (one.arguments(), other.arguments());
    match (one.name(), other.name()) {
        (Some(name), Some(others_name)) => {
            name == others_name
                && own.len() == others.len()
                && own.iter().zip(others).all(|(a, b)| may_unify(a, b))
        }
        _ => !(is_constant(one) && is_constant(other)) || one == other,
    }
}
