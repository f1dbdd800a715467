//! The grammar of a file: beliefs, rules, goals, plans and includes.

use super::{Parsed, Parser, shortened};
use crate::Term;
use crate::beliefs::Belief;
use crate::plan::Plan;
use crate::term::Kind;

const SUB_PLANS: &str = "plans within plans are not supported";

pub(crate) enum Clause {
    Belief(Belief),
    Goal(Term),
    Plan(Plan),
    /// A path, and where it is written.
    Include(String, usize),
}

impl Parser<'_> {
    /// `None` at the end of the file.
    pub fn clause(&mut self) -> Parsed<Option<Clause>> {
        self.variables.clear();
        self.variable_count = 0;
        Ok(Some(match self.rest().chars().next() {
            None => return Ok(None),
            Some('{') => self.directive()?,
            Some('@' | '+' | '-') => Clause::Plan(self.plan()?),
            Some('!') => {
                self.advance(1);
                let goal = self.predicate()?;
                self.expect(".", "`.`")?;
                Clause::Goal(goal)
            }
            Some(_) => Clause::Belief(self.belief()?),
        }))
    }

    fn predicate(&mut self) -> Parsed<Term> {
        if !self
            .rest()
            .starts_with(|first| super::starts_name(first) || matches!(first, '~' | '\''))
        {
            return Err(
                self.expected("a belief, goal or plan, whose name starts with a small letter")
            );
        }
        let (start, subject) = (self.at, self.subject()?);
        if subject.is_variable() {
            return Err(self.error(start, "a variable can be negated only in a plan or rule"));
        }
        Ok(subject)
    }

    fn belief(&mut self) -> Parsed<Belief> {
        let head = self.predicate()?;
        let body = self.eat(":-").then(|| self.condition()).transpose()?;
        if self.sees("<-") || (self.sees(":") && !self.sees("::")) {
            return Err(self.error(
                self.at,
                "a plan starts with `+` or `-`, as in `+!goal <- ...`",
            ));
        }
        self.expect(
            ".",
            if body.is_some() {
                "`&`, `|` or `.`"
            } else {
                "`.` or `:-`"
            },
        )?;
        Ok(Belief { head, body })
    }

    /// Gives its annotations. The name may be left out, as in `@[atomic]`.
    fn label(&mut self) -> Parsed<impl Iterator<Item = Term> + use<>> {
        let annotations = if self.sees("[") {
            self.list()?
        } else {
            Term::list(self.subject()?.annotations().cloned())
        };
        Ok(annotations.into_items())
    }

    fn plan(&mut self) -> Parsed<Plan> {
        let is_atomic = self.eat("@") && self.label()?.any(|note| note.name() == Some("atomic"));
        let (start, (kind, head)) = (self.at, self.trigger()?);
        if kind == Kind::Achieve
            && head.name() == Some("kqml_received")
            && head.arguments().len() == 4
        {
            return Err(self.error(start, "plans for `kqml_received` are not supported"));
        }
        let guard = (!self.sees("::") && self.eat(":"))
            .then(|| self.condition())
            .transpose()?;
        let mut steps = Vec::new();
        let mut wanted = if guard.is_some() {
            "`&`, `|`, `<-` or `.`"
        } else {
            "`:`, `<-` or `.`"
        };
        if self.sees("{") {
            return Err(self.error(self.at, SUB_PLANS));
        }
        if self.eat("<-") {
            self.steps(&mut steps)?;
            wanted = "`;` or `.`";
        }
        // This is a step whose `;` was forgotten, and not the end of the plan.
        if crate::library::names().any(|name| name == self.dotted_name()) {
            return Err(self.expected(wanted));
        }
        self.expect(".", wanted)?;
        Ok(Plan {
            kind,
            head,
            guard,
            steps,
            variables: self.variable_count,
            is_atomic,
        })
    }

    fn directive(&mut self) -> Parsed<Clause> {
        self.advance(1);
        if self.sees("+") || self.sees("-") || self.sees("<-") {
            return Err(self.error(self.at, SUB_PLANS));
        }
        if !self.eat("include") {
            let name = shortened(self.word());
            let message = match name {
                "begin" | "end" | "namespace" | "register_function" => {
                    format!("the directive `{name}` is not supported")
                }
                _ => format!("unknown directive `{name}`"),
            };
            return Err(self.error(
                self.at,
                format_args!("{message}; the only one is `include`"),
            ));
        }
        self.expect("(", "`(`")?;
        let start = self.at;
        if !self.sees("\"") {
            return Err(self.expected("a file's name in double quotes"));
        }
        let path = self.quoted('"')?;
        if self.sees(",") {
            return Err(self.error(self.at, "namespaces are not supported"));
        }
        self.expect(")", "`)`")?;
        self.expect("}", "`}`")?;
        self.eat(".");
        Ok(Clause::Include(path, start))
    }
}
