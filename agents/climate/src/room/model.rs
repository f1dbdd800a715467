//! Keeping an adaptive room's model up to date, and telling the agent what the model can do.

use bdi::Time;
use hearth_config::{Direction, PerDirection, Temperature};
use hearth_learning::{DutyPlan, Flex, RoomModel, Surroundings, Weather};

use super::{
    Perception, RoomAgent,
    beliefs::{Estimated, Unreliable, WarmOutdoors},
    regulator::Regulator,
};
use crate::Sensed;

impl RoomAgent {
    pub fn look_ahead(&mut self, forecast: Vec<Weather>, flex: Option<Flex>) {
        if let Some(mut model) = self.agent.skill_mut::<RoomModel>() {
            model.set_forecast(forecast);
            return model.set_flex(flex);
        }
        if let Some(mut regulator) = self.agent.skill_mut::<Regulator>() {
            regulator.flex = flex;
        }
    }

    /// The room's temperature by its model, while it has no reading and follows that.
    pub fn estimate(&self) -> Option<Temperature> {
        self.agent.belief().map(|Estimated(it)| it)
    }

    /// The model learns from what really ran, whichever desire asked for it.
    pub(super) fn feed_model(&mut self, now: Time, perception: Perception<'_>) -> Option<()> {
        let Perception { hvac, .. } = perception;
        let is_news = std::mem::take(&mut self.has_new_reading);
        let starts = std::mem::replace(&mut self.was_running, hvac.running) != hvac.running;
        let drive = PerDirection::from_fn(|direction| match hvac.running == Some(direction) {
            true => (hvac.stages as f64 / self.base_stages[direction] as f64).max(1.0),
            false => 0.0,
        });
        let is_open = perception.open_window.is_some() || self.windows.open.is_some();
        let surroundings = Surroundings {
            drive,
            // The model has the forecast itself, and learns how far to believe it.
            outdoors: (perception.outdoors.known().map(|it| it.celsius()))
                .filter(|_| !perception.is_outdoors_forecast),
            is_disturbed: perception.has_relay_fault || is_open,
        };
        let mut model = self.agent.skill_mut::<RoomModel>()?;
        model.observe(now, perception.hour, surroundings);
        model.feel(perception.indoors.known(), is_news);
        if let Some(direction) = hvac.running.filter(|_| starts) {
            model.count_start(direction);
        }
        let has_no_reading = perception.indoors == Sensed::Lost || perception.is_overdue;
        let may_run_blind = self.has_learned_fallback
            && has_no_reading
            && self.windows.open.is_none()
            && model.has_learned(Direction::Heat);
        let assumed = may_run_blind.then(|| self.horizon.mean_target(Direction::Heat, now));
        let estimate = assumed.flatten().and_then(|it| model.run_blind(it));
        let (is_usable, is_doubted) = (model.is_usable() || estimate.is_some(), model.is_doubted());
        drop(model);

        // The estimate is rough, and each change of it is published.
        let shown = self.agent.belief::<Estimated>();
        let estimate = estimate.and_then(|it| match shown {
            Some(Estimated(old)) if (it.celsius() - old.celsius()).abs() < 0.5 => {
                Some(Estimated(old))
            }
            _ => Temperature::from_celsius((2.0 * it.celsius()).round() / 2.0).map(Estimated),
        });
        if estimate != shown {
            self.agent
                .update(now, |update| update.believe_only(estimate));
        }
        if self.agent.beliefs().get() != Some(&self.horizon).filter(|_| is_usable) {
            self.agent.update(now, |update| {
                update.believe_only(is_usable.then(|| self.horizon.clone()));
                update.forget_if(move |_: &DutyPlan| !is_usable);
            });
        }
        let outdoors = surroundings.outdoors.filter(|_| self.has_learned_fallback);
        let target = self.horizon.target(Direction::Heat, now);
        let is_warm = outdoors
            .zip(target)
            .is_some_and(|(it, target)| it >= target.celsius());
        self.agent
            .believe(now, WarmOutdoors(is_warm && has_no_reading));
        self.agent.believe(now, Unreliable(is_doubted));
        Some(())
    }
}
