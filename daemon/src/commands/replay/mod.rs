//! The gateway on a virtual clock: one line of JSON in, one line of JSON out.

mod input;

use std::{
    io::{BufRead, BufWriter, Read, Write},
    path::Path,
};

use bdi::Time;
use hearth_config::Id;
use jiff::Timestamp;
use serde::Serialize;

use self::input::{LONGEST_LINE, Step};
use crate::{
    adapters::{
        logging,
        store::{
            last_house::{self, Opening},
            state::Store,
        },
    },
    gateway::{Action, Event, Gateway, Restored},
};

pub const EXAMPLES: &str = r#"Input, where t is seconds since the start and never goes back:
  {"t": 0, "clock": "2027-01-11T06:00:00Z"}     set the wall clock
  {"t": 5, "topic": "a/b", "payload": "19.5"}   an MQTT message; "retain" is optional
  {"t": 5, "sensor": "hall", "value": 19.5}     a wired sensor's reading, in °C
  {"t": 5, "contact": "door", "open": true}     a wired contact
  {"t": 9, "connected": false}                  the broker is lost, or back with true
  {"t": 60}                                     only time passes

A bad line changes nothing, and its answer has an "error"."#;

/// Answers each line of `input`, and its end.
pub fn run(
    opening: Opening,
    state_dir: &Path,
    mut input: impl BufRead,
    output: impl Write,
) -> anyhow::Result<()> {
    let (store, restored) = Store::open(state_dir)?;
    last_house::keep_for_replay(&opening.config, state_dir);
    let mut answers = Answers {
        output: BufWriter::new(output),
        begun: false,
    };
    let mut line = Vec::new();
    let first = loop {
        if !read_line(&mut input, &mut line)? {
            return answers.finish(None);
        }
        match Step::parse(&line, Time::ZERO, &opening.config) {
            Ok(step) => break step,
            Err(error) => answers.finish(Some(error))?,
        }
    };

    let mut replay = Replay::start(opening, store, restored, first, answers)?;
    while read_line(&mut input, &mut line)? {
        match Step::parse(&line, replay.now, replay.gateway.house()) {
            Ok(step) => replay.take(step)?,
            Err(error) => replay.answers.finish(Some(error))?,
        }
    }
    replay.gateway.stop(replay.now);
    replay.act()?;
    replay.answers.finish(None)
}

/// Whether there was a line. Of one that is too long, just enough is kept to tell so.
fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> anyhow::Result<bool> {
    line.clear();
    let length = input
        .take(LONGEST_LINE as u64 + 1)
        .read_until(b'\n', line)?;
    if length > LONGEST_LINE && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(length > 0)
}

struct Replay<W: Write> {
    gateway: Gateway,
    store: Store,
    now: Time,
    /// What the wall clock read at [`Time::ZERO`], going by its last step.
    origin: Timestamp,
    answers: Answers<W>,
}

impl<W: Write> Replay<W> {
    fn start(
        opening: Opening,
        store: Store,
        restored: Restored,
        mut first: Step,
        answers: Answers<W>,
    ) -> anyhow::Result<Self> {
        let clock = match first
            .event
            .take_if(|event| matches!(event, Event::Clock(_)))
        {
            Some(Event::Clock(clock)) => clock.saturating_sub(first.time.since_start())?,
            _ => Timestamp::now(),
        };
        let mut replay = Self {
            gateway: Gateway::start(opening.config, restored, clock),
            store,
            now: Time::ZERO,
            origin: clock,
            answers,
        };
        if let Some(cause) = opening.refusal {
            let text = last_house::problem(&cause);
            replay.gateway.refuse_house_file(Time::ZERO, &text);
        }
        replay.gateway.handle(Time::ZERO, Event::Connected(true));
        replay.settle()?;
        replay.take(first)?;
        Ok(replay)
    }

    fn take(&mut self, Step { time, event }: Step) -> anyhow::Result<()> {
        while let Some(due) = self.gateway.deadline().filter(|due| *due <= time) {
            self.now = self.now.max(due);
            self.gateway.advance(self.now);
            self.settle()?;
        }
        self.now = time;
        if let Some(Event::Clock(clock)) = event {
            self.origin = clock.saturating_sub(time.since_start())?;
        }
        match event {
            Some(event) => self.gateway.handle(time, event),
            None => self.gateway.advance(time),
        }
        self.settle()?;
        self.answers.finish(None)
    }

    /// Acts, and answers saves, until the gateway has no more to say.
    fn settle(&mut self) -> anyhow::Result<()> {
        while let Some(saved) = self.act()? {
            self.gateway.handle(self.now, saved);
        }
        Ok(())
    }

    /// Gives the answer to the last save, if there was one.
    fn act(&mut self) -> anyhow::Result<Option<Event>> {
        let t = Seconds::from(self.now);
        logging::set_virtual_time(self.origin.saturating_add(self.now.since_start())?);
        let mut saved = None;
        while let Some(action) = self.gateway.poll() {
            match action {
                Action::Switch { relay, on } => {
                    self.answers.push(&Output::Switch { t, relay, on })?
                }
                Action::Publish(message) => self.answers.push(&Output::Publish {
                    t,
                    topic: message.topic,
                    payload: message.payload,
                    retain: message.retain,
                })?,
                Action::Save { revision, state } => {
                    let ok = self.store.save(&state.encode());
                    saved = Some(Event::Saved { revision, ok });
                }
                Action::Reply { .. } => {}
                Action::Log(entry) => logging::tell(&entry),
            }
        }
        Ok(saved)
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Output {
    Switch {
        t: Seconds,
        relay: Id,
        on: bool,
    },
    Publish {
        t: Seconds,
        topic: String,
        payload: String,
        retain: bool,
    },
}

/// Written `5`, not `5.0`.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
enum Seconds {
    Whole(u64),
    Fraction(f64),
}

impl From<Time> for Seconds {
    fn from(time: Time) -> Self {
        let elapsed = time.since_start();
        match elapsed.subsec_nanos() {
            0 => Self::Whole(elapsed.as_secs()),
            // One division gives back the very number that the input had.
            _ => Self::Fraction(elapsed.as_nanos() as f64 / 1e9),
        }
    }
}

/// Writes an answer as it grows, so a long step takes no more memory than a short one.
struct Answers<W: Write> {
    output: BufWriter<W>,
    begun: bool,
}

impl<W: Write> Answers<W> {
    const OPENING: &str = r#"{"out":["#;

    fn push(&mut self, output: &Output) -> anyhow::Result<()> {
        let before = if self.begun { "," } else { Self::OPENING };
        self.begun = true;
        Ok(write!(
            self.output,
            "{before}{}",
            serde_json::to_string(output)?
        )?)
    }

    fn finish(&mut self, error: Option<anyhow::Error>) -> anyhow::Result<()> {
        let opening = if self.begun { "" } else { Self::OPENING };
        self.begun = false;
        match error.map(|error| serde_json::Value::from(error.to_string())) {
            Some(error) => writeln!(self.output, r#"{opening}],"error":{error}}}"#)?,
            None => writeln!(self.output, "{opening}]}}")?,
        }
        Ok(self.output.flush()?)
    }
}

#[cfg(test)]
mod tests;
