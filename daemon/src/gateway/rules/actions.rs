//! What a rule can do to the house.

use std::{cell::RefCell, fmt, rc::Rc};

use agentspeak::{Builder, Term};
use bdi::Time;
use hearth_climate::{Climate, Refusal};
use hearth_config::Id;
use jiff::Zoned;

use super::{
    commands::{AgentCommands, Outcome, Sender},
    order::{self, Order},
    outbox::{NO_MQTT, Outbox},
    topic_access,
};
use crate::gateway::{
    Context, Publication,
    devices::Registry,
    text::{one_line, trim},
};

pub(super) const PUBLISH: &str = "publish";
pub(super) const NOTIFY: &str = "notify";
pub(super) const UNBOUND: &str = "a variable in it has no value";

pub(super) fn signatures() -> Vec<(&'static str, usize)> {
    let others = [(PUBLISH, 2), (NOTIFY, 1)];
    order::ACTIONS.into_iter().chain(others).collect()
}

/// What a rule has done in its turn, for the gateway to follow up.
#[derive(Debug)]
pub(super) enum Effect {
    Command(Sender, Outcome),
    Publish(Publication),
    /// A message waits in the rule's outbox.
    Defer,
    Notify(String),
    Print(String),
    /// A failure that no plan handled.
    Fail(String),
}

/// What the rules' actions work on. It shares the climate with the gateway, since a plan must learn
/// at once whether its command was refused.
pub(super) struct Host {
    climate: Rc<RefCell<Climate>>,
    pub registry: Rc<Registry>,
    pub now: Time,
    pub commands: AgentCommands,
    pub effects: Vec<Effect>,
}

/// Without the climate and the registry, which the gateway's context shows.
impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Host({:?}, {:?})", self.commands, self.effects)
    }
}

impl Host {
    pub fn new(cx: &Context) -> Self {
        Self {
            climate: cx.share_climate(),
            registry: cx.registry.clone(),
            now: cx.now,
            commands: AgentCommands::default(),
            effects: Vec::new(),
        }
    }

    fn command(&mut self, rule: &Id, action: &str, arguments: &[Term]) -> Result<(), Refusal> {
        let sender = Sender {
            name: rule.to_string(),
            rule: Some(rule.clone()),
        };
        let climate = &mut self.climate.borrow_mut();
        let result = (Order::of(action, arguments)?.iter())
            .try_for_each(|it| (self.commands).submit(climate, self.now, sender.clone(), it));
        let outcomes = self.commands.outcomes.drain(..);
        (self.effects).extend(outcomes.map(|(sender, it)| Effect::Command(sender, it)));
        result
    }

    fn notify(&mut self, words: &Term) -> Result<(), &'static str> {
        let line = one_line(trim(&text(words)));
        match words.is_ground() {
            false => return Err(UNBOUND),
            true if line.is_empty() => return Err("it is empty"),
            true => self.effects.push(Effect::Notify(line)),
        }
        Ok(())
    }

    fn publish(&mut self, outbox: &mut Outbox, topic: &Term, payload: &Term) -> Result<(), String> {
        let climate = self.climate.borrow();
        if !climate.config().uses_mqtt {
            return Err(NO_MQTT.into());
        }
        if !(topic.is_ground() && payload.is_ground()) {
            return Err(UNBOUND.into());
        }
        let (topic, payload) = (text(topic), text(payload));
        if let Some(denial) = topic_access::denial(climate.config(), &self.registry, &topic) {
            return Err(format!("no rule may publish on this topic: {denial}"));
        }
        let message = Publication::transient(topic, payload);
        let sent = outbox.send(self.now, message, Some(PUBLISH))?;
        self.effects
            .push(sent.map_or(Effect::Defer, Effect::Publish));
        Ok(())
    }
}

/// Gives an agent its actions, its clock and somewhere to print and to report failures.
pub(super) fn attach(
    mut agent: Builder,
    id: &Id,
    host: &Rc<RefCell<Host>>,
    outbox: &Rc<RefCell<Outbox>>,
) -> Builder {
    for (name, arity) in order::ACTIONS {
        let (host, id) = (host.clone(), id.clone());
        agent = agent.action(name, arity, move |it| {
            host.borrow_mut().command(&id, name, it)
        });
    }
    let notifier = host.clone();
    agent = agent.action(NOTIFY, 1, move |it| notifier.borrow_mut().notify(&it[0]));
    let (sender, printer, reporter) = (host.clone(), host.clone(), host.clone());
    let (outbox, clock) = (outbox.clone(), host.borrow().climate.clone());
    agent
        .action(PUBLISH, 2, move |it| {
            (sender.borrow_mut()).publish(&mut outbox.borrow_mut(), &it[0], &it[1])
        })
        .on_print(move |text| {
            printer
                .borrow_mut()
                .effects
                .push(Effect::Print(one_line(text)))
        })
        .on_failure(move |text| {
            reporter
                .borrow_mut()
                .effects
                .push(Effect::Fail(one_line(text)))
        })
        .clock(move |now| zoned(&clock.borrow(), now))
}

/// The local time, by the climate's clock.
pub(super) fn zoned(climate: &Climate, at: Time) -> Zoned {
    climate.wall(at).to_zoned(climate.house().timezone.clone())
}

/// A string or a name without its quotes; anything else as it is written.
pub(super) fn text(term: &Term) -> String {
    term.as_str().map_or_else(|| term.to_string(), Into::into)
}
