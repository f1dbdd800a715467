//! The internal actions that change the agent or wait.

use super::Run;
use crate::beliefs::Adder;
use crate::fault::{Fault, Outcome};
use crate::library::Command;
use crate::mind::Pick;
use crate::{Percepts, StepKind, Term};

impl Run<'_> {
    pub(super) async fn command(&mut self, command: Command, action: &Term) -> Outcome {
        let it = self.query().resolve_each(action.arguments(), 0)?;
        let (mind, mut cx) = (self.mind, self.cx);
        let kind = match command {
            Command::Send | Command::Broadcast => StepKind::Message,
            _ => StepKind::Action,
        };
        let name = action.as_literal().map_or("", |literal| &literal.name);
        self.log_command(kind, name, &it);
        match command {
            Command::Wait => self.wait(&it).await,
            Command::Send => self.send(&it).await,
            Command::Broadcast => Ok(cx.broadcast(self.speech(&it[0], &it[1])?.into_message())?),
            Command::At => self.at(&it[0], &it[1]),
            Command::Fail => {
                let id = if it.is_empty() {
                    "ia_failed"
                } else {
                    "internal_action"
                };
                let mut fault = Fault::new(id, "the plan called .fail");
                fault.given = it.into_iter().filter(Term::is_ground).collect();
                Err(fault)
            }
            Command::Stop => self.stop_all(&it),
            Command::Perceive => mind.perceive(&Percepts::new(), &mut cx),
            Command::Abolish => self.forget_each(&it[0], Pick::AllWhole),
            Command::AssertFirst => mind.believe(self.own_copy(&it[0])?, Adder::Plan, &mut cx),
            Command::AssertLast => mind.believe(self.own_copy(&it[0])?, Adder::PlanAtEnd, &mut cx),
            Command::DropAllDesires | Command::DropAllIntentions | Command::DropAllEvents => {
                self.drop_all(command)
            }
            _ => self.steer(command, it.first()),
        }
    }
}
