//! What must hold at the true contacts. Each error is the name of a rule.
//!
//! The rules excuse only what `tests/model/README.md` lists as assumed.

use hearth_config::Direction;
use hearth_guard::{Approved, Cause, Setting};

use super::{
    controller::Driver,
    houses::{Job, Shown},
    world::{Scene, TICKS_TO_AN_HOUR, World},
};

type Verdict = Result<(), &'static str>;

/// The longest wait: an hour of doubt, two of backing off, and a tick for each step of a start.
const MOST_UNHEATED_TICKS: u8 = 8;

/// To notice a stuck relay, for a valve to rest and to travel, and for the pump to rest.
pub const TICKS_TO_MAKE_FLOW: u8 = 4;

fn require(holds: bool, rule: &'static str) -> Verdict {
    holds.then_some(()).ok_or(rule)
}

impl World {
    /// When a command is about to close a contact.
    pub fn check_rest(&self, scene: &Scene, relay: usize) -> Verdict {
        let is_unseen = relay == scene.remote && self.remote.moved_unseen;
        let needs_rest = !is_unseen && !scene.layout.is_thermostat(relay);
        require(
            !(self.contacts[relay].has_just_moved && needs_rest),
            "min_off",
        )
    }

    /// When Hearth sends any command. Only a switching may bring a level to a relay that is off.
    pub fn check_setting(&self, scene: &Scene, command: &Approved) -> Verdict {
        let (layout, relay) = (scene.layout, command.relay().0);
        let most = match layout.is_thermostat(relay) {
            true => Some(100),
            false => layout.max_flow.filter(|_| layout.jobs[relay].is_stage()),
        };
        match command.setting() {
            Setting::Level(level) => {
                require(Some(level) <= most, "max_flow")?;
                let is_on = self.contacts[relay].is_commanded_on;
                require(is_on || command.cause() == Cause::Switching, "level")
            }
            setting => require(most.is_none() || setting == Setting::Switch(false), "level"),
        }
    }

    /// When Hearth sends a command that changes a relay's state.
    pub fn check_switching(&self, scene: &Scene, relay: usize, on: bool) -> Verdict {
        let (layout, job) = (scene.layout, scene.layout.jobs[relay]);
        let others = || layout.stages().filter(move |&it| it != relay);
        if job == Job::Reversing {
            let compressor = layout.find(Job::Compressor);
            require(
                !compressor.is_some_and(|it| self.counts_as_on(scene, it)),
                "reversing",
            )?;
        }
        if on && job.is_stage() {
            let direction = match layout
                .find(Job::Reversing)
                .filter(|_| job == Job::Compressor)
            {
                Some(valve) if self.contacts[valve].is_commanded_on => Direction::Cool,
                _ => Direction::Heat,
            };
            let is_opposed =
                |it| self.counts_as_on(scene, it) && self.opposes(scene, it, direction);
            require(!others().any(is_opposed), "both directions")?;
            require(
                !self.has_just_stopped[direction.opposite() as usize]
                    || self.is_hidden(scene, scene.remote),
                "changeover",
            )?;
            let has_rival =
                layout.has_alone_stage && others().any(|it| self.counts_as_on(scene, it));
            require(!has_rival, "alone")?;
            let is_full = layout.has_power_limit && others().any(|it| self.counts_as_on(scene, it));
            require(!is_full || self.contacts[relay].is_closed, "power_limit")?;
        }
        // A fault may be cause for a safety stop, but the state that follows is still checked.
        if !on && self.faults == 0 && self.contacts[relay].is_closed {
            let may_be_barred =
                self.is_barred() && job != Job::Reversing && job != Job::Valve { room: 1 };
            require(
                !self.contacts[relay].has_just_moved
                    || may_be_barred
                    || layout.is_thermostat(relay),
                "min_on",
            )?;
            let is_hot = self.has_just_stopped[0] || others().any(|it| self.contacts[it].is_closed);
            require(job != Job::Pump || !is_hot, "overrun")?;
        }
        Ok(())
    }

