//! What a term with a name can be, besides a plain literal.

use crate::library::{Action, Function};

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Plain,
    /// `~p`.
    Negated,
    /// `X[a]`, or `~X` if its name is `~`. The variable is its one argument.
    Variable,
    Operator(Operator),
    Function(&'static Function),
    Action(&'static Action),
    /// `{+p}`. The literal is its one argument.
    Event(Kind),
}

impl Form {
    pub fn is_computed(self) -> bool {
        match self {
            Self::Operator(operator) => operator.is_arithmetic(),
            Self::Function(_) => true,
            _ => false,
        }
    }

    /// Whether its arguments are left as written until it is proved.
    pub fn is_formula(self) -> bool {
        match self {
            Self::Operator(operator) => !operator.is_arithmetic(),
            Self::Action(_) => true,
            _ => false,
        }
    }

    /// With the name, this tells forms apart.
    pub fn rank(self) -> u8 {
        match self {
            Self::Plain => 0,
            Self::Operator(_) => 1,
            Self::Function(_) => 2,
            Self::Action(_) => 3,
            Self::Event(_) => 4,
            Self::Negated => 5,
            Self::Variable => 6,
        }
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Operator {
    Or,
    And,
    Not,
    Unify,
    /// `=..`
    Parts,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Div,
    Mod,
    Power,
}

impl Operator {
    pub fn is_arithmetic(self) -> bool {
        self >= Self::Add
    }

    pub fn is_relation(self) -> bool {
        (Self::Unify..=Self::AtLeast).contains(&self)
    }
}

/// What an event says of its literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Added,
    Removed,
    Achieve,
    Test,
    AchieveFailed,
    TestFailed,
}

impl Kind {
    /// Longest signs first, as a parser tries them.
    pub const ALL: [Self; 6] = [
        Self::Achieve,
        Self::Test,
        Self::AchieveFailed,
        Self::TestFailed,
        Self::Added,
        Self::Removed,
    ];

    pub fn sign(self) -> &'static str {
        match self {
            Self::Added => "+",
            Self::Removed => "-",
            Self::Achieve => "+!",
            Self::Test => "+?",
            Self::AchieveFailed => "-!",
            Self::TestFailed => "-?",
        }
    }

    /// The event that a goal's failure raises.
    pub fn failure(self) -> Option<Self> {
        match self {
            Self::Achieve => Some(Self::AchieveFailed),
            Self::Test => Some(Self::TestFailed),
            _ => None,
        }
    }
}
