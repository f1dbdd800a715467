//! What an owner changes in the house file. The wiring stays as it is.

use super::{
    Plan,
    draw::{DELAYS, MINIMUM_TIMES, POWER_LIMITS},
};
use crate::simulation::rng::Rng;

impl Plan {
    /// Changes one thing, and says what.
    pub fn edit(&mut self, rng: &mut Rng) -> String {
        let (room, relay) = (rng.below(self.rooms.len()), rng.below(self.relays.len()));
        let (room, relay) = (&mut self.rooms[room], &mut self.relays[relay]);
        let circuit = &mut self.circuits[room.circuit];
        match (rng.below(9), &mut circuit.plant, &mut room.limit) {
            (0, ..) => {
                room.target = rng.within(18..=22);
                format!("the target of {}", room.name)
            }
            (1, ..) => {
                (relay.min_on, relay.min_off) =
                    (rng.pick(&MINIMUM_TIMES), rng.pick(&MINIMUM_TIMES));
                format!("the minimum times of {}", relay.name)
            }
            (2, ..) => {
                self.power_limit = rng.percent(50).then(|| rng.pick(&POWER_LIMITS));
                "the power limit".into()
            }
            (3, ..) => {
                (circuit.overrun, circuit.changeover) = (rng.pick(&DELAYS), rng.pick(&DELAYS));
                format!("the overrun and changeover of {}", room.name)
            }
            (4, ..) => format!("the name of {}", rename(&mut room.name)),
            (5, Some(plant), _) => format!("the name of {}", rename(plant)),
            (6, Some(plant), _) => {
                circuit.valve_time = rng.pick(&DELAYS);
                format!("the valve time of {plant}")
            }
            (7, _, Some(limit)) => {
                limit.max = rng.within(26..=30);
                format!("the limit of {}", room.name)
            }
            (8, ..) if room.adaptive || rng.percent(10) => {
                room.adaptive = !room.adaptive;
                format!("the control of {}", room.name)
            }
            _ => "nothing".into(),
        }
    }
}

/// Toggles between two names, since Hearth keeps the settings of every name that it has known.
fn rename(name: &mut String) -> &str {
    *name = match name.strip_prefix("new-") {
        Some(old) => old.into(),
        None => format!("new-{name}"),
    };
    name
}
