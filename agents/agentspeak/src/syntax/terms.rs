//! The grammar of terms and formulas.

use super::{Parsed, Parser, is_in_word, nearest, shortened, starts_name};
use crate::Term;
use crate::library::{self, Action, Does};
use crate::term::{Form, Kind, Node, Operator};

/// How tightly operators bind.
const OR: u8 = 1;
const AND: u8 = 2;
const RELATION: u8 = 3;
const SUM: u8 = 4;
const PRODUCT: u8 = 5;
const POWER: u8 = 6;

/// Each sign comes before those that it starts with.
const INFIX: [(&str, Operator, u8); 17] = [
    ("|", Operator::Or, OR),
    ("&", Operator::And, AND),
    ("=..", Operator::Parts, RELATION),
    ("==", Operator::Equal, RELATION),
    ("=", Operator::Unify, RELATION),
    ("\\==", Operator::Unequal, RELATION),
    ("<=", Operator::AtMost, RELATION),
    ("<", Operator::Less, RELATION),
    (">=", Operator::AtLeast, RELATION),
    (">", Operator::Greater, RELATION),
    ("+", Operator::Add, SUM),
    ("-", Operator::Subtract, SUM),
    ("**", Operator::Power, POWER),
    ("*", Operator::Multiply, PRODUCT),
    ("/", Operator::Divide, PRODUCT),
    ("div", Operator::Div, PRODUCT),
    ("mod", Operator::Mod, PRODUCT),
];

/// Signs that start as an operator does, and are none.
const NOT_INFIX: [&str; 5] = ["<-", "<:", "/*", "|&|", "|||"];

fn starts_variable(letter: char) -> bool {
    letter.is_uppercase() || letter == '_'
}

impl<'a> Parser<'a> {
    pub(super) fn term(&mut self) -> Parsed<Term> {
        self.expression(OR)
    }

    /// A term that can be true or false, and changes nothing.
    pub(super) fn condition(&mut self) -> Parsed<Term> {
        let start = self.at;
        let formula = self.term()?;
        self.check_condition(&formula, start)?;
        Ok(formula)
    }

    pub(super) fn check_condition(&self, formula: &Term, start: usize) -> Parsed<()> {
        match formula.form() {
            Some(Form::Operator(Operator::And | Operator::Or | Operator::Not)) => formula
                .arguments()
                .iter()
                .try_for_each(|part| self.check_condition(part, start)),
            Some(Form::Operator(operator)) if operator.is_relation() => Ok(()),
            Some(Form::Action(_)) => self.check_for_commands(formula, start),
            _ if formula.is_predicate() || formula.is_variable() => Ok(()),
            _ => Err(self.error(
                start,
                format_args!("`{}` is a value, not a condition", formula.brief()),
            )),
        }
    }

    fn check_for_commands(&self, formula: &Term, start: usize) -> Parsed<()> {
        match formula.form() {
            Some(Form::Operator(Operator::And | Operator::Or | Operator::Not)) => {
                (formula.arguments().iter()).try_for_each(|it| self.check_for_commands(it, start))
            }
            Some(Form::Action(&Action {
                name,
                does: Does::Command(_),
                ..
            })) if name != ".fail" => Err(self.error(
                start,
                format_args!("`{name}` can only be a step of a plan, not part of a condition"),
            )),
            _ => Ok(()),
        }
    }

    /// A belief or goal, or a variable that stands for one.
    pub(super) fn subject(&mut self) -> Parsed<Term> {
        // In `!go.stay(1).` the dot ends a clause.
        let name = self.word();
        if name.starts_with(starts_name) {
            return self.literal(Form::Plain);
        }
        if name.starts_with(|letter: char| !letter.is_ascii_digit())
            || self.sees("~")
            || self.sees("'")
        {
            return self.operand();
        }
        Err(self.expected("a name"))
    }

    pub(super) fn trigger(&mut self) -> Parsed<(Kind, Term)> {
        let sign = ["+", "-"].into_iter().find(|sign| self.eat(sign));
        let sign = sign.ok_or_else(|| self.expected("an event, which starts with `+` or `-`"))?;
        let mark = ["!", "?"]
            .into_iter()
            .find(|mark| self.eat(mark))
            .unwrap_or("");
        let kind = Kind::ALL
            .into_iter()
            .find(|kind| kind.sign().strip_prefix(sign) == Some(mark));
        Ok((kind.unwrap_or(Kind::Added), self.subject()?))
    }

