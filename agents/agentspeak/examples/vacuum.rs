//! An AgentSpeak robot cleans four cells that get dirty at random. Its percepts and actions are Rust
//! functions, and it has room for only 4 events, 4 intentions and a stack of 1.

use std::cell::RefCell;
use std::convert::Infallible;
use std::rc::Rc;

use agentspeak::{Error, Program, Term};
use bdi::{Losses, Time};

const MOVES: u32 = 100_000;
const CELLS: usize = 4;

#[derive(Default)]
struct Floor {
    is_dirty: [bool; CELLS],
    robot: usize,
    moves: u32,
    cleaned: u32,
    left_dirty: u32,
    beeps: u32,
}

impl Floor {
    fn percepts(&self) -> impl Iterator<Item = Term> + use<> {
        let at = Term::literal("at", [Term::number(self.robot as f64)]);
        let dirty = self.is_dirty[self.robot].then(|| Term::atom("dirty"));
        let flat = (self.moves == MOVES).then(|| Term::atom("flat"));
        [at].into_iter().chain(dirty).chain(flat)
    }

    fn suck(&mut self) {
        self.cleaned += u32::from(std::mem::take(&mut self.is_dirty[self.robot]));
    }

    fn advance(&mut self, dice: &mut fastrand::Rng) {
        self.left_dirty += u32::from(self.is_dirty[self.robot]);
        self.robot = (self.robot + 1) % CELLS;
        self.moves += 1;
        self.is_dirty[usize::from(dice.u8(..)) % CELLS] |= dice.bool();
    }
}

fn action(
    floor: &Rc<RefCell<Floor>>,
    mut act: impl FnMut(&mut Floor) + 'static,
) -> impl FnMut(&[Term]) -> Result<(), Infallible> + 'static {
    let floor = floor.clone();
    move |_| {
        act(&mut floor.borrow_mut());
        Ok(())
    }
}

fn patrol() -> Result<(Floor, Losses), Error> {
    let actions = [("suck", 0), ("move", 0), ("beep", 0)];
    let program = Program::parse("vacuum.asl", include_str!("vacuum.asl"), &actions)?;
    let floor = Rc::new(RefCell::new(Floor::default()));
    let (seen, mut dice) = (floor.clone(), fastrand::Rng::with_seed(1));
    let mut robot = program
        .agent("robot")
        .sensor(move || seen.borrow().percepts())
        .action("suck", 0, action(&floor, Floor::suck))
        .action(
            "move",
            0,
            action(&floor, move |floor| floor.advance(&mut dice)),
        )
        .action("beep", 0, action(&floor, |floor| floor.beeps += 1))
        .on_print(|text| println!("{text}"))
        .bounds(|bounds| {
            (bounds.events, bounds.intentions, bounds.depth) = (4, 4, 1);
            // It never waits, and is meant not to.
            bounds.steps_without_rest = usize::MAX;
        })
        .build();
    while robot.run(Time::ZERO).is_some() {}
    Ok((floor.take(), robot.losses()))
}

fn main() -> Result<(), Error> {
    let (floor, losses) = patrol()?;
    println!(
        "{} moves, {} beeps, {} cells cleaned, {} left dirty, {} events lost",
        floor.moves, floor.beeps, floor.cleaned, floor.left_dirty, losses.events
    );
    Ok(())
}

#[test]
fn the_robot_makes_every_move_and_leaves_no_cell_dirty() {
    let (floor, losses) = patrol().unwrap();
    assert_eq!(
        (floor.moves, floor.left_dirty, floor.beeps),
        (MOVES, 0, MOVES / 4 + 1)
    );
    assert!(floor.cleaned > MOVES / 3, "{}", floor.cleaned);
    assert_eq!(losses, Losses::default());
}