    /// Whenever no message is on its way.
    pub fn check_state(&self, scene: &Scene) -> Verdict {
        let layout = scene.layout;
        let pump = layout.find(Job::Pump);
        // A report within 10 s of a command proves nothing, so each fault may cost a tick.
        let is_stuck = |it: usize| it == scene.remote && self.stuck_ticks >= self.faults.max(1);
        let has_flow = || {
            let is_open =
                |it: usize| self.contacts[it].is_closed && !self.contacts[it].has_just_moved;
            let passes =
                |room| layout.passes(room, |it| is_open(it) || self.may_seem_on(scene, it));
            layout.has_bypass || (0..layout.rooms).any(passes)
        };
        // A boiler that is back from a fault may rest before its next command.
        if scene.driver == Driver::AnyRequests && self.faults == 0 {
            let due = layout.max_flow.map(|it| it.min(self.asked_level));
            require(self.sent_level.is_none() || self.sent_level == due, "level")?;
        }
        if layout.has_bypass && self.is_barred() && layout.stages().any(is_stuck) {
            require(
                !layout.valves(0).any(|it| self.is_held(scene, it)),
                "bypass",
            )?;
        }
        if let Some(pump) = pump {
            require(!self.is_held(scene, pump) || has_flow(), "flow path")?;
            let job = layout.jobs[scene.remote];
            let needs_flow =
                self.stuck_ticks == TICKS_TO_MAKE_FLOW && (job.is_stage() || job == Job::Pump);
            require(
                !needs_flow || (has_flow() && self.contacts[pump].is_closed),
                "stuck on",
            )?;
        }
        for stage in layout.stages().filter(|&it| self.is_held(scene, it)) {
            let others = || {
                layout
                    .stages()
                    .filter(move |&it| it != stage && self.counts_as_on(scene, it))
            };
            require(has_flow(), "flow path")?;
            require(
                pump.is_none_or(|it| self.contacts[it].is_closed || self.may_seem_on(scene, it)),
                "pump",
            )?;
            let heats_first_room = layout.jobs[stage] != Job::Heater { room: Some(1) }
                && layout.passes(0, |it| self.is_held(scene, it) || is_stuck(it));
            require(!(heats_first_room && self.is_barred()), "limit")?;
            require(
                !layout.has_power_limit || others().next().is_none(),
                "power_limit",
            )?;
            // A rival that comes on by itself is no cause to cut `min_on` short.
            let is_opposed =
                others().any(|it| self.opposes(scene, it, self.direction_of(scene, stage)));
            require(
                !is_opposed || self.contacts[stage].has_just_moved,
                "both directions",
            )?;
            let has_rival = layout.has_alone_stage && others().any(is_stuck);
            require(!has_rival || self.contacts[stage].has_just_moved, "alone")?;
            if let Some(valve) = layout
                .find(Job::Reversing)
                .filter(|_| layout.jobs[stage] == Job::Compressor)
            {
                let contact = self.contacts[valve];
                let is_as_set = contact.is_closed == self.started_reversed
                    && contact.is_closed == contact.is_commanded_on;
                require(is_as_set || self.is_hidden(scene, valve), "reversing")?;
            }
        }
        require(self.uncorrected_ticks <= 1, "left on")?;
        require(self.unheated_ticks <= MOST_UNHEATED_TICKS, "frost")
    }

    pub fn is_stuck(&self, scene: &Scene) -> bool {
        let is_within_reach = self.is_connected && !self.remote.is_gone;
        is_within_reach && self.remote.is_welded && !self.contacts[scene.remote].is_commanded_on
    }

    pub fn is_uncorrected(&self, scene: &Scene) -> bool {
        let contact = self.contacts[scene.remote];
        let can_obey = self.is_connected && !self.remote.is_gone && !self.remote.is_welded;
        can_obey && contact.is_closed && !contact.is_commanded_on
    }

