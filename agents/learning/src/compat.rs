//! The names under which these types were released.

pub use crate::{
    DutyPlan as Course, Horizon as Outlook, SavedModel as Lesson, StartBudget as Allowance,
};
