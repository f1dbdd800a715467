//! The grammar of a plan's body, which becomes a flat list of steps with jumps.

use std::collections::BTreeSet;

use super::{Parsed, Parser, nearest, shortened};
use crate::fault::Place;
use crate::library::{self, Command, Does};
use crate::plan::{Deed, Step};
use crate::term::{Form, Node};
use crate::{Performative, Term};

/// Each sign comes before those that it starts with.
const SIGNS: [(&str, Deed); 9] = [
    ("!!", Deed::AlsoAchieve),
    ("!", Deed::Achieve),
    ("++", Deed::AddApart),
    ("+>", Deed::AddLast),
    ("+<", Deed::Add),
    ("+", Deed::Add),
    ("-+", Deed::Replace),
    ("--", Deed::RemoveAll),
    ("-", Deed::Remove),
];

impl Parser<'_> {
    pub(super) fn steps(&mut self, steps: &mut Vec<Step>) -> Parsed<()> {
        while !(self.sees("}") || self.sees(".") && self.dotted_name().is_empty()) {
            let is_block = self.block_statement(steps)?;
            if !is_block {
                steps.push(self.step()?);
            }
            if !self.eat(";") && !is_block {
                break;
            }
        }
        Ok(())
    }

    /// False if there is none here.
    fn block_statement(&mut self, steps: &mut Vec<Step>) -> Parsed<bool> {
        if self.eat("if") {
            self.branches(steps)?;
        } else if self.sees("while") || self.sees("for") {
            self.repetition(steps)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn branches(&mut self, steps: &mut Vec<Step>) -> Parsed<()> {
        let mut exits = Vec::new();
        loop {
            let (place, condition) = self.heading()?;
            let test = push(steps, Deed::If(0), condition, place);
            self.block(steps)?;
            exits.push(push(steps, Deed::Jump(0), Term::NIL, self.place()));
            steps[test].deed = Deed::If(steps.len());
            if self.eat("elif") {
                continue;
            }
            if self.eat("else") {
                if self.eat("if") {
                    continue;
                }
                self.block(steps)?;
            }
            break;
        }
        for exit in exits {
            steps[exit].deed = Deed::Jump(steps.len());
        }
        Ok(())
    }

    fn repetition(&mut self, steps: &mut Vec<Step>) -> Parsed<()> {
        let is_for = self.sees("for");
        self.advance(self.word().len());
        let (place, condition) = self.heading()?;
        let (entry, each_round) = if is_for {
            let mut variables = BTreeSet::new();
            collect_variables(&condition, &mut variables);
            let variables = Term::list(variables);
            (Term::list([variables.clone(), condition]), variables)
        } else {
            (Term::NIL, condition)
        };
        push(steps, Deed::EnterLoop, entry, place.clone());
        let top = push(steps, Deed::Jump(0), each_round, place);
        self.block(steps)?;
        let exit = push(steps, Deed::Jump(top), Term::NIL, self.place()) + 1;
        steps[top].deed = if is_for {
            Deed::For(exit)
        } else {
            Deed::While(exit)
        };
        Ok(())
    }

    fn heading(&mut self) -> Parsed<(Place, Term)> {
        let place = self.place();
        self.expect("(", "`(`")?;
        let condition = self.condition()?;
        self.expect(")", "`)`").map(|()| (place, condition))
    }

    fn block(&mut self, steps: &mut Vec<Step>) -> Parsed<()> {
        self.expect("{", "`{`")?;
        self.nested(|parser| parser.steps(steps))?;
        self.expect("}", "`;` or `}`")
    }

    fn step(&mut self) -> Parsed<Step> {
        let (start, place) = (self.at, self.place());
        let (deed, term) = if self.eat("?") {
            (Deed::Test, self.condition()?)
        } else if let Some(&(_, deed)) = SIGNS.iter().find(|(sign, _)| self.eat(sign)) {
            (deed, self.subject()?)
        } else {
            let term = self.term()?;
            // Checked first, or the left side of `a != b` would be reported as an unknown action.
            if self.sees_wrong_unequal() {
                return Err(self.expected("`;` or `.`"));
            }
            (self.deed_of(&term, start)?, term)
        };
        Ok(Step { deed, term, place })
    }

    fn deed_of(&self, term: &Term, start: usize) -> Parsed<Deed> {
        if let Some(Form::Action(action)) = term.form()
            && let Does::Command(command) = action.does
        {
            let performative = match command {
                Command::Send => term.arguments()[1].as_str(),
                Command::Broadcast => term.arguments()[0].as_str(),
                _ => None,
            };
            if let Some(Err(why)) = performative.map(str::parse::<Performative>) {
                return Err(self.error(start, why));
            }
            return Ok(Deed::Command(command));
        }
        match term.as_literal() {
            _ if term.is_variable() => Ok(Deed::Act),
            Some(it) if term.is_predicate() && !matches!(term.as_str(), Some("true" | "false")) => {
                let sign = if term.name().is_some() { "" } else { "~" };
                self.check_action(&format!("{sign}{}", it.name), it.arguments.len(), start)?;
                Ok(Deed::Act)
            }
            _ => self.check_condition(term, start).map(|()| Deed::Check),
        }
    }

    fn check_action(&self, name: &str, arity: usize, start: usize) -> Parsed<()> {
        if self.actions.contains(&(name, arity)) {
            return Ok(());
        }
        let namesakes = self.actions.iter().filter(|(known, _)| *known == name);
        let arities: Vec<_> = namesakes.map(|(_, arity)| arity.to_string()).collect();
        if !arities.is_empty() {
            let takes = library::arguments(&arities.join(" or "));
            return Err(self.error(start, format_args!("`{name}` takes {takes}, not {arity}")));
        }
        let known = self.actions.iter().map(|(name, _)| *name);
        let hint = nearest(
            name,
            known.chain(library::names().map(|name| -> &str { name })),
        );
        Err(self.error(
            start,
            format_args!("unknown action `{}`{hint}", shortened(name)),
        ))
    }
}

fn push(steps: &mut Vec<Step>, deed: Deed, term: Term, place: Place) -> usize {
    steps.push(Step { deed, term, place });
    steps.len() - 1
}

fn collect_variables(term: &Term, found: &mut BTreeSet<Term>) {
    match &term.0 {
        Node::Variable(_) => drop(found.insert(term.clone())),
        Node::Cons(_) => term
            .items()
            .chain([term.end()])
            .for_each(|it| collect_variables(it, found)),
        Node::Literal(it) => it
            .arguments
            .iter()
            .chain([&it.annotations])
            .for_each(|it| collect_variables(it, found)),
        _ => {}
    }
}
