//! The internal actions that change the agent or wait.

use bdi::IntentionId;

use super::orders::{Order, Verdict};
use super::waiting::{Timer, milliseconds};
use super::{Call, Run};
use crate::beliefs::Adder;
use crate::fault::{Fault, Outcome};
use crate::library::Command;
use crate::mind::{Mind, Pick};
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
                let mut fault = Fault::new("ia_failed", "the plan called .fail");
                fault.given = it.into_iter().filter(Term::is_ground).collect();
                Err(fault)
            }
            Command::Stop => match it.first().map(milliseconds).transpose()? {
                Some(delay) if !delay.is_zero() => {
                    Ok(cx.also_achieve(Timer { delay, event: None })?)
                }
                _ => mind.stop(cx),
            },
            Command::Perceive => mind.perceive(&Percepts::new(), &mut cx),
            Command::Abolish => self.forget_each(&it[0], Pick::AllWhole),
            Command::AssertFirst => mind.believe(self.own_copy(&it[0])?, Adder::Plan, &mut cx),
            Command::AssertLast => mind.believe(self.own_copy(&it[0])?, Adder::PlanAtEnd, &mut cx),
            Command::DropEvents => Ok(()),
            Command::Drop
                if action
                    .as_literal()
                    .is_some_and(|it| it.name.starts_with(".drop_all")) =>
            {
                Ok(cx
                    .drop_intentions(|it| it.goal::<Timer>().is_none())
                    .map(drop)?)
            }
            _ => self.steer(command, it.first()),
        }
    }

    /// Does something to the intentions that have a goal or, given none, to this one.
    fn steer(&mut self, command: Command, goal: Option<&Term>) -> Outcome {
        let (mind, cx) = (self.mind, self.cx);
        let goal = goal.map(|goal| self.query().export(goal, 0)).transpose()?;
        let chosen = goal
            .as_ref()
            .map_or(Ok(vec![cx.intention()]), |goal| mind.pursuers(cx, goal))?;
        let order = match (command, goal) {
            (Command::Suspend, _) => Some(Order::Suspend),
            (Command::Resume, _) => None,
            (Command::SucceedGoal | Command::FailGoal, Some(goal)) => Some(Order::End(Verdict {
                goal,
                succeeds: command == Command::SucceedGoal,
            })),
            _ => {
                return Ok(cx
                    .drop_intentions(|it| chosen.binary_search(&it.id).is_ok())
                    .map(drop)?);
            }
        };
        mind.orders.give(cx, &chosen, order)
    }
}

impl Mind {
    /// The intentions that have a matching goal, oldest first.
    fn pursuers(&self, cx: &bdi::Cx, pattern: &Term) -> Outcome<Vec<IntentionId>> {
        self.ask(Some(cx), |query| {
            let mut found = Vec::new();
            for intention in cx.intentions() {
                query.spend(4 + intention.goals.len())?;
                for goal in Call::goals_of(&intention) {
                    if query.matches(pattern, goal)? {
                        found.push(intention.id);
                        break;
                    }
                }
            }
            Ok(found)
        })
    }

    pub(super) fn stop(&self, cx: &bdi::Cx) -> Outcome {
        (self.host.stop.borrow_mut())();
        Ok(cx.drop_intentions(|_| true).map(drop)?)
    }
}
