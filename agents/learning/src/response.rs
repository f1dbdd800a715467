//! What a room's air will do over the coming hours: left alone, and under full drive.

use hearth_config::Direction;

use super::{
    model::{
        AIR, Clock, Inputs, Loads, Physics, STATES, State, TRANSIENT, TRANSIENT_LIFE, Vector,
        gains, sign,
    },
    solver::add_scaled,
    weather::Coming,
};

/// Plans are made in slots of five minutes.
pub const SLOT: f64 = 1.0 / 12.0;
pub const SLOTS_IN_DAY: usize = 288;
const STEPS_IN_SLOT: usize = 10;
/// The weather and the gains change slowly, so they are worked out once for this many slots.
const SLOTS_IN_SPELL: usize = 3;

/// The room now, and what will act on it.
pub struct Situation {
    pub estimate: Vector,
    pub loads: Loads,
    /// Without the ripple of the pulses.
    pub state: State,
    pub weather: Coming,
    pub hour: f64,
    pub direction: Direction,
}

/// The air at the end of each slot, mirrored for cooling so that more is always warmer.
pub struct Response {
    pub idle: [f64; SLOTS_IN_DAY + 1],
    /// What full drive from now on adds to `idle`.
    pub driven: [f64; SLOTS_IN_DAY + 1],
    /// What full drive adds in the end.
    pub lift: f64,
}

impl Response {
    pub fn of(situation: &Situation, slots: usize) -> Self {
        let (estimate, direction) = (&situation.estimate, situation.direction);
        let physics = Physics::of(estimate, situation.loads, SLOT / STEPS_IN_SLOT as f64);
        let (slot, sign) = (Slot::of(&physics, direction), sign(direction));
        let mut response = Self {
            idle: [0.0; SLOTS_IN_DAY + 1],
            driven: [0.0; SLOTS_IN_DAY + 1],
            lift: physics.power[direction].abs() / physics.total_loss(),
        };
        let spell = SLOTS_IN_SPELL as f64 * SLOT;
        let (mut clock, turn) = (Clock::at(situation.hour + spell / 2.0), Clock::at(spell));
        let (mut idle, mut driven) = (situation.state, [0.0; STATES]);
        let (mut transient, mut expected) = (estimate[TRANSIENT], [0.0; STATES]);
        for start in 0..slots {
            if start % SLOTS_IN_SPELL == 0 {
                let (outdoors, sun) = situation.weather.at(start as f64 * SLOT + spell / 2.0);
                let (to_air, to_fabric) = gains(estimate, clock, sun);
                expected = [0.0; STATES];
                add_scaled(&mut expected, outdoors, &slot.outdoors);
                add_scaled(&mut expected, to_air, &slot.air_gain);
                add_scaled(&mut expected, to_fabric, &slot.fabric_gain);
                clock = clock.after(turn);
            }
            let mut added = expected;
            add_scaled(&mut added, transient, &slot.air_gain);
            (idle, driven) = (slot.next(&idle, added), slot.next(&driven, slot.drive));
            transient *= 1.0 - SLOT / TRANSIENT_LIFE;
            response.idle[start + 1] = sign * idle[AIR];
            response.driven[start + 1] = sign * driven[AIR];
        }
        response
    }
}

/// The linear map of one slot: the next state for a unit of each state and of each input.
struct Slot {
    states: [State; STATES],
    drive: State,
    outdoors: State,
    air_gain: State,
    fabric_gain: State,
}

impl Slot {
    fn of(physics: &Physics, direction: Direction) -> Self {
        let mut states: [State; STATES] = std::array::from_fn(|cause| {
            std::array::from_fn(|part| f64::from(u8::from(part == cause)))
        });
        let mut units = [(Inputs::default(), [0.0; STATES]); 4];
        units[0].0.drive[direction] = 1.0;
        (units[1].0.outdoors, units[2].0.air_gain) = (1.0, 1.0);
        units[3].0.fabric_gain = 1.0;
        for _ in 0..STEPS_IN_SLOT {
            for state in &mut states {
                *state = physics.next(state, &Inputs::default());
            }
            for (inputs, state) in &mut units {
                *state = physics.next(state, inputs);
            }
        }
        let [drive, outdoors, air_gain, fabric_gain] = units.map(|(_, state)| state);
        Self {
            states,
            drive,
            outdoors,
            air_gain,
            fabric_gain,
        }
    }

    fn next(&self, state: &State, mut added: State) -> State {
        for (&cause, effects) in state.iter().zip(&self.states) {
            add_scaled(&mut added, cause, effects);
        }
        added
    }
}
