//! Listing the beliefs, goals and actions that a text names, so that a host can check them.

use std::collections::{BTreeMap, BTreeSet};

use crate::Term;
use crate::plan::{Deed, Plan};
use crate::syntax::{self, Clause, Parser};
use crate::term::{Form, Kind, Node, Operator};

/// One place where a text names a belief, a goal or an action.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mention {
    /// What the text does with it.
    pub role: Role,
    /// As written. The `~` of a negated literal and the `.` of an internal action are part of its
    /// [name](Term::name). A variable has no name, and may stand for anything.
    pub term: Term,
    /// The number of its clause in the text. The mentions of one clause share their variables.
    pub clause: usize,
    /// From 1.
    pub line: usize,
}

/// What a text does with a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// An initial belief.
    Fact,
    /// A belief that a step adds, or that a rule or a `+?` plan gives.
    Derived,
    /// A belief in a trigger, a condition or a removal.
    Needed,
    /// A goal to achieve.
    Goal,
    /// The trigger of a `+!` plan.
    Plan,
    /// A goal that is watched, dropped or steered, or whose failure has a plan.
    Watched,
    /// A step that is an action of the environment, or an internal one that waits or changes the agent.
    Action,
    /// An action of the environment, with a variable that nothing before it in its plan names.
    Unbound,
}

/// All that `text` names up to its first mistake, in the order written. Includes are not followed.
/// `actions` is as for [`Program::parse`](crate::Program::parse).
pub fn mentions(text: &str, actions: &[(&str, usize)]) -> Vec<Mention> {
    let mut parser = Parser::new("", text, actions);
    let mut walk = Walk {
        lines: Lines::of(text),
        clause: 0,
        found: Vec::new(),
    };
    while let Ok(Some(clause)) = parser.clause() {
        match clause {
            Clause::Belief(belief) => {
                let role = belief.body.as_ref().map_or(Role::Fact, |_| Role::Derived);
                walk.literal(role, &belief.head);
                belief.body.iter().for_each(|it| walk.condition(it));
            }
            Clause::Goal(goal) => walk.literal(Role::Goal, &goal),
            Clause::Plan(plan) => walk.plan(&plan),
            Clause::Include(..) => {}
        }
        walk.clause += 1;
    }
    walk.found
}

/// Finds the lines of names, which terms do not keep. It must be asked in the order written.
struct Lines<'a> {
    /// For each name, its number among the words of the text, and its line.
    places: BTreeMap<&'a str, Vec<(usize, usize)>>,
    next_word: usize,
    line: usize,
}

impl<'a> Lines<'a> {
    fn of(text: &'a str) -> Self {
        let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
        let (mut places, mut rest, mut line) = (BTreeMap::<_, Vec<_>>::new(), text, 1);
        for number in 0.. {
            let Some(first) = rest.chars().next() else {
                break;
            };
            let length = match first {
                '/' if rest.starts_with("//") => rest.find(['\n', '\r']),
                '/' if rest.starts_with("/*") => rest[2..].find("*/").map(|it| it + 4),
                '"' | '\'' => quoted_length(rest, first),
                _ if is_in_word(first) => rest.find(|it| !is_in_word(it)),
                _ => Some(first.len_utf8()),
            };
            let (word, after) = rest.split_at(length.unwrap_or(rest.len()));
            if first == '\'' || is_in_word(first) {
                let name = word.trim_matches('\'');
                places.entry(name).or_default().push((number, line));
            }
            (line, rest) = (line + word.matches('\n').count(), after);
        }
        Self {
            places,
            next_word: 0,
            line: 1,
        }
    }

    /// Moves on to the next place of the term's name.
    fn pass(&mut self, term: &Term) {
        let is_written = matches!(
            term.form(),
            Some(Form::Plain | Form::Negated | Form::Action(_))
        );
        let name = term.as_literal().filter(|_| is_written);
        let places = name.and_then(|it| self.places.get(it.name.trim_start_matches('.')));
        let next = places.and_then(|it| it.get(it.partition_point(|it| it.0 < self.next_word)));
        if let Some(&(number, line)) = next {
            (self.next_word, self.line) = (number + 1, line);
        }
    }

    /// Passes every name in it but those of annotations, which may have been sorted.
    fn pass_all(&mut self, term: &Term) {
        self.pass(term);
        (term.arguments().iter().chain(term.items())).for_each(|it| self.pass_all(it));
    }
}

fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut letters = text.char_indices().skip(1);
    loop {
        match letters.next()? {
            (_, '\\') => drop(letters.next()),
            (at, letter) if letter == quote => return Some(at + 1),
            _ => {}
        }
    }
}

struct Walk<'a> {
    lines: Lines<'a>,
    clause: usize,
    found: Vec<Mention>,
}