    pub(super) fn event(&mut self) -> Parsed<Term> {
        let (kind, subject) = if self.eat("!") {
            (Kind::Achieve, self.subject()?)
        } else {
            self.trigger()?
        };
        self.compound(Form::Event(kind), kind.sign(), vec![subject], Term::NIL)
    }

    fn expression(&mut self, loosest: u8) -> Parsed<Term> {
        self.nested(|parser| {
            let mut left = if !parser.is_data && parser.eat("not") {
                let operand = parser.expression(RELATION)?;
                parser.operation(Operator::Not, "not", vec![operand])?
            } else {
                parser.operand()?
            };
            while let Some((sign, operator, binds)) = parser.infix(loosest) {
                let groups_right = matches!(binds, OR | AND | POWER);
                let right = parser.expression(binds + u8::from(!groups_right))?;
                left = parser.operation(operator, sign, vec![left, right])?;
            }
            Ok(left)
        })
    }

    fn infix(&mut self, loosest: u8) -> Option<(&'static str, Operator, u8)> {
        if self.is_data || NOT_INFIX.iter().any(|sign| self.sees(sign)) {
            return None;
        }
        let &(sign, operator, binds) = INFIX.iter().find(|(sign, ..)| self.sees(sign))?;
        (binds >= loosest && self.eat(sign)).then_some((sign, operator, binds))
    }

    fn operand(&mut self) -> Parsed<Term> {
        let rest = self.rest();
        if rest
            .strip_prefix('.')
            .unwrap_or(rest)
            .starts_with(|it: char| it.is_ascii_digit())
        {
            return self.number();
        }
        match rest.chars().next() {
            Some('"') => self.quoted('"').map(Term::text),
            Some('[') => self.list(),
            Some('\'') => self.literal(Form::Plain),
            Some('~') => {
                self.advance(1);
                if self.rest().starts_with(starts_variable) {
                    return self.annotated_variable("~");
                }
                self.literal(Form::Negated)
            }
            Some('-' | '+') => self.signed(),
            Some('(' | '{') if !self.is_data => self.bracketed(),
            _ if !self.is_data && self.dotted_name().contains('.') => self.call(),
            Some(first) if starts_name(first) => self.literal(Form::Plain),
            Some(first) if is_in_word(first) => self.annotated_variable(""),
            _ => Err(self.expected("a term")),
        }
    }

    fn signed(&mut self) -> Parsed<Term> {
        let is_minus = self.sees("-");
        self.advance(1);
        let start = self.at;
        let operand = self.nested(Self::operand)?;
        match operand.as_number() {
            Some(value) if is_minus => Ok(Term::number(-value)),
            None if self.is_data => Err(self.error(start, "expected a number")),
            None if is_minus => self.operation(Operator::Subtract, "-", vec![operand]),
            _ => Ok(operand),
        }
    }

    fn bracketed(&mut self) -> Parsed<Term> {
        if self.eat("(") {
            let inner = self.term()?;
            return self.expect(")", "`)`").map(|()| inner);
        }
        let start = self.at;
        self.advance(1);
        let could_be_event = ["+", "-", "!"].iter().any(|sign| self.sees(sign));
        let event = could_be_event
            .then(|| self.nested(Self::event))
            .transpose()?;
        let event = event.filter(|_| self.eat("}"));
        event.ok_or_else(|| {
            self.error(
                start,
                "only an event may stand in braces: plans as terms are not supported",
            )
        })
    }

    fn annotated_variable(&mut self, sign: &'a str) -> Parsed<Term> {
        let name = self.word();
        self.advance(name.len());
        let variable = self.variable(name);
        if self.sees("(") {
            let at = self.text[..self.at].rfind(name).unwrap_or(self.at);
            let name = shortened(name);
            return Err(self.error(
                at,
                format_args!("`{name}` is a variable; a name starts with a small letter"),
            ));
        }
        let annotations = self.annotations()?;
        if annotations.is_nil() && sign.is_empty() {
            return Ok(variable);
        }
        self.compound(Form::Variable, sign, vec![variable], annotations)
    }

