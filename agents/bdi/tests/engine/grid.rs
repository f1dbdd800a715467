//! The grid world: maps, steps, sight and drawings.

use bdi::grid::Direction::{self, Down, Left, Right, Up};
use bdi::grid::{Field, Grid, GridError, Legs, Outcome, Place};
use bdi::{Agent, Environment};

/// A walker's state is its score.
fn grid(map: &str) -> Result<Grid<i32>, GridError> {
    let wall = Field::new('#').consequence(|score: &mut i32| {
        *score -= 1;
        Outcome::Block
    });
    let coin = Field::new('$').consequence(|score: &mut i32| {
        *score += 10;
        Outcome::Become(Field::new('.'))
    });
    let sign = Field::new('<').annotation(|place, score| match score {
        Some(score) => format!("{score} & counting"),
        None => format!("<i>column {}</i>", place.x),
    });
    Grid::new(map, [Field::new('.'), wall, coin, sign])
}

fn peopled(map: &str, walkers: &[(&str, usize, usize)]) -> Grid<i32> {
    let mut grid = grid(map).expect("a good map");
    for &(name, x, y) in walkers {
        grid.put(name, Place::new(x, y), 0).expect("a free place");
    }
    grid
}

fn legged(name: &str) -> Agent {
    Agent::builder(name).skill(Legs::default()).build()
}

/// Where the steps lead "a", and its score.
fn walk(grid: &mut Grid<i32>, steps: &[Direction]) -> (Place, i32) {
    let mut agent = legged("a");
    for step in steps {
        agent.skill_mut::<Legs>().expect("legs").step(*step);
        grid.react(&mut agent);
        // A step is taken once, however often the world looks.
        grid.react(&mut agent);
    }
    let walker = grid.walker("a").expect("a body");
    (walker.place, walker.state)
}

#[test]
fn a_field_can_block_a_walker_change_its_state_and_turn_into_another() {
    let mut grid = peopled(".$#\n...", &[("a", 0, 0)]);
    assert_eq!(walk(&mut grid, &[Right, Right]), (Place::new(1, 0), 9));
    assert_eq!(walk(&mut grid, &[Down, Up, Left]), (Place::new(0, 0), 9));
    assert_eq!(grid.to_string(), "a.#\n...\n");
}

#[test]
fn a_step_off_any_edge_or_onto_another_walker_does_nothing() {
    let mut grid = peopled("$.", &[("a", 1, 0), ("b", 0, 0)]);
    for step in [Up, Down, Left, Right] {
        assert_eq!(walk(&mut grid, &[step]), (Place::new(1, 0), 0));
    }
}

#[test]
fn an_agent_sees_the_fields_and_walkers_within_its_sight() {
    let grid = peopled("$...$.#", &[("a", 3, 0), ("b", 2, 0), ("c", 5, 0)]);
    let view = grid.percept(&legged("a")).unwrap();
    assert_eq!((view.fields.len(), view.others.len()), (7, 2));
    assert_eq!(view.nearest('$'), Some(Place::new(4, 0)));
    let view = grid.sight(1).percept(&legged("a")).unwrap();
    assert_eq!(view.others, [("b".into(), Place::new(2, 0))]);
    assert_eq!((view.fields.len(), view.nearest('#')), (3, None));
}

#[test]
fn an_agent_without_a_body_perceives_nothing_and_moves_nothing() {
    let (mut grid, mut ghost) = (peopled("..", &[("a", 0, 0)]), legged("ghost"));
    assert_eq!(grid.percept(&ghost), None);
    ghost.skill_mut::<Legs>().unwrap().step(Right);
    grid.react(&mut ghost);
    assert_eq!(grid.to_string(), "a.\n");
}

#[test]
fn the_way_to_a_place_goes_sideways_first() {
    let ways = [(0, 0), (2, 2), (1, 0), (1, 2), (1, 1)]
        .map(|(x, y)| Place::new(1, 1).direction_to(Place::new(x, y)));
    assert_eq!(ways, [Some(Left), Some(Right), Some(Up), Some(Down), None]);
}

#[test]
fn text_shows_the_map_and_then_the_annotations() {
    assert_eq!(
        peopled("<<\n#.", &[("ann", 0, 0), ("", 1, 1)]).to_string(),
        "a<\n#@\n(0, 0) 0 & counting\n(1, 0) <i>column 1</i>\n"
    );
}

#[test]
fn html_escapes_looks_names_and_annotations() {
    assert_eq!(
        peopled("<\n<", &[("<script>", 0, 1)]).to_html(),
        "<table class=\"grid\">\n\
         <tr><td>&lt; <small>&lt;i&gt;column 0&lt;/i&gt;</small></td></tr>\n\
         <tr><td><b>&lt;script&gt;</b> <small>0 &amp; counting</small></td></tr>\n\
         </table>\n"
    );
}

#[test]
fn a_map_reads_the_same_with_indents_blank_lines_and_windows_habits() {
    let saved = grid("\u{feff}\r\n  .# \r\n\r\n\t$.\r\n").unwrap();
    assert_eq!(saved.to_string(), ".#\n$.\n");
}

#[test]
fn a_bad_map_is_refused_with_its_cause() {
    let cause = |map| grid(map).unwrap_err().to_string();
    assert_eq!(cause(" \n"), "the map has no rows");
    assert_eq!(cause("..\n."), "row 1 of the map is not as long as row 0");
    assert_eq!(cause("..\n.é"), "no field looks like 'é', at (1, 1)");
    let twins = Grid::<()>::new(".", [Field::new('.'), Field::new('.')]);
    assert_eq!(twins.unwrap_err(), GridError::SharedLook('.'));
}

#[test]
fn a_walker_can_be_put_only_on_a_free_place_on_the_grid() {
    let mut grid = peopled("..", &[("a", 0, 0)]);
    let (home, away) = (Place::new(0, 0), Place::new(usize::MAX, 0));
    assert_eq!(grid.put("b", home, 0), Err(GridError::Taken(home)));
    assert_eq!(grid.put("b", away, 0), Err(GridError::Outside(away)));
    assert_eq!(grid.put("a", home, 5), Ok(()));
    assert_eq!(walk(&mut grid, &[]), (home, 5));
}
