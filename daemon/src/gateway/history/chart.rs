//! A room's last day or week, as columns for a chart.

use bdi::Time;
use hearth_config::{Temperature, Units};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Number;

use super::{
    History,
    archive::{Place, SLOT_SECONDS, Sample, Slot},
    second_of,
    track::slot_of,
};
use crate::gateway::{
    Context,
    answers::{find, number},
    text::local_time,
};

type Column = Vec<Option<Number>>;

#[derive(Debug, Serialize)]
pub(crate) struct Chart {
    cooling: Column,
    heating: Column,
    outdoors: Column,
    start: String,
    step_seconds: usize,
    target_high: Column,
    target_low: Column,
    temperature: Column,
}

impl History {
    pub fn chart(
        &mut self,
        cx: &Context,
        now: Time,
        room: &str,
        week: bool,
    ) -> Result<Chart, String> {
        let room = Some(find("room", room, &cx.config.rooms)?.0.clone());
        let (stride, points): (Slot, Slot) = if week { (6, 7 * 48) } else { (1, 288) };
        let second = second_of(cx.climate().wall(now));
        let present = slot_of(second);
        let first = (present / stride).saturating_sub(points - 1) * stride;
        let mut samples = |place: &Place| -> Vec<Sample> {
            let Some(track) = self.tracks.get_mut(place) else {
                return Vec::new();
            };
            track.catch_up(second);
            (first..=present).map(|it| track.series.get(it)).collect()
        };
        let (indoors, outdoors) = (samples(&room), samples(&None));

        let (stride, points, house) = (stride as usize, points as usize, &cx.config);
        let column = |samples: &[Sample], point: &dyn Fn(&[Sample]) -> Option<Number>| {
            let mut column: Vec<_> = samples.chunks(stride).map(point).collect();
            column.resize(points, None);
            column
        };
        let temperature = |all: &[Sample]| degrees(mean(all, |it| it.celsius()[0])?, house.units);
        // A mean of targets would be a target that no one set.
        let target = |which: usize| {
            let last = |all: &[Sample]| all.iter().rev().find_map(|it| it.celsius()[which]);
            column(&indoors, &|all| degrees(last(all)?, house.units))
        };
        let share = |which: usize| {
            let share = |all: &[Sample]| mean(all, |it| it.shares()[which]);
            column(&indoors, &|all| {
                number((share(all)? * 100.0).round() / 100.0)
            })
        };
        let start = Timestamp::from_second(i64::from(first) * i64::from(SLOT_SECONDS));
        Ok(Chart {
            start: local_time(house, start.unwrap_or_default()),
            step_seconds: stride * SLOT_SECONDS as usize,
            temperature: column(&indoors, &temperature),
            target_low: target(1),
            target_high: target(2),
            outdoors: column(&outdoors, &temperature),
            heating: share(0),
            cooling: share(1),
        })
    }
}

fn mean(samples: &[Sample], value: impl Fn(&Sample) -> Option<f64>) -> Option<f64> {
    let values = samples.iter().filter_map(value);
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn degrees(celsius: f64, units: Units) -> Option<Number> {
    let degrees = units.number(Temperature::from_celsius(celsius)?);
    number(match units {
        Units::Celsius => degrees,
        // A hundredth of a °C does not tell 70 °F from 69.99 °F.
        Units::Fahrenheit => (degrees * 10.0).round() / 10.0,
    })
}
