//! From a model's state to the duty that it advises.

use hearth_config::Direction;

use super::{
    Drift, DutyPlan, Horizon, RoomModel,
    duty_plan::{in_percent, is_preparing},
    model::{AIR, FORECAST_SHARE, LAG, POWER, SENSOR, SENSOR_LAG, sign},
    observer::Observer,
    pulses::Reaction,
    response::Situation,
};

/// The most of a shortfall, in K, that the envelope puts down to the pause between pulses. A model
/// that overrates the equipment expects one pulse to make up for any shortfall.
const DEEPEST_RIPPLE: f64 = 0.5;

impl RoomModel {
    pub fn plan(&mut self, horizon: &Horizon) -> Option<DutyPlan> {
        let direction = self.active?;
        let (situation, sign) = (self.situation(direction)?, sign(direction));
        let target = sign * horizon.target(direction, self.at)?.celsius();
        let best = sign * horizon.best(direction, self.at)?.celsius();
        let other = horizon.target(direction.opposite(), self.at);
        // With no reading, the model's own error leaves none to spend on prices.
        let flex = (self.flex.as_ref()).filter(|_| self.observer.filter.is_some());
        let offer = flex.and_then(|flex| flex.offer(self.at, direction, other));
        let (lowest, highest) =
            (offer.as_ref()).map_or((target, best), |it| (it.band(target).0, it.band(best).1));

        let pulses = self.pulses[direction].as_mut()?;
        let segments = horizon.segments(direction, self.at);
        let choice = (self.planner).choose(&situation, &segments, offer.as_ref(), pulses.duty);
        let missed = self.observer.misses.correction(situation.estimate[SENSOR]);
        let reading = sign * (situation.state[SENSOR] + missed);
        let cheap = (choice.cheap).map(|duty| if reading > highest { 0.0 } else { duty });
        let planned = cheap.unwrap_or(choice.steady);
        let with_ripple = reading + sign * self.ripple[SENSOR];
        let shortfall = lowest - reading.min(with_ripple + DEEPEST_RIPPLE);
        pulses.duty = (self.envelope).overrule(planned, shortfall, reading - highest);
        pulses.fit(reaction(&situation), self.tolerance);
        self.lowest = lowest;
        self.observer.trust.is_astray =
            (self.envelope).is_astray(pulses.duty, reading - highest, self.tolerance);

        let excess = sign * situation.state[AIR] - target;
        let is_ahead = is_preparing(
            cheap.map_or(pulses.duty, |it| it.min(choice.steady)),
            excess,
        );
        self.drift = cheap.and_then(|_| Drift::of(pulses.duty, choice.steady, excess));
        self.percent = in_percent(pulses.duty, self.percent);
        Some(DutyPlan {
            percent: self.percent,
            way: direction,
            duty: pulses.duty,
            preparing: horizon.next_rise(direction, self.at).filter(|_| is_ahead),
        })
    }

    fn situation(&self, direction: Direction) -> Option<Situation> {
        let Observer {
            filter,
            blind,
            outdoors,
            ..
        } = &self.observer;
        let (filter, guess) = (filter.as_ref().or(blind.as_ref())?, self.observer.guess());
        let outdoors = filter.outdoors(*outdoors, self.sky(self.at, self.hour));
        let share = guess.map_or(1.0, |_| filter.estimate[FORECAST_SHARE]);
        Some(Situation {
            estimate: filter.estimate,
            loads: filter.loads,
            state: std::array::from_fn(|part| filter.estimate[part] - self.ripple[part]),
            weather: self.weather.coming(self.at, self.hour, outdoors, share),
            hour: self.hour,
            direction,
        })
    }
}

fn reaction(situation: &Situation) -> Reaction {
    let constant = |index: usize| situation.estimate[index].exp();
    Reaction {
        power: constant(POWER[situation.direction]),
        emitter_lag: constant(LAG[situation.direction]),
        sensor_lag: constant(SENSOR_LAG),
    }
}
