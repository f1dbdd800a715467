//! Handing a world to stateright, which visits each of its states.

use std::{
    fmt,
    hash::{BuildHasher, Hash, Hasher},
    sync::Mutex,
};

use stateright::{Checker, HasDiscoveries, Model, Property};

use super::{
    controller::{Driver, RelativeTime, zones},
    houses::Layout,
    world::{Action, Scene, World},
};

const SAFE: &str = "no rule is broken";
const RUNS: &str = "a stage runs after a fault";

struct House {
    scene: Scene,
    most_faults: u8,
}

/// A world, known by its hash in relative time. The guard is not `Sync`, hence the lock.
struct State {
    key: u64,
    world: Mutex<World>,
}

impl State {
    fn of(world: World) -> Self {
        let inner = foldhash::quality::FixedState::default().build_hasher();
        let mut hasher = RelativeTime {
            inner,
            now: world.now,
        };
        world.hash(&mut hasher);
        Self {
            key: hasher.finish(),
            world: Mutex::new(world),
        }
    }

    fn read<T>(&self, read: impl FnOnce(&World) -> T) -> T {
        read(&self.world.lock().unwrap())
    }
}

impl Clone for State {
    fn clone(&self) -> Self {
        Self::of(self.read(World::clone))
    }
}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key.hash(hasher);
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.read(|it| write!(f, "{:?}, {:?}", it.contacts, it.remote))
    }
}

impl Model for House {
    type State = State;
    type Action = Action;

    fn init_states(&self) -> Vec<State> {
        vec![State::of(World::new(&self.scene))]
    }

    fn actions(&self, state: &State, actions: &mut Vec<Action>) {
        state.read(|it| it.actions(&self.scene, self.most_faults, actions));
    }

    fn next_state(&self, state: &State, action: Action) -> Option<State> {
        let mut world = state.read(World::clone);
        world.take(&self.scene, action);
        Some(State::of(world)).filter(|it| it != state)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::always(SAFE, |_, state: &State| {
                state.read(|it| it.breach.is_none())
            }),
            // A guard that permits nothing is safe too.
            Property::sometimes(RUNS, |_, state: &State| {
                state.read(|it| {
                    it.faults > 0 && it.contacts[0].is_closed && it.contacts[0].is_commanded_on
                })
            }),
        ]
    }
}

/// Each relay in turn is on the network, and a run has at most `most_faults`.
/// Panics with the shortest path to a broken rule. Otherwise prints the number of states.
pub fn check(layout: &'static Layout, driver: Driver, most_faults: u8) {
    let mut states = 0;
    for remote in 0..layout.jobs.len() {
        let house = layout.house(remote);
        let scene = Scene {
            zones: zones(&house),
            layout,
            house,
            driver,
            remote,
        };
        let checker = House { scene, most_faults }
            .checker()
            .finish_when(HasDiscoveries::AnyFailures);
        let checker = checker.spawn_bfs().join();
        if let Some(path) = checker.discovery(SAFE) {
            let rule = path.last_state().read(|it| it.breach).unwrap_or_default();
            panic!(
                "{}, {driver:?}, r{remote} remote: broke `{rule}` by {:?}",
                layout.name,
                path.into_actions()
            );
        }
        assert!(
            checker.discovery(RUNS).is_some(),
            "{}: no stage ever runs",
            layout.name
        );
        states += checker.unique_state_count();
    }
    println!(
        "{} | {driver:?} | {most_faults} faults | {states} states",
        layout.name
    );
}
