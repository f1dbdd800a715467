//! Logs go to the journal under systemd, with priorities and fields, and else to standard error.

use std::{
    env, fmt,
    io::{self, IsTerminal, Write},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
        mpsc::{self, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use hearth_config::Id;
use jiff::Timestamp;
use log::{
    Level, Log, Metadata, Record,
    kv::{self, VisitSource},
};
use systemd_journal_logger::{JournalLog, connected_to_journal};
use tracing_log::{AsLog, AsTrace, LogTracer};
use tracing_subscriber::{
    filter::{LevelFilter, Targets},
    fmt::{format::Writer, time::FormatTime},
};

use crate::gateway::Entry;

/// Also the prefix of every other crate of ours.
const TARGET: &str = "hearth";
/// Room for a thousand rooms that all switch at once.
const MOST_WAITING: usize = 4096;
const FLUSH_PATIENCE: Duration = Duration::from_secs(1);

static VIRTUAL_TIME: Mutex<Option<Timestamp>> = Mutex::new(None);

/// For the daemon, which must not wait for a slow journal or a full pipe.
pub fn start_in_background(default: Level) -> anyhow::Result<()> {
    let sink = match journal() {
        Some(journal) => Box::new(journal),
        None => stderr()?,
    };
    install(Box::new(Background::spawn(sink)?), default)
}

/// For commands that can wait, and should lose no line.
pub fn start_on_stderr(default: Level) -> anyhow::Result<()> {
    install(stderr()?, default)
}

/// From now on, lines on standard error carry this time in place of the real one.
pub fn set_virtual_time(time: Timestamp) {
    *VIRTUAL_TIME.lock().unwrap_or_else(PoisonError::into_inner) = Some(time);
}

/// Logs one line of the house's story.
pub fn tell(entry: &Entry) {
    let subjects = [
        ("room", &entry.room),
        ("relay", &entry.relay),
        ("sensor", &entry.sensor),
    ];
    let fields: Vec<_> = subjects
        .into_iter()
        .filter_map(|(key, id)| Some((key, id.as_ref().map(Id::as_str)?)))
        .collect();
    // A terminal shows no fields, and the journal only when asked.
    let room = entry.room.as_ref().map(|room| format!("{room}: "));
    let text = room.unwrap_or_default() + &entry.text;
    send(log::logger(), entry.level, TARGET, &text, &fields);
}

/// Says why the program ends, whatever `RUST_LOG` is.
pub fn last_words(text: &str) {
    // The journal reads a priority from the start of each line.
    let priority = if connected_to_journal() { "<3>" } else { "" };
    for line in text.lines() {
        // With standard error closed, there is nobody left to tell.
        let _ = writeln!(io::stderr(), "{priority}{line}");
    }
}

fn send(sink: &dyn Log, level: Level, target: &str, text: &str, fields: &dyn kv::Source) {
    sink.log(
        &Record::builder()
            .level(level)
            .target(target)
            .key_values(fields)
            .args(format_args!("{text}"))
            .build(),
    );
}

fn journal() -> Option<JournalLog> {
    connected_to_journal().then(JournalLog::new)?.ok()
}

fn stderr() -> anyhow::Result<Box<dyn Log>> {
    let colour = io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none();
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(LevelFilter::TRACE)
        .with_writer(io::stderr)
        .with_timer(LogClock)
        .with_ansi(colour)
        .with_target(false)
        .log_internal_errors(false)
        .finish();
    Ok(Box::new(Terminal(subscriber.into())))
}

struct LogClock;

impl FormatTime for LogClock {
    fn format_time(&self, line: &mut Writer<'_>) -> fmt::Result {
        let time = *VIRTUAL_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        write!(line, "{:.6}", time.unwrap_or_else(Timestamp::now))
    }
}

/// The subscriber is not the global one, so that only lines which pass the filter reach it.
struct Terminal(tracing::Dispatch);

impl Log for Terminal {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn log(&self, record: &Record) {
        tracing::dispatcher::with_default(&self.0, || LogTracer::new().log(record));
    }

    fn flush(&self) {}
}

fn install(sink: Box<dyn Log>, default: Level) -> anyhow::Result<()> {
    let targets: Targets = env::var("RUST_LOG")
        .ok()
        .filter(|directives| !directives.is_empty())
        .and_then(|directives| directives.parse().ok())
        .unwrap_or_default();
    // Naming other targets does not silence ours.
    let targets = match (
        targets.default_level(),
        targets.iter().any(|(name, _)| name == TARGET),
    ) {
        (None, false) => targets.with_target(TARGET, default.as_trace()),
        _ => targets,
    };
    let levels = targets.iter().map(|(_, level)| level);
    let most = levels.chain(targets.default_level()).max();
    log::set_max_level(most.unwrap_or(LevelFilter::OFF).as_log());
    Ok(log::set_boxed_logger(Box::new(Filtered { targets, sink }))?)
}

struct Filtered {
    targets: Targets,
    sink: Box<dyn Log>,
}

impl Log for Filtered {
    fn enabled(&self, line: &Metadata) -> bool {
        self.targets
            .would_enable(line.target(), &line.level().as_trace())
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            self.sink.log(record);
        }
    }

    fn flush(&self) {
        self.sink.flush();
    }
}

/// Writes on a thread of its own. When that falls far behind, lines are dropped and counted.
struct Background {
    queue: SyncSender<Box<Line>>,
    counts: Arc<Counts>,
}

#[derive(Default)]
struct Counts {
    waiting: AtomicUsize,
    dropped: AtomicUsize,
}

struct Line {
    level: Level,
    target: String,
    text: String,
    fields: Vec<(String, String)>,
}

impl VisitSource<'_> for Line {
    fn visit_pair(&mut self, key: kv::Key, value: kv::Value) -> Result<(), kv::Error> {
        self.fields.push((key.to_string(), value.to_string()));
        Ok(())
    }
}

