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
const BUSY_TURN: Duration = Duration::from_millis(1);

/// Set when the run is over: by `.stopMAS`, or by output that cannot be written.
type Ending = Rc<RefCell<Option<io::Result<()>>>>;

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
            .add(on_terminal(roomy(agent), name, &ending).build())
            .is_some()
        {
            bail!("two files would both be the agent `{name}`; rename one");
        }
    }
    let mut now = Time::ZERO;
    while let Some(next) = node.run(now)
        && ending.borrow().is_none()
    {
        now = next.max(now + BUSY_TURN);
    }
    Ok(ending.take().unwrap_or(Ok(()))?)
}

/// No room waits for these agents, so they may do far more than a house rule.
fn roomy(agent: Builder) -> Builder {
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