    fn literal(&mut self, form: Form) -> Parsed<Term> {
        let word = self.word();
        let name = if self.sees("'") {
            self.quoted('\'')?.into()
        } else if word.starts_with(starts_name) {
            self.advance(word.len());
            self.shared(word)
        } else {
            return Err(self.expected("a name"));
        };
        let arguments = self.arguments()?;
        let annotations = self.annotations()?;
        self.checked(Term::compound(form, name, arguments, annotations))
    }

    /// A function or an internal action.
    fn call(&mut self) -> Parsed<Term> {
        let (start, name) = (self.at, self.dotted_name());
        if !library::names().any(|known| known == name) {
            let hint = library::why_left_out(name)
                .map_or_else(|| nearest(name, library::names()), |why| format!(": {why}"));
            return Err(self.error(
                start,
                format_args!(
                    "unknown internal action or function `{}`{hint}",
                    shortened(name)
                ),
            ));
        }
        self.advance(name.len());
        let mut arguments = self.arguments()?;
        let form = library::find(name, arguments.len()).map_err(|why| self.error(start, why))?;
        if let Some(formula) = library::formula_in(name, &arguments) {
            self.check_for_commands(formula, start)?;
        }
        library::check_strings(name, &arguments)
            .map_err(|why| self.error(start, format_args!("`{name}`: {why:?}")))?;
        if name == ".puts" {
            arguments[0] = Term::list(self.interpolated(arguments[0].clone()));
        }
        self.compound(form, name, arguments, Term::NIL)
    }

    /// `"a #{X}"` as `"a ", X`.
    fn interpolated(&self, argument: Term) -> Vec<Term> {
        let Node::Text(text) = &argument.0 else {
            return vec![argument];
        };
        let mut pieces = text.split("#{");
        let mut parts: Vec<_> = pieces.next().map(Term::text).into_iter().collect();
        for piece in pieces {
            let split = piece.split_once('}');
            match split.and_then(|(name, after)| Some((*self.variables.get(name)?, after))) {
                Some((slot, after)) => {
                    parts.extend([Term(Node::Variable(slot)), Term::text(after)])
                }
                None => parts.push(Term::text(format!("#{{{piece}"))),
            }
        }
        parts
    }

    fn arguments(&mut self) -> Parsed<Vec<Term>> {
        if !self.eat("(") || self.eat(")") {
            return Ok(Vec::new());
        }
        let arguments = self.separated(OR)?;
        self.expect(")", "`,` or `)`").map(|()| arguments)
    }

    fn annotations(&mut self) -> Parsed<Term> {
        if !self.sees("[") {
            return Ok(Term::NIL);
        }
        let list = self.list()?;
        if !list.is_fixed() || !list.end().is_nil() {
            return Ok(list);
        }
        let mut sorted: Vec<_> = list.into_items().collect();
        sorted.sort();
        sorted.dedup();
        Ok(Term::list(sorted))
    }

    pub(super) fn list(&mut self) -> Parsed<Term> {
        self.advance(1);
        if self.eat("]") {
            return Ok(Term::NIL);
        }
        // `[|Tail]` is any list, such as all of a literal's annotations.
        let items = if self.sees("|") {
            Vec::new()
        } else {
            self.separated(AND)?
        };
        let tail = if self.eat("|") {
            self.expression(AND)?
        } else {
            Term::NIL
        };
        self.expect("]", "`,` or `]`")?;
        self.checked(Term::list_before(items, tail))
    }

    fn separated(&mut self, loosest: u8) -> Parsed<Vec<Term>> {
        let mut terms = vec![self.expression(loosest)?];
        while self.eat(",") {
            terms.push(self.expression(loosest)?);
        }
        Ok(terms)
    }

    fn operation(
        &mut self,
        operator: Operator,
        sign: &'a str,
        operands: Vec<Term>,
    ) -> Parsed<Term> {
        self.compound(Form::Operator(operator), sign, operands, Term::NIL)
    }

    fn compound(
        &mut self,
        form: Form,
        name: &'a str,
        arguments: Vec<Term>,
        annotations: Term,
    ) -> Parsed<Term> {
        let name = self.shared(name);
        self.checked(Term::compound(form, name, arguments, annotations))
    }

    fn checked(&self, term: Term) -> Parsed<Term> {
        if term.shape().is_too_deep() {
            Err(self.too_deep())
        } else {
            Ok(term)
        }
    }
}
