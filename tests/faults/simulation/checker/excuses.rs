//! The breaches that the checker lets pass, and how often. The README gives the reasons.

use std::{cell::RefCell, collections::BTreeMap};

use super::Checker;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Excuse {
    HiddenFault,
    StageBeyondControl,
    GivenUp,
    RacedReport,
    UnclearReading,
    NewToTheGuard,
    LostTrip,
    LostTurn,
    LostRun,
    StopAtExit,
    StopOfFailingRelay,
    StopForEquipment,
    StopForRoom,
    RivalCameOn,
    NoValve,
    Handover,
    HiddenPreset,
    TornFile,
    NoSoundStage,
    FailureUnknown,
    Outranked,
    CooledForNeighbour,
    NoMeans,
}

pub type Counts = BTreeMap<Excuse, u64>;

/// Rules only read the checker, so the counts are in a cell.
#[derive(Default)]
pub(super) struct Excuses(RefCell<Counts>);

impl Checker {
    /// Counts the excuse if it `applies`, and gives that back.
    pub(super) fn excuse(&self, excuse: Excuse, applies: bool) -> bool {
        if applies {
            *self.excuses.0.borrow_mut().entry(excuse).or_default() += 1;
        }
        applies
    }

    pub fn excuses(&self) -> Counts {
        self.excuses.0.borrow().clone()
    }
}
