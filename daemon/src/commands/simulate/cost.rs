//! What the house as written costs on its tariff, when its tanks follow the prices and when not.

use std::{fs, iter, path::Path};

use anyhow::{Context, anyhow, ensure};
use hearth_climate::PriceSlot;
use hearth_config::Config;
use jiff::{SignedDuration, Timestamp};

use crate::gateway::read_page;

const DAY: SignedDuration = SignedDuration::from_hours(24);

/// Over the scored days.
#[derive(Clone, Copy, Default)]
pub struct Bill {
    pub kwh: f64,
    pub cost: f64,
}

pub struct Bills {
    pub currency: String,
    pub following: Bill,
    /// `None` in a house with no tank, where prices change nothing.
    pub ignoring: Option<Bill>,
}

/// A saved reply of the tariff's feed. Its whole days repeat without end.
pub struct PriceFile {
    slots: Vec<PriceSlot>,
    length: SignedDuration,
}

impl PriceFile {
    pub fn load(path: &Path, house: &Config) -> anyhow::Result<Self> {
        let read = || {
            let tariff = house.tariff.as_ref();
            let (tariff, feed) = (tariff.and_then(|it| Some((it, it.feed()?))))
                .context("the house has no [tariff] with a `format`")?;
            let text = fs::read_to_string(path)?;
            let page = read_page(feed, &tariff.currency, &text, Timestamp::now());
            Self::of(page.map_err(|cause| anyhow!(cause))?.slots)
        };
        read().with_context(|| format!("cannot use {} (--prices)", path.display()))
    }

    fn of(mut slots: Vec<PriceSlot>) -> anyhow::Result<Self> {
        let (first, last) = slots.first().zip(slots.last()).context("it has no price")?;
        let has_gap = slots.windows(2).any(|it| it[0].end != it[1].start);
        ensure!(!has_gap, "its prices have a gap");
        let days = last.end.duration_since(first.start).as_hours() / 24;
        ensure!(days > 0, "it has less than 24 hours of prices");
        let length = DAY * i32::try_from(days)?;
        let end = first.start + length;
        slots.retain(|it| it.start < end);
        slots.iter_mut().for_each(|it| it.end = it.end.min(end));
        Ok(Self { slots, length })
    }

    /// The slots that overlap the time from `from` to `until`.
    pub fn between(&self, from: Timestamp, until: Timestamp) -> Vec<PriceSlot> {
        let ahead = from.duration_since(self.slots[0].start).as_secs();
        let first = SignedDuration::from_secs(ahead - ahead.rem_euclid(self.length.as_secs()));
        let shifted = |by: SignedDuration| {
            (self.slots.iter()).map(move |it| PriceSlot::new(it.start + by, it.end + by, it.price))
        };
        iter::successors(Some(first), |by| Some(*by + self.length))
            .flat_map(shifted)
            .skip_while(|it| it.end <= from)
            .take_while(|it| it.start < until)
            .collect()
    }
}
