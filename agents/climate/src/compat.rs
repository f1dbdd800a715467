//! The names under which these types were released.

pub use crate::{
    DesireStatus as Standing, DesireView as Wish, IntentionView as Errand, Rejection as Doubt,
    TraceKind as ThoughtKind, TraceLine as Thought,
};
