//! The breaches that the checker lets pass. The README gives the reasons.

use super::Checker;

kinds! { Excuse:
    HiddenFault, StageBeyondControl, GivenUp, UnclearReading, NewToTheGuard,
    LostTrip, LostTurn, LostRun, TornFile,
    StartOrExit, StopOfFailingRelay, StopForEquipment, StopForRoom, LateStop, RivalCameOn,
    SupportOfStuckStage,
    NoValve, Handover, NoSoundStage, FailureUnknown, Outranked, CooledForNeighbour, NoMeans,
}

impl Checker {
    /// Whether the excuse `applies` and is allowed. If so, that is one use.
    pub(super) fn excuse(&self, excuse: Excuse, applies: bool) -> bool {
        self.excuses.grant(excuse, applies)
    }
}
