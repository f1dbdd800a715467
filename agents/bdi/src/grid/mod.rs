//! A ready-made [`Environment`]: agents that walk on a map of [fields](Field).
//!
//! Each agent perceives a [`View`] and moves with its [`Legs`]. A grid prints as text, and
//! [`Grid::to_html`] draws it as a table.
//!
//! ```
//! use bdi::grid::{Direction, Field, Grid, Legs, Outcome, Place, View};
//! use bdi::{Agent, Runner};
//!
//! let coin = Field::new('$').consequence(|coins: &mut u32| {
//!     *coins += 1;
//!     Outcome::Become(Field::new('.'))
//! });
//! let mut grid = Grid::new(".$$.$", [Field::new('.'), coin])?;
//! grid.put("ann", Place::new(0, 0), 0)?;
//!
//! let ann = Agent::builder("ann")
//!     .skill(Legs::default())
//!     .on_percept(|_: &View<u32>, update| update.raise(Direction::Right))
//!     .on_event(async |cx, way: Direction| cx.act("step", |legs: &mut Legs| legs.step(way)))
//!     .build();
//!
//! let mut runner = Runner::new(grid, [ann]);
//! runner.run_ticks(3);
//! assert_eq!(runner.world().to_string(), "...a$\n");
//! assert_eq!(runner.world().walker("ann").map(|ann| ann.state), Some(2));
//! # Ok::<(), bdi::grid::GridError>(())
//! ```

mod draw;
mod error;
mod field;
mod place;

use std::collections::BTreeMap;

use crate::{Agent, Environment};

pub use error::GridError;
pub use field::{Field, Outcome};
pub use place::{Direction, Legs, Place};

/// An agent's body on the grid.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Walker<S> {
    /// Where it stands.
    pub place: Place,
    /// What [consequences](Field::consequence) change, such as its health or its coins.
    pub state: S,
}

/// What an agent on a grid perceives in each tick.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct View<S> {
    /// Its own body.
    pub me: Walker<S>,
    /// The look of each field in sight, row by row.
    pub fields: Vec<(Place, char)>,
    /// The other walkers in sight, in order of name.
    pub others: Vec<(String, Place)>,
}

impl<S> View<S> {
    /// The nearest field in sight with this look. Of several as near, the first.
    pub fn nearest(&self, look: char) -> Option<Place> {
        (self.fields.iter())
            .filter_map(|&(place, seen)| (seen == look).then_some(place))
            .min_by_key(|place| self.me.place.distance_to(*place))
    }
}

/// A rectangle of fields, with walkers whose state is an `S`.
///
/// A step off the edge or onto another walker does nothing. Agents step in the order in which they
/// were added to the runner.
#[derive(Clone, Debug)]
pub struct Grid<S> {
    rows: Vec<Vec<Field<S>>>,
    walkers: BTreeMap<String, Walker<S>>,
    sight: usize,
}

impl<S: Clone> Grid<S> {
    /// Reads a map that has a line for each row and a field's look for each cell. Blank lines and
    /// the space around a row are ignored.
    pub fn new(map: &str, fields: impl IntoIterator<Item = Field<S>>) -> Result<Self, GridError> {
        let mut legend = BTreeMap::new();
        for field in fields {
            if let Some(twin) = legend.insert(field.look, field) {
                return Err(GridError::SharedLook(twin.look));
            }
        }
        let read_row = |(y, line): (usize, &str)| {
            let field = |(x, look)| {
                let unknown = GridError::UnknownLook(look, Place::new(x, y));
                legend.get(&look).cloned().ok_or(unknown)
            };
            line.chars().enumerate().map(field).collect()
        };
        let lines = map.trim_start_matches('\u{feff}').lines().map(str::trim);
        let rows: Vec<Vec<_>> = (lines.filter(|line| !line.is_empty()).enumerate())
            .map(read_row)
            .collect::<Result<_, _>>()?;
        let width = rows.first().ok_or(GridError::Empty)?.len();
        if let Some(row) = rows.iter().position(|row| row.len() != width) {
            return Err(GridError::UnevenRow(row));
        }
        Ok(Self {
            rows,
            walkers: BTreeMap::new(),
            sight: usize::MAX,
        })
    }
}

impl<S> Grid<S> {
    /// Lets agents see only this many steps away. By default they see everything.
    #[must_use]
    pub fn sight(mut self, steps: usize) -> Self {
        self.sight = steps;
        self
    }

    /// Gives the agent of this name a body, in place of any that it had. The field has no
    /// consequence for it. An agent without a body perceives nothing.
    pub fn put(&mut self, name: &str, place: Place, state: S) -> Result<(), GridError> {
        self.field(place).ok_or(GridError::Outside(place))?;
        if self
            .walker_at(place)
            .is_some_and(|(other, _)| other != name)
        {
            return Err(GridError::Taken(place));
        }
        self.walkers.insert(name.into(), Walker { place, state });
        Ok(())
    }

    /// The body of the agent of this name.
    pub fn walker(&self, name: &str) -> Option<&Walker<S>> {
        self.walkers.get(name)
    }

    fn field(&self, place: Place) -> Option<&Field<S>> {
        self.rows.get(place.y)?.get(place.x)
    }

    fn walker_at(&self, place: Place) -> Option<(&str, &Walker<S>)> {
        (self.walkers.iter())
            .find(|(_, walker)| walker.place == place)
            .map(|(name, walker)| (name.as_str(), walker))
    }

    fn free_neighbour(&self, name: &str, direction: Direction) -> Option<Place> {
        let to = self.walker(name)?.place.neighbour(direction)?;
        (self.field(to).is_some() && self.walker_at(to).is_none()).then_some(to)
    }

    fn step(&mut self, name: &str, direction: Direction) {
        if let Some(to) = self.free_neighbour(name, direction)
            && let Some(walker) = self.walkers.get_mut(name)
        {
            let field = &mut self.rows[to.y][to.x];
            match (field.consequence)(&mut walker.state) {
                Outcome::Block => return,
                Outcome::Enter => {}
                Outcome::Become(other) => *field = other,
            }
            walker.place = to;
        }
    }
}

impl<S: Clone + 'static> Environment for Grid<S> {
    type Percept = View<S>;

    fn percept(&self, agent: &Agent) -> Option<View<S>> {
        let me = self.walker(agent.name())?.clone();
        let in_sight = |place| me.place.distance_to(place) <= self.sight;
        let fields = (self.rows.iter().enumerate())
            .flat_map(|(y, row)| (0..row.len()).map(move |x| (Place::new(x, y), row[x].look)))
            .filter(|(place, _)| in_sight(*place))
            .collect();
        let others = (self.walkers.iter())
            .filter(|(name, other)| *name != agent.name() && in_sight(other.place))
            .map(|(name, other)| (name.clone(), other.place))
            .collect();
        Some(View { me, fields, others })
    }

    fn react(&mut self, agent: &mut Agent) {
        let step = (agent.skill_mut::<Legs>()).and_then(|mut legs| legs.next.take());
        if let Some(direction) = step {
            self.step(agent.name(), direction);
        }
    }
}