impl Background {
    fn spawn(sink: Box<dyn Log>) -> io::Result<Self> {
        let (queue, lines) = mpsc::sync_channel::<Box<Line>>(MOST_WAITING);
        let counts = Arc::new(Counts::default());
        let background = Self {
            queue,
            counts: counts.clone(),
        };
        thread::Builder::new().name("log".into()).spawn(move || {
            for line in lines {
                send(&sink, line.level, &line.target, &line.text, &line.fields);
                let dropped = counts.dropped.swap(0, Ordering::Relaxed);
                if dropped > 0 {
                    let text = format!("the log was too slow, and {dropped} lines are missing");
                    send(&sink, Level::Warn, TARGET, &text, &None::<(&str, &str)>);
                }
                counts.waiting.fetch_sub(1, Ordering::Release);
            }
        })?;
        Ok(background)
    }
}

impl Log for Background {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn log(&self, record: &Record) {
        let mut line = Box::new(Line {
            level: record.level(),
            target: record.target().to_owned(),
            text: record.args().to_string(),
            fields: Vec::new(),
        });
        // Our visitor cannot fail.
        let _ = record.key_values().visit(&mut *line);
        self.counts.waiting.fetch_add(1, Ordering::Relaxed);
        if self.queue.try_send(line).is_err() {
            self.counts.waiting.fetch_sub(1, Ordering::Relaxed);
            self.counts.dropped.fetch_add(1, Ordering::Relaxed);
        }
    }

    fn flush(&self) {
        let start = Instant::now();
        while self.counts.waiting.load(Ordering::Acquire) > 0 && start.elapsed() < FLUSH_PATIENCE {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Takes a line only when the test does.
    struct Slow(SyncSender<(String, Option<String>)>);

    impl Log for Slow {
        fn enabled(&self, _: &Metadata) -> bool {
            true
        }

        fn log(&self, record: &Record) {
            let room = record.key_values().get("room".into());
            let _ = self
                .0
                .send((record.args().to_string(), room.map(|id| id.to_string())));
        }

        fn flush(&self) {}
    }

    #[test]
    fn a_stuck_log_holds_nobody_up_and_later_says_what_it_lost() {
        let (sink, written) = mpsc::sync_channel(0);
        let log = Background::spawn(Box::new(Slow(sink))).unwrap();
        for _ in 0..MOST_WAITING * 2 {
            send(&log, Level::Info, TARGET, "heating", &("room", "hall"));
        }
        let first = written.recv().unwrap();
        assert_eq!(first, ("heating".into(), Some("hall".into())));
        assert!(written.recv().unwrap().0.contains("lines are missing"));
    }
}
