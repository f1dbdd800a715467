//! A week of five-minute samples for each room, and their form in a file.

use std::collections::BTreeMap;

use hearth_config::Id;
use serde::{Deserialize, Serialize};

pub(super) const SLOT_SECONDS: u32 = 300;
const PAGE_SLOTS: u32 = 72;
/// A week, and the page that is being filled.
const PAGES: usize = 29;
const NO_TEMPERATURE: i16 = i16::MIN;

/// Five minutes of wall time, counted from 1970.
pub(super) type Slot = u32;
/// A room, or the outdoors.
pub(super) type Place = Option<Id>;

/// The temperature and the targets for heating and cooling, in hundredths of a °C; then the
/// percentages of the time spent heating and cooling.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Sample([i16; 3], [u8; 2]);

impl Sample {
    const GAP: Self = Self([NO_TEMPERATURE; 3], [u8::MAX; 2]);

    pub fn new(celsius: [Option<f64>; 3], shares: [f64; 2]) -> Self {
        let hundredths = |it: f64| (it * 100.0).round() as i16;
        Self(
            celsius.map(|it| it.map_or(NO_TEMPERATURE, hundredths)),
            shares.map(|share| (share * 100.0).round() as u8),
        )
    }

    pub fn celsius(self) -> [Option<f64>; 3] {
        (self.0).map(|it| (it != NO_TEMPERATURE).then(|| f64::from(it) / 100.0))
    }

    pub fn shares(self) -> [Option<f64>; 2] {
        (self.1).map(|it| (it <= 100).then(|| f64::from(it) / 100.0))
    }
}

/// One place's samples, in pages that are allocated as they are needed.
#[derive(Debug, Default)]
pub(super) struct Series(BTreeMap<u32, Box<[Sample; PAGE_SLOTS as usize]>>);

impl Series {
    pub fn get(&self, slot: Slot) -> Sample {
        let page = self.0.get(&(slot / PAGE_SLOTS));
        page.map_or(Sample::GAP, |page| page[(slot % PAGE_SLOTS) as usize])
    }

    /// The page that is evicted is the furthest from `slot`, so a wrong clock costs only as much
    /// history as it lasts.
    pub fn put(&mut self, slot: Slot, sample: Sample) {
        let (number, blank) = (slot / PAGE_SLOTS, || Box::new([Sample::GAP; _]));
        self.0.entry(number).or_insert_with(blank)[(slot % PAGE_SLOTS) as usize] = sample;
        if self.0.len() > PAGES
            && let Some(&furthest) = self.0.keys().max_by_key(|it| it.abs_diff(number))
        {
            self.0.remove(&furthest);
        }
    }
}

/// Samples that follow each other, from a slot on: one line of the file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stretch(pub(super) Place, pub(super) Slot, pub(super) Vec<Sample>);

/// The history of a house.
#[derive(Debug, Default)]
pub struct Archive(pub(super) BTreeMap<Place, Series>);

impl Archive {
    /// A later stretch replaces an earlier stretch's samples for the same time.
    pub fn add(&mut self, Stretch(place, first, samples): Stretch) {
        let series = self.0.entry(place).or_default();
        for (slot, sample) in (first..=Slot::MAX).zip(samples) {
            series.put(slot, sample);
        }
    }

    /// All samples of the places that occur in `latest`.
    pub fn into_stretches(mut self, latest: &[Stretch]) -> Vec<Stretch> {
        let mut stretches = Vec::new();
        for Stretch(place, ..) in latest {
            for (number, page) in self.0.remove(place).unwrap_or_default().0 {
                stretches.push(Stretch(place.clone(), number * PAGE_SLOTS, page.to_vec()));
            }
        }
        stretches
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_year_takes_no_more_memory_than_a_week_and_the_last_week_is_whole() {
        let (mut series, year) = (Series::default(), 365 * 288);
        let sample = Sample::new([Some(20.0), None, None], [1.0, 0.0]);
        (0..year).for_each(|slot| series.put(slot, sample));
        let bytes: usize = series.0.values().map(|page| size_of_val(&**page)).sum();
        assert!(bytes < 17 * 1024, "{bytes}");
        assert!((year - 7 * 288..year).all(|slot| series.get(slot) == sample));
    }
}
