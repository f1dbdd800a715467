//! A ranger sends a scout out. The scout tells what it found and leaves a marker, which a walker
//! comes across.
//!
//! Shows achieve, tell, broadcast, the source of a belief, and stigmergy.

use std::fmt::Display;
use std::sync::mpsc::{self, Sender};

use bdi::{Agent, Builder, Cx, Environment, Message, Runner, beliefs, goals};

beliefs! { Water(&'static str), SearchOver, Marker(&'static str) }
goals! { Organise, FindWater }

/// The scout's skill: what it has drawn since the trail last looked.
struct Chalk(Option<Marker>);

struct Trail(Option<Marker>);

impl Environment for Trail {
    type Percept = Marker;

    fn percept(&self, _agent: &Agent) -> Option<Marker> {
        self.0.clone()
    }

    fn react(&mut self, agent: &mut Agent) {
        if let Some(marker) = agent.skill_mut::<Chalk>().and_then(|mut it| it.0.take()) {
            self.0 = Some(marker);
        }
    }
}

/// Everyone's skill.
type Voice = Sender<String>;

fn say(cx: &Cx, words: impl Display) -> bdi::Result {
    let line = format!("{}: {words}\n", cx.name());
    cx.act("say", |voice: &mut Voice| voice.send(line))?
        .map_err(bdi::Failure::because)
}

fn informant(cx: &Cx) -> String {
    format!("the {}", cx.source().sender().unwrap_or("trail"))
}

fn ranger() -> Builder {
    Agent::builder("ranger")
        .goal(Organise)
        .on_goal(async |cx, Organise| {
            say(cx, "scout, find water")?;
            cx.send("scout", Message::achieve(FindWater))
        })
        .on_belief(async |cx, Water(place)| {
            say(cx, format!("water at the {place}, says {}", informant(cx)))?;
            cx.broadcast(Message::tell(SearchOver))
        })
}

fn scout() -> Builder {
    Agent::builder("scout")
        .skill(Chalk(None))
        .on_goal(async |cx, FindWater| {
            say(cx, format!("searching for {}", informant(cx)))?;
            cx.act("mark", |chalk: &mut Chalk| chalk.0 = Some(Marker("mill")))?;
            cx.reply(Message::tell(Water("mill")))
        })
        .on_belief(async |cx, SearchOver| say(cx, "coming home"))
}

fn walker() -> Builder {
    Agent::builder("walker")
        .on_percept(|marker: &Marker, update| update.believe(marker.clone()))
        .on_belief(async |cx, Marker(place)| {
            say(
                cx,
                format!("a marker on {} points to the {place}", informant(cx)),
            )
        })
}

fn output() -> String {
    let (voice, heard) = mpsc::channel::<String>();
    let agents = [ranger(), scout(), walker()].map(|agent| agent.skill(voice.clone()).build());
    Runner::new(Trail(None), agents).run_ticks(3);
    heard.try_iter().collect()
}

fn main() {
    print!("{}", output());
}

#[test]
fn the_news_travels_by_message_and_by_marker() {
    assert_eq!(output(), include_str!("output/messages.txt"));
}
