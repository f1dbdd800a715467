//! What an owner changes in the house file. The wiring stays as it is.

use super::{
    Plan,
    draw::{DELAYS, MINIMUM_TIMES, POWER_LIMITS},
};
use crate::simulation::dice::Dice;

impl Plan {
    /// Changes one thing, and says what.
    pub fn edit(&mut self, dice: &mut Dice) -> String {
        let (room, relay) = (dice.below(self.rooms.len()), dice.below(self.relays.len()));
        let (room, relay) = (&mut self.rooms[room], &mut self.relays[relay]);
        let circuit = &mut self.circuits[room.circuit];
        match (dice.below(9), &mut circuit.plant, &mut room.limit) {
            (0, ..) => {
                room.target = dice.within(18..=22);
                format!("the target of {}", room.name)
            }
            (1, ..) => {
                (relay.min_on, relay.min_off) =
                    (dice.pick(&MINIMUM_TIMES), dice.pick(&MINIMUM_TIMES));
                format!("the minimum times of {}", relay.name)
            }
            (2, ..) => {
                self.power_limit = dice.percent(50).then(|| dice.pick(&POWER_LIMITS));
                "the power limit".into()
            }
            (3, ..) => {
                (circuit.overrun, circuit.changeover) = (dice.pick(&DELAYS), dice.pick(&DELAYS));
                format!("the overrun and changeover of {}", room.name)
            }
            (4, ..) => format!("the name of {}", rename(&mut room.name)),
            (5, Some(plant), _) => format!("the name of {}", rename(plant)),
            (6, Some(plant), _) => {
                circuit.valve_time = dice.pick(&DELAYS);
                format!("the valve time of {plant}")
            }
            (7, _, Some(limit)) => {
                limit.max = dice.within(26..=30);
                format!("the limit of {}", room.name)
            }
            (8, ..) if room.adaptive || dice.percent(10) => {
                room.adaptive = !room.adaptive;
                format!("the control of {}", room.name)
            }
            _ => "nothing".into(),
        }
    }
}

/// There and back, since Hearth keeps the settings of every name that it has known.
fn rename(name: &mut String) -> &str {
    *name = match name.strip_prefix("new-") {
        Some(old) => old.into(),
        None => format!("new-{name}"),
    };
    name
}
