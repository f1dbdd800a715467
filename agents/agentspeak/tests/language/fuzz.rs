//! Seeded fuzzing. `FUZZ_ROUNDS=1000000 cargo test -p hearth-agentspeak fuzz` looks further.

use agentspeak::{Program, Term};
use bdi::Time;
use fastrand::Rng;

const SEEDS: [&str; 6] = [
    "t ( hall , 19.5 ) [ a , b ( \"x\" ) ] . ~ open ( 'A b' ) . r ( X , [ H | T ] ) :- t ( X , H ) & not r ( X , T ) | H >= 2 ** 3 . ! go .",
    "! go . @ l [ atomic ] +! go : true <- for ( .member ( X , [ 1 , 2 ] ) ) { -+ n ( X ) } ; while ( n ( N ) & N < 4 ) { -+ n ( N + 1 ) } .",
    "! go . +! go <- if ( X = 1 ) { !! b ( X ) } elif ( a ) { ? c ( Y ) } else { .fail } ; .wait ( { + e } , 5 , T ) . -! G [ error ( E ) ] <- G .",
    "! go . +! go <- .send ( [ a , b ] , askOne , p ( _ ) , R , 1 ) ; .substring ( \"é\" , \"aé\" , I ) ; .printf ( \"%5.1f\" , I ) ; P =.. [ p , [ ] , R ] .",
    "! go . +! go <- .delete ( 0 , 1 , \"ab\" , S ) ; .nth ( I , S , C ) ; .random ( [ a ] , X , 2 ) ; .at ( \"now +1 s\" , \"+!go\" ) ; .succeed_goal ( go ) .",
    "! go . +! go <- !! b [ hard_deadline ( 1 ) ] ; ! b [ hard_deadline ( 0 ) ] ; .suspend ( b ) ; .drop_all_events . @ [ atomic ] +! b <- .fail_goal ( _ ) . -! b [ | A ] <- .drop_all_desires . + jag_sleeping <- .stopMAS ( 1 ) .",
];

const STRAYS: [&str; 16] = [
    "\"", "'", "\\", "\"\\u12", "/*", "//", "\n", "é", "Ⅷ", "٣", "\0", "1e999", "1e300", "-1",
    "::", "\"%é\"",
];

fn rounds() -> u64 {
    std::env::var("FUZZ_ROUNDS").map_or(20_000, |it| it.parse().expect("FUZZ_ROUNDS is a number"))
}

fn pick<'a>(dice: &mut Rng, words: &[&'a str]) -> &'a str {
    words[dice.u32(..) as usize % words.len()]
}

#[test]
fn any_text_is_refused_with_a_real_place_or_runs_without_panic() {
    let words: Vec<_> = SEEDS
        .iter()
        .flat_map(|seed| seed.split(' '))
        .chain(STRAYS)
        .collect();
    let mut loaded = 0;
    for seed in 0..rounds() {
        let dice = &mut Rng::with_seed(seed);
        let mut text: Vec<_> = pick(dice, &SEEDS).split(' ').collect();
        for _ in 0..dice.u8(1..4) {
            let place = dice.u32(..) as usize % text.len();
            match dice.u8(..4) {
                0 => text[place] = "",
                1 => text.insert(place, pick(dice, &words)),
                _ => text[place] = pick(dice, &words),
            }
        }
        let text = text.join(pick(dice, &[" ", " ", "\n", ""]));
        match Program::parse("f", &text, &[]) {
            Ok(program) => {
                loaded += 1;
                let agent = program.agent("f").limits(|it| it.query_steps = 2000);
                agent
                    .bounds(|it| it.steps_per_turn = 200)
                    .build()
                    .run(Time::ZERO);
            }
            Err(error) => {
                let line = text.split('\n').nth(error.line - 1);
                assert!(
                    line.is_some_and(|it| error.column <= it.chars().count() + 1),
                    "{text:?}: {error}"
                );
            }
        }
    }
    assert!(loaded > rounds() / 100, "only {loaded} programs were run");
}

fn data(dice: &mut Rng, depth: u8) -> Term {
    let text = [
        pick(dice, &STRAYS),
        pick(dice, &["", "a", "not", "X", "a.b"]),
    ][usize::from(dice.bool())..]
        .concat();
    let parts: Vec<_> = (0..dice.u8(..=depth))
        .map(|_| data(dice, depth - 1))
        .collect();
    match dice.u8(..4) {
        0 => Term::number(
            Some(f64::from_bits(dice.u64(..)))
                .filter(|it| it.is_finite())
                .unwrap_or(0.0),
        ),
        1 => Term::text(text),
        2 => Term::list(parts),
        _ => Term::literal(text, parts),
    }
}

#[test]
fn data_reads_back_as_it_was_printed() {
    for seed in 0..rounds() / 4 {
        let term = data(&mut Rng::with_seed(seed), 3);
        assert_eq!(term.to_string().parse(), Ok(term));
    }
}
