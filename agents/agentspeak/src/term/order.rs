//! Jason's order of terms: numbers, strings, lists, literals, variables.

use std::cmp::Ordering;
use std::sync::Arc;

use super::{Node, Term};

impl Term {
    fn rank(&self) -> u8 {
        match self.0 {
            Node::Number(_) => 0,
            Node::Text(_) => 1,
            Node::Nil | Node::Cons(_) => 2,
            Node::Literal(_) => 3,
            Node::Variable(_) => 4,
        }
    }
}

impl Ord for Term {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Node::Number(a), Node::Number(b)) => a.total_cmp(b),
            (Node::Text(a), Node::Text(b)) => a.cmp(b),
            (Node::Variable(a), Node::Variable(b)) => a.cmp(b),
            (Node::Cons(a), Node::Cons(b)) if Arc::ptr_eq(a, b) => Ordering::Equal,
            (Node::Literal(a), Node::Literal(b)) if Arc::ptr_eq(a, b) => Ordering::Equal,
            (Node::Nil, Node::Cons(_)) => Ordering::Less,
            (Node::Cons(_), Node::Nil) => Ordering::Greater,
            (Node::Cons(_), Node::Cons(_)) => compare_lists(self, other),
            (Node::Literal(a), Node::Literal(b)) => (a.form.rank(), &a.name, a.arguments.len())
                .cmp(&(b.form.rank(), &b.name, b.arguments.len()))
                .then_with(|| a.arguments.cmp(&b.arguments))
                .then_with(|| a.annotations.cmp(&b.annotations)),
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

/// The shorter comes first. This walks no further than the shorter's end.
fn compare_lists(mut a: &Term, mut b: &Term) -> Ordering {
    let mut by_items = Ordering::Equal;
    loop {
        match (&a.0, &b.0) {
            (Node::Cons(x), Node::Cons(y)) => {
                by_items = by_items.then_with(|| x.head.cmp(&y.head));
                (a, b) = (&x.tail, &y.tail);
            }
            (Node::Cons(_), _) => return Ordering::Greater,
            (_, Node::Cons(_)) => return Ordering::Less,
            _ => return by_items.then_with(|| a.cmp(b)),
        }
    }
}

impl PartialOrd for Term {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Node::Literal(a), Node::Literal(b)) => {
                Arc::ptr_eq(a, b)
                    || a.is_like(b) && a.arguments == b.arguments && a.annotations == b.annotations
            }
            (Node::Number(a), Node::Number(b)) => a.to_bits() == b.to_bits(),
            (Node::Nil, Node::Nil) => true,
            _ => self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Term {}
