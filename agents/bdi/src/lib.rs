//! A belief-desire-intention agent runtime, in safe Rust and without I/O.
//!
//! Perceptions become [beliefs](Belief). [Desires](Builder::desire) are functions of the beliefs that
//! give [goals](Goal). Plans are `async` closures that achieve goals through their [`Cx`], and act
//! with [skills](Builder::skill). The host owns the clock: [`Agent::run`] does all that can be done
//! now, and says when to come back. A [`Node`] does the same for several agents, and carries their
//! [messages](Message). [`Bounds`] limit what each may hold and do.
//!
//! For simulations, a [`Runner`] steps agents and an [`Environment`], such as a [`grid`], in turn.
//!
//! ```
//! use bdi::{Agent, Time, beliefs, goals};
//! use std::time::Duration;
//!
//! beliefs! { Temperature(f64), Setpoint(f64) }
//! goals! { WarmTo(f64), Rest }
//!
//! struct Heater { on: bool }
//!
//! const HOUR: Duration = Duration::from_secs(3600);
//!
//! let mut room = Agent::builder("hall")
//!     .skill(Heater { on: false })
//!     .belief(Setpoint(21.0))
//!     .on_percept(|celsius: &f64, update| update.believe(Temperature(*celsius)))
//!     .desire("comfort", |beliefs| {
//!         let (Temperature(now), Setpoint(target)) = (beliefs.get()?, beliefs.get()?);
//!         (now < target).then_some(WarmTo(*target))
//!     })
//!     .desire("rest", |_| Some(Rest))
//!     .prefer_first()
//!     .on_goal(async |cx, WarmTo(target)| {
//!         cx.act("heat", |heater: &mut Heater| heater.on = true)?;
//!         cx.wait_until(HOUR, |beliefs| beliefs.get().is_some_and(|Temperature(t)| *t >= target)).await
//!     })
//!     .on_failure(async |cx, WarmTo(_)| cx.achieve(Rest).await)
//!     .on_goal(async |cx, Rest| {
//!         cx.act("off", |heater: &mut Heater| heater.on = false)?;
//!         cx.hold().await
//!     })
//!     .build();
//!
//! room.perceive(Time::ZERO, &18.5);
//! assert_eq!(room.run(Time::ZERO), Some(Time::ZERO + HOUR));
//! assert!(room.skill::<Heater>().is_some_and(|heater| heater.on));
//! assert_eq!(room.intentions()[0].desire, Some("comfort"));
//! assert_eq!(room.intentions()[0].goal(), Some(&WarmTo(21.0)));
//!
//! let later = Time::ZERO + HOUR / 2;
//! room.believe(later, Temperature(21.2));
//! assert_eq!(room.run(later), None);
//! assert_eq!(format!("{:?}", room.intentions()[0].goals), "[Rest]");
//! assert!(room.skill::<Heater>().is_some_and(|heater| !heater.on));
//! ```
#![warn(missing_docs)]

mod agent;
mod belief;
mod beliefs;
mod bounds;
mod builder;
mod cx;
mod declare;
mod desire;
mod event;
mod executor;
mod failure;
pub mod grid;
mod idleness;
mod index;
mod intention;
mod message;
mod mind;
mod node;
mod percept;
mod plan;
pub mod revision;
mod runner;
mod time;
mod trace;
mod turn;
mod value;
mod waiting;

pub use agent::Agent;
pub use belief::{Belief, Held, Source};
pub use beliefs::Beliefs;
pub use bounds::{Bound, Bounds, Losses};
pub use builder::Builder;
pub use cx::Cx;
pub use desire::{Desire, Pursuit};
pub use failure::{Failure, Result};
pub use intention::{Intention, IntentionId};
pub use message::{Message, Performative};
pub use node::Node;
pub use percept::Update;
pub use plan::{Plans, Trigger};
pub use runner::{Environment, Runner};
pub use time::Time;
pub use trace::{TraceEntry, Traced};
pub use value::{Data, Goal, Value};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../TUTORIAL.md")]
struct Tutorial;
