//! Reading rules against their house, for what parses but can never work.
//!
//! Only what is written out is judged. A variable may be anything, so it draws no warning.

mod actions;
mod beliefs;
mod goals;
mod outline;
mod percepts;

use std::cell::OnceCell;

use agentspeak::{Mention, Role, Term};
use hearth_climate::Climate;
use hearth_config::{Config, Id, nearest};
use indexmap::{IndexMap, IndexSet};

use self::outline::Outline;
use super::{actions::UNBOUND, persistent};
use crate::gateway::{devices::Registry, text::one_line};

/// For each rule. The search stops there, since control pauses while a reload is checked.
const MOST_WARNINGS: usize = 20;

/// An error says what is wrong.
type Verdict = Result<(), String>;

struct Checker<'a> {
    house: &'a Config,
    rules: IndexMap<&'a Id, Outline<'a>>,
    /// The house with nothing set, on which commands are tried.
    climate: OnceCell<Climate>,
    registry: OnceCell<Registry>,
}

/// A line for each likely mistake in the house's rules, as `file:line: what is wrong`.
pub(crate) fn rule_warnings(house: &Config) -> Vec<String> {
    let checker = Checker {
        house,
        rules: Outline::of_all(house),
        climate: OnceCell::new(),
        registry: OnceCell::new(),
    };
    // Rules may include the same file.
    let mut warnings = IndexSet::new();
    for rule in checker.rules.values() {
        let mut found = rule.mentions.iter().filter_map(|(file, mention)| {
            let cause = checker.check(rule, mention).err()?;
            Some(format!("{}:{}: {cause}", file.display(), mention.line))
        });
        warnings.extend(found.by_ref().take(MOST_WARNINGS));
        let file = rule.config.file.display();
        warnings.extend(
            found
                .next()
                .map(|_| format!("{file}: there are more warnings than these")),
        );
    }
    warnings.iter().map(|it| one_line(it)).collect()
}

impl Checker<'_> {
    fn check(&self, rule: &Outline<'_>, mention: &Mention) -> Verdict {
        let term = &mention.term;
        let Some(name) = term.name() else {
            return Ok(());
        };
        match mention.role {
            Role::Fact => match persistent::marked(mention) {
                Some(pattern) => beliefs::check_persistent(rule, pattern),
                None => self.check_rooms_of_fact(rule, term),
            },
            Role::Needed => self.check_belief(rule, term),
            Role::Goal => goals::check_goal(rule, term),
            Role::Watched => goals::check_watched(rule, term),
            Role::Action => self.check_action(rule, term),
            Role::Unbound => Err(format!(
                "`{name}` fails, as {UNBOUND}; only a variable begins with a capital"
            )),
            _ => Ok(()),
        }
    }
}

/// A number, a string or a name, and so neither a variable nor a sum.
fn is_constant(term: &Term) -> bool {
    term.as_number().is_some() || term.as_str().is_some()
}

fn is_string(term: &Term) -> bool {
    term.as_str().is_some() && term.name().is_none()
}

/// "; did you mean `x`?", or nothing if no name is near.
fn hint<'a>(word: &str, among: impl IntoIterator<Item = &'a str>) -> String {
    nearest(word, among).map_or_else(String::new, |it| format!("; did you mean `{it}`?"))
}

/// Such as "`time` has 2 arguments, not 1".
fn wrong_arity(name: &str, right: usize, wrong: usize) -> String {
    let plural = if right == 1 { "" } else { "s" };
    format!("`{name}` has {right} argument{plural}, not {wrong}")
}
