//! The prices as MQTT and the page get them.

use hearth_climate::PriceSlot;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Number;

use super::Prices;
use crate::gateway::{Context, answers::number, text::local_time};

/// The payload of the `tariff` topic.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(super) struct TariffState {
    price: Option<Number>,
    known_until: Option<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct PriceReport {
    time: String,
    /// `None` without a tariff.
    currency: Option<String>,
    #[serde(flatten)]
    state: TariffState,
    slots: Vec<SlotReport>,
}

#[derive(Debug, Serialize)]
struct SlotReport {
    start: String,
    end: String,
    price: Option<Number>,
}

impl Prices {
    pub(super) fn state(&self, cx: &Context, wall: Timestamp) -> TariffState {
        TariffState {
            price: self
                .known
                .slots
                .at(wall)
                .and_then(|it| number(gross(cx, it))),
            known_until: (self.known.slots.known_until(wall)).map(|at| local_time(&cx.config, at)),
        }
    }

    pub(super) fn report(&self, cx: &Context, wall: Timestamp) -> PriceReport {
        let slot = |it: &PriceSlot| SlotReport {
            start: local_time(&cx.config, it.start),
            end: local_time(&cx.config, it.end),
            price: number(gross(cx, it)),
        };
        PriceReport {
            time: local_time(&cx.config, wall),
            currency: cx.config.tariff.as_ref().map(|it| it.currency.clone()),
            state: self.state(cx, wall),
            slots: self.known.slots.ahead(wall).iter().map(slot).collect(),
        }
    }
}

/// With surcharge and VAT. Eight decimals hide the arithmetic's noise.
pub(super) fn gross(cx: &Context, slot: &PriceSlot) -> f64 {
    let price = (cx.config.tariff.as_ref()).map_or(slot.price, |it| it.gross(slot.price));
    (price * 1e8).round() / 1e8
}
