//! The house's modulating boilers: their reports, their faults, and the rests between their burns.

use hearth_config::{BoilerDevice, BoilerReport, Id, Room};
use hearth_guard::Setting;

use super::{Climate, Timer};
use crate::{BoilerView, Owner, RelayCommand, burner::BoilerFault};

impl Climate {
    pub fn hear_boiler(&mut self, id: &Id, report: BoilerReport, retained: bool) {
        let (now, fault) = (self.now, self.boiler_fault(id));
        let Some(burner) = self.burners.get_mut(id) else {
            return;
        };
        let rest = burner.rests_until;
        burner.hear(report, retained, now);
        self.timers
            .set(Timer::Boiler(id.clone()), burner.deadline(now));
        if rest != burner.rests_until || fault != self.boiler_fault(id) {
            self.review_boiler(id);
        }
    }

    /// `None` for a boiler that the house does not have.
    pub fn boiler_view(&self, id: &Id) -> Option<BoilerView> {
        Some(self.burners.get(id)?.view())
    }

    pub(super) fn configure_burners(&mut self) {
        self.burners
            .retain(|id, _| self.house.boilers.contains_key(id));
        for id in self.house.boilers.keys() {
            self.burners.entry(id.clone()).or_default();
        }
    }

    pub(super) fn approve_flow(&mut self, command: &RelayCommand) -> Option<()> {
        let burner = self.burners.get_mut(&command.id)?;
        let flow = match command.setting() {
            Setting::Level(celsius) => Some(celsius),
            _ => None,
        };
        burner.ask(flow, self.now);
        (self.timers).set(Timer::Boiler(command.id.clone()), burner.deadline(self.now));
        Some(())
    }

    /// Passes the boiler's rest on to dispatch, and has its rooms look at its faults again.
    pub(super) fn review_boiler(&mut self, id: &Id) -> Option<()> {
        let burner = self.burners.get(id)?;
        self.timers
            .set(Timer::Boiler(id.clone()), burner.deadline(self.now));
        // A flame that a fault has put out did not cycle.
        let rests_until = burner
            .rests_until
            .filter(|_| self.boiler_fault(id).is_none());
        self.dispatch.rest_burner(id, rests_until);
        let owner = self.dispatch.user_of(id)?;
        let rooms = self.house.rooms.iter().enumerate();
        let served = rooms.filter(|(_, (id, room))| Owner::of(id, room) == owner);
        self.unsettled.extend(served.map(|(index, _)| index));
        Some(())
    }

    pub(super) fn boiler_faults(&self, room: &Room) -> impl Iterator<Item = (&Id, BoilerFault)> {
        let boilers = self.house.boilers_in(&room.equipment);
        boilers.filter_map(|(id, _)| Some((id, self.boiler_fault(id)?)))
    }

    /// Whether the room's only heat is a boiler that is known not to burn.
    pub(super) fn is_locked_out(&self, room: &Room) -> bool {
        let failed = self
            .boiler_faults(room)
            .filter(|(_, it)| *it != BoilerFault::Silent);
        failed.count() == room.equipment.stages.heat.len()
    }

    /// What is wrong with a boiler, in whole sentences. A change is an
    /// [`Outcome::Room`](crate::Outcome::Room) of the rooms that it heats.
    pub fn boiler_problem(&self, id: &Id) -> Option<String> {
        let fault = self.words().boiler_fault(id, &self.boiler_fault(id)?);
        Some(format!("There may be no heat: {fault}."))
    }

    fn boiler_fault(&self, id: &Id) -> Option<BoilerFault> {
        let has_gateway = !matches!(self.house.boilers.get(id)?.device, BoilerDevice::Mqtt(_));
        self.burners
            .get(id)?
            .fault(has_gateway && self.has_broker, self.now)
    }
}