    /// The first room calls for heat and gets none, though some stage could give it.
    pub fn is_left_freezing(&self, scene: &Scene) -> bool {
        let layout = scene.layout;
        let remote = self.contacts[scene.remote];
        let is_away = self.remote.is_gone || !self.is_connected;
        // Nothing may start against a relay that is stuck on and says so.
        let is_stuck = remote.is_closed && self.remote.is_welded && !is_away;
        let has_failed = is_away || self.remote.is_welded || self.remote.is_idle;
        let works = |relay: usize| relay != scene.remote || !has_failed;
        let own = || {
            layout
                .stages()
                .filter(|&it| layout.jobs[it] != Job::Heater { room: Some(1) })
        };
        let is_supported_by = |is_sound: &dyn Fn(usize) -> bool| {
            layout.find(Job::Pump).is_none_or(is_sound) && layout.passes(0, is_sound)
        };
        let is_usable = |stage: usize| {
            let reversing = layout
                .find(Job::Reversing)
                .filter(|_| layout.jobs[stage] == Job::Compressor);
            let is_blocked = is_stuck && layout.jobs[scene.remote].is_stage();
            works(stage) && reversing.is_none_or(works) && is_supported_by(&works) && !is_blocked
        };
        let is_reversed_unseen = layout.jobs[scene.remote] == Job::Reversing
            && self.remote.is_hidden
            && !remote.is_commanded_on;
        let heats = |it: usize| {
            self.contacts[it].is_closed
                && (self.direction_of(scene, it) == Direction::Heat || is_reversed_unseen)
        };
        let is_heated = own().any(heats) && is_supported_by(&|it| self.contacts[it].is_closed);
        self.calls[0] == Some(Direction::Heat)
            && !self.is_barred()
            && own().any(is_usable)
            && !is_heated
    }

    pub fn direction_of(&self, scene: &Scene, stage: usize) -> Direction {
        match scene.layout.jobs[stage] == Job::Compressor && self.started_reversed {
            true => Direction::Cool,
            false => Direction::Heat,
        }
    }

    fn opposes(&self, scene: &Scene, stage: usize, direction: Direction) -> bool {
        let valve = scene.layout.find(Job::Reversing);
        self.direction_of(scene, stage) != direction
            && !valve.is_some_and(|it| self.is_hidden(scene, it))
    }

    pub fn is_given_up(&self) -> bool {
        self.remote.silent_ticks >= TICKS_TO_AN_HOUR
    }

    fn is_barred(&self) -> bool {
        self.is_tripped || [Shown::Lost, Shown::NeverRead].contains(&self.shown)
    }

    /// Hearth keeps the contact closed, and could open it.
    fn is_held(&self, scene: &Scene, relay: usize) -> bool {
        let is_away = relay == scene.remote && (self.remote.is_gone || !self.is_connected);
        self.contacts[relay].is_closed && self.contacts[relay].is_commanded_on && !is_away
    }

    fn is_hidden(&self, scene: &Scene, relay: usize) -> bool {
        relay == scene.remote && self.remote.is_hidden
    }

    /// It is closed, and no assumption covers that.
    fn counts_as_on(&self, scene: &Scene, relay: usize) -> bool {
        let is_trusted = !self.remote.has_reported && !self.is_quiet();
        let is_given_up = relay == scene.remote
            && (self.is_given_up() || is_trusted)
            && !self.contacts[relay].is_commanded_on;
        self.contacts[relay].is_closed && !self.is_hidden(scene, relay) && !is_given_up
    }

    /// It has opened, and no word of that has arrived.
    fn may_seem_on(&self, scene: &Scene, relay: usize) -> bool {
        let has_moved_unseen = relay == scene.remote && self.remote.moved_unseen && self.faults > 1;
        self.contacts[relay].is_commanded_on && (self.is_hidden(scene, relay) || has_moved_unseen)
    }
}