impl Walk<'_> {
    fn note(&mut self, role: Role, term: &Term) {
        let term = match term.as_literal() {
            Some(it) if matches!(it.form, Form::Negated | Form::Action(_)) => {
                let sign = if term.is_predicate() { "~" } else { "" };
                let name = format!("{sign}{}", it.name).into();
                Term::compound(
                    Form::Plain,
                    name,
                    it.arguments.to_vec(),
                    it.annotations.clone(),
                )
            }
            _ if term.is_variable() || term.is_predicate() => term.clone(),
            _ => return,
        };
        let (clause, line) = (self.clause, self.lines.line);
        self.found.push(Mention {
            role,
            term,
            clause,
            line,
        });
    }

    fn literal(&mut self, role: Role, term: &Term) {
        self.lines.pass(term);
        self.note(role, term);
        (term.arguments().iter().chain(term.items())).for_each(|it| self.lines.pass_all(it));
    }

    fn plan(&mut self, plan: &Plan) {
        let role = match plan.kind {
            Kind::Achieve => Role::Plan,
            Kind::AchieveFailed => Role::Watched,
            Kind::Test => Role::Derived,
            _ => Role::Needed,
        };
        self.literal(role, &plan.head);
        plan.guard.iter().for_each(|it| self.condition(it));
        let mut named = BTreeSet::new();
        ([&plan.head].into_iter().chain(&plan.guard)).for_each(|it| add_variables(it, &mut named));
        for step in &plan.steps {
            let (term, named_before) = (&step.term, named.len());
            add_variables(term, &mut named);
            match step.deed {
                Deed::Achieve | Deed::AlsoAchieve => self.literal(Role::Goal, term),
                Deed::Add | Deed::AddLast | Deed::AddApart | Deed::Replace => {
                    self.literal(Role::Derived, term);
                }
                Deed::Remove | Deed::RemoveAll => self.literal(Role::Needed, term),
                Deed::Act => {
                    self.literal(Role::Action, term);
                    if named.len() > named_before {
                        self.note(Role::Unbound, term);
                    }
                }
                Deed::EnterLoop => term.items().skip(1).for_each(|it| self.condition(it)),
                Deed::Jump(_) | Deed::For(_) => {}
                Deed::Command(_) => {
                    self.lines.pass(term);
                    self.note(Role::Action, term);
                    self.arguments(term);
                }
                _ => self.condition(term),
            }
        }
    }

    fn condition(&mut self, term: &Term) {
        match term.form() {
            Some(Form::Operator(Operator::And | Operator::Or | Operator::Not)) => {
                term.arguments().iter().for_each(|it| self.condition(it));
            }
            Some(Form::Action(_) | Form::Function(_) | Form::Operator(_)) => {
                self.lines.pass(term);
                self.arguments(term);
            }
            _ if matches!(term.as_str(), Some("true" | "false")) => self.lines.pass(term),
            _ => self.literal(Role::Needed, term),
        }
    }

    /// Of an internal action, a function or an operator.
    fn arguments(&mut self, term: &Term) {
        let name = term.as_literal().map_or("", |it| &it.name);
        for (place, it) in term.arguments().iter().enumerate() {
            match (name, place) {
                (".at", 1) => self.event(it, [Role::Derived, Role::Goal]),
                (".wait", 0) if matches!(it.form(), Some(Form::Event(_))) || is_text(it) => {
                    self.event(it, [Role::Needed, Role::Watched]);
                }
                (".wait", 0) if it.is_variable() => {}
                (".wait" | ".count" | ".belief" | ".abolish", 0)
                | (".findall" | ".setof" | ".eval", 1) => self.condition(it),
                (".asserta" | ".assertz", 0) => self.literal(Role::Derived, it),
                (
                    ".desire" | ".intend" | ".drop_desire" | ".drop_intention" | ".succeed_goal"
                    | ".drop_event" | ".fail_goal" | ".suspend" | ".resume" | ".suspended",
                    0,
                ) => self.literal(Role::Watched, it),
                _ if it.shape().is_computed && !it.is_predicate() && !it.is_list() => {
                    self.condition(it)
                }
                _ => self.lines.pass_all(it),
            }
        }
    }

    /// `{+e}` or `"+e"`.
    fn event(&mut self, term: &Term, [of_belief, of_goal]: [Role; 2]) {
        let parsed = term.as_str().and_then(|it| syntax::event(it).ok());
        let event = parsed.as_ref().unwrap_or(term);
        let (role, subject) = match (event.form(), event.arguments()) {
            (Some(Form::Event(Kind::Achieve)), [subject]) => (of_goal, subject),
            (Some(Form::Event(Kind::Added | Kind::Removed)), [subject]) => (of_belief, subject),
            _ if term.is_variable() => (of_belief, term),
            _ => return,
        };
        match parsed {
            Some(_) => self.note(role, subject),
            None => self.literal(role, subject),
        }
    }
}

fn is_text(term: &Term) -> bool {
    matches!(term.0, Node::Text(_))
}

fn add_variables(term: &Term, found: &mut BTreeSet<usize>) {
    match &term.0 {
        Node::Variable(number) => drop(found.insert(*number)),
        Node::Cons(_) => (term.items().chain([term.end()])).for_each(|it| add_variables(it, found)),
        Node::Literal(it) => {
            (it.arguments.iter().chain([&it.annotations])).for_each(|it| add_variables(it, found));
        }
        _ => {}
    }
}
