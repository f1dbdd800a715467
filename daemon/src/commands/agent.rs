//! `hearth agent`: runs AgentSpeak programs together, on virtual time.

use std::{
    cell::RefCell,
    fs::File,
    hash::{BuildHasher, RandomState},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    rc::Rc,
    time::Duration,
};

use agentspeak::{Builder, PROGRAM_BYTES, Program, Source};
use anyhow::{Context, bail};
use bdi::{Node, Time};
use jiff::Zoned;

/// The virtual time that a busy turn takes, so that a plan which polls lets one that sleeps wake.
/// It grows with the time that the agents have been busy, so that a long sleep ends too before
/// the poll is taken for an endless loop.
fn busy_turn(busy_for: Duration) -> Duration {
    (busy_for / 1000).clamp(Duration::from_millis(1), Duration::from_secs(1))
}

/// The most steps that the agents may take without all being idle at once. It ends loops that span
/// intentions: goals that fork, and agents that answer each other.
const STEPS_WITHOUT_PAUSE: u64 = 25_000_000;

/// Set when the run is over: by `.stopMAS`, or by output that cannot be written.
type Ending = Rc<RefCell<Option<io::Result<()>>>>;

/// `.stopMAS` was given this exit status.
#[derive(Debug, thiserror::Error)]
#[error("the agents stopped with status {0}")]
pub struct Stopped(pub u8);

pub fn run(files: &[PathBuf], seed: Option<u64>) -> anyhow::Result<()> {
    let programs = files
        .iter()
        .map(|file| load(file))
        .collect::<anyhow::Result<Vec<_>>>()?;
    let seed = seed.unwrap_or_else(|| RandomState::new().hash_one(()));
    let (start, ending, mut node) = (Zoned::now(), Ending::default(), Node::new());
    for (number, (name, program)) in (0..).zip(&programs) {
        let start = start.clone();
        let agent = program
            .agent(name)
            .all_names(programs.iter().map(|(name, _)| name.as_str()))
            .seed(seed.wrapping_add(number))
            .clock(move |now| start.saturating_add(now.since_start()));
        if node
            .add(on_terminal(with_high_limits(agent), name, &ending).build())
            .is_some()
        {
            bail!("two files would both be the agent `{name}`; rename one");
        }
    }
    run_node(&mut node, &ending, STEPS_WITHOUT_PAUSE)?;
    match node.agents().find_map(agentspeak::exit_status) {
        Some(status @ 1..) => Err(Stopped(status).into()),
        _ => Ok(()),
    }
}

fn run_node(node: &mut Node, ending: &Ending, most_steps: u64) -> anyhow::Result<()> {
    let mut now = Time::ZERO;
    // When the agents were last all idle, and their step count then.
    let mut busy_since = None;
    while let Some(next) = node.run(now)
        && ending.borrow().is_none()
    {
        if next > now {
            (now, busy_since) = (next, None);
            continue;
        }
        let steps: u64 = node.agents().map(agentspeak::steps_taken).sum();
        let (since, steps_before) = *busy_since.get_or_insert((now, steps));
        if steps - steps_before > most_steps {
            bail!(
                "stopped after {most_steps} steps with no pause: a goal may be forking for ever, \
                 or agents answering each other for ever"
            );
        }
        now = now + busy_turn(now - since);
    }
    Ok(ending.take().unwrap_or(Ok(()))?)
}

/// No room waits for these agents, so their limits are far above a house rule's.
fn with_high_limits(agent: Builder) -> Builder {
    agent
        .bounds(|bounds| {
            bounds.events = 65_536;
            bounds.mailbox = 65_536;
            bounds.intentions = 10_000;
            bounds.depth = 100_000;
            bounds.steps_per_turn = 1000;
            bounds.steps_without_rest = 5_000_000;
        })
        .limits(|limits| {
            limits.query_steps = 20_000_000;
            limits.term_cells = 1_000_000;
            limits.beliefs = 250_000;
            limits.memory_cells = 4_000_000;
        })
}

fn on_terminal(agent: Builder, name: &str, ending: &Ending) -> Builder {
    let (name, stopping, printing) = (name.to_owned(), ending.clone(), ending.clone());
    agent
        .on_stop(move || {
            stopping.borrow_mut().get_or_insert(Ok(()));
        })
        .on_print(move |text| {
            if printing.borrow().is_none()
                && let Err(error) = writeln!(io::stdout(), "[{name}] {text}")
            {
                printing.replace(Some(Err(error)));
            }
        })
}

/// The agent's name, and its program.
fn load(file: &Path) -> anyhow::Result<(String, Program)> {
    let source = read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let program = Program::load(&source.name, &source.text, &[], |from, path| {
        // Jason looks beside the file that includes, and then from the project's folder.
        let beside = |other: &Path| other.with_file_name(path);
        let places = [beside(Path::new(from)), beside(file), path.into()];
        read(
            places
                .iter()
                .find(|place| place.exists())
                .unwrap_or(&places[0]),
        )
    })?;
    Ok((
        file.file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into(),
        program,
    ))
}

fn read(file: &Path) -> io::Result<Source> {
    let mut bytes = Vec::new();
    // One byte too many is enough for the program to be refused.
    File::open(file)?
        .take(PROGRAM_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(Source {
        name: file.display().to_string(),
        text: String::from_utf8_lossy(&bytes).into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs the agents `a` and `b`, and allows them 20,000 steps with no pause.
    fn outcome(a: &str, b: &str) -> Result<(), String> {
        let mut node = Node::new();
        for (name, text) in [("a", a), ("b", b)] {
            let program = Program::parse(name, text, &[]).unwrap();
            node.add(with_high_limits(program.agent(name)).build());
        }
        run_node(&mut node, &Ending::default(), 20_000).map_err(|why| why.to_string())
    }

    #[test]
    fn a_loop_that_is_in_no_one_intention_is_stopped() {
        let answer = "+!hit <- .send(a, achieve, hit).";
        for endless in [
            "!f. +!f <- !!f; !!f.",
            "!hit. +!hit <- .send(b, achieve, hit).",
            "!hit. +!hit <- .send(b, achieve, hit). !tick. +!tick <- .wait(2); !tick.",
        ] {
            let why = outcome(endless, answer).expect_err(endless);
            assert!(why.contains("20000 steps with no pause"), "{why}");
        }
    }

    #[test]
    fn work_with_pauses_in_it_has_no_limit() {
        let rally = "!hit(20000). +!hit(0).
            +!hit(N) <- if (N mod 2000 == 0) { .wait(100) }; .send(b, achieve, hit(N - 1)).";
        let answer = "+!hit(N) <- .send(a, achieve, hit(N)).";
        assert_eq!(outcome(rally, answer), Ok(()));
    }

    #[test]
    fn half_a_minute_passes_before_a_poll_is_taken_for_an_endless_loop() {
        // Those are 5,000,000 steps, at 1,000 a turn.
        let busy_for = (0..5000).fold(Duration::ZERO, |so_far, _| so_far + busy_turn(so_far));
        assert!(busy_for > Duration::from_secs(30));
    }
}
