//! Three treasure hunters hear the same three rumours. Each revises its beliefs by another rule, so
//! each goes for another coin. One is hurt on the way, and prefers to heal first.
//!
//! Shows desires, a preference, belief revision and the grid world. Pass `--html` for a table.

use std::time::Duration;

use bdi::grid::{Field, Grid, GridError, Legs, Outcome, Place, View};
use bdi::{Agent, Belief, Held, Message, Runner, beliefs, goals, revision};

const MAP: &str = "
    ....+..#
    ..^^..$#
    #.....$#
    #...$..#
";
const TICK: Duration = Duration::from_secs(1);
const FULL_HEALTH: u32 = 3;

beliefs! {
    Hunter { health: u32, coins: u32 },
    At(Place),
    Spring(Place),
}
goals! { GoTo(Place) }

#[derive(Clone, Debug, PartialEq)]
struct Rumour {
    coin: Place,
    trust: u32,
}

impl Belief for Rumour {
    fn priority(&self) -> u32 {
        self.trust
    }

    fn adopts_priority(&self) -> bool {
        true
    }
}

type Rule = fn(&Held<Rumour>, Held<Rumour>) -> Option<Held<Rumour>>;

fn hunter(name: &str, rule: Rule) -> Agent {
    Agent::builder(name)
        .skill(Legs::default())
        .revise(rule)
        .on_percept(|view: &View<Hunter>, update| {
            update.believe(At(view.me.place));
            update.believe(view.me.state.clone());
            update.believe_only(view.nearest('+').map(Spring));
        })
        .desire("wealth", |beliefs| {
            let (me, rumour) = (beliefs.get::<Hunter>()?, beliefs.get::<Rumour>()?);
            (me.coins == 0).then_some(GoTo(rumour.coin))
        })
        .desire("health", |beliefs| {
            let (me, Spring(spring)) = (beliefs.get::<Hunter>()?, beliefs.get()?);
            (me.health < FULL_HEALTH).then_some(GoTo(*spring))
        })
        .prefer(|active, beliefs| {
            if beliefs.get::<Hunter>().is_some_and(|me| me.health <= 1) {
                active.retain(|desire| desire.name == "health");
            }
            active.truncate(1);
        })
        .on_goal(async |cx, GoTo(there)| {
            while let Some(way) = cx.belief().and_then(|At(here)| here.direction_to(there)) {
                cx.act("step", |legs: &mut Legs| legs.step(way))?;
                cx.sleep(TICK).await;
            }
            Ok(())
        })
        .build()
}

fn fields() -> [Field<Hunter>; 5] {
    let wall = Field::new('#').consequence(|_| Outcome::Block);
    let thorns = Field::new('^').consequence(|hunter: &mut Hunter| {
        hunter.health = hunter.health.saturating_sub(1);
        Outcome::Enter
    });
    let spring = Field::new('+').consequence(|hunter: &mut Hunter| {
        hunter.health = FULL_HEALTH;
        Outcome::Enter
    });
    let coin = Field::new('$').consequence(|hunter: &mut Hunter| {
        hunter.coins += 1;
        Outcome::Become(Field::new('_').annotation(|_, finder: Option<&Hunter>| {
            finder.map_or("dug up".into(), |it| format!("dug up by {it:?}"))
        }))
    });
    [Field::new('.'), wall, thorns, spring, coin]
}

fn hunt() -> Result<Runner<Grid<Hunter>>, GridError> {
    let hunters = [
        hunter("new", revision::new_wins),
        hunter("priority", revision::by_priority),
        hunter("old", revision::old_wins),
    ];
    let mut grid = Grid::new(MAP, fields())?;
    for (hunter, row) in hunters.iter().zip(1..) {
        let state = Hunter {
            health: FULL_HEALTH,
            coins: 0,
        };
        grid.put(hunter.name(), Place::new(1, row), state)?;
    }
    let mut runner = Runner::new(grid, hunters).tick_every(TICK);
    for (x, y, trust) in [(4, 3, 1), (6, 2, 3), (6, 1, 2)] {
        let coin = Place::new(x, y);
        let rumour = Message::tell(Rumour { coin, trust });
        runner.node_mut().deliver(rumour.sent_by("innkeeper"));
    }
    Ok(runner)
}

fn output(draw: fn(&Grid<Hunter>) -> String) -> Result<String, GridError> {
    let mut runner = hunt()?;
    let mut frames = vec![draw(runner.world())];
    for _ in 0..2 {
        runner.run_ticks(4);
        frames.push(draw(runner.world()));
    }
    Ok(frames.join("\n"))
}

fn main() -> Result<(), GridError> {
    let wants_html = std::env::args().any(|argument| argument == "--html");
    let draw = if wants_html {
        Grid::to_html
    } else {
        Grid::to_string
    };
    print!("{}", output(draw)?);
    Ok(())
}

#[test]
fn each_rule_leads_to_another_coin_and_the_hurt_hunter_heals_first() {
    let expected = include_str!("output/gridworld.txt");
    assert_eq!(output(Grid::to_string).as_deref(), Ok(expected));
}
