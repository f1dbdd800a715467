//! Advice on `[tariff]` and `fuel_price`.

use super::notify::{UNENCRYPTED, exposes_credentials};
use crate::{Config, PriceFormat, Tariff};

pub(super) fn concerns(config: &Config) -> Vec<String> {
    let Some(tariff) = &config.tariff else {
        let unused =
            "`fuel_price` counts no cost until there is a [tariff], which has the currency";
        return Vec::from_iter((!config.fuel_prices.is_empty()).then(|| unused.into()));
    };
    let is_exposed = (tariff.url()).is_some_and(|(url, token)| exposes_credentials(url, token));
    let concerns = [
        is_exposed.then(|| UNENCRYPTED.into()),
        other_currency(tariff),
        taxed_twice(tariff),
        fuel_in_cents(config, tariff),
    ];
    Vec::from_iter(concerns.iter().flatten().map(|it| format!("tariff: {it}")))
}

/// In these currencies no fuel costs a whole unit for a kWh.
fn fuel_in_cents(config: &Config, tariff: &Tariff) -> Option<String> {
    let currency = tariff.currency.as_str();
    let price = config.fuel_prices.values().find(|it| **it >= 1.0)?;
    (["EUR", "GBP", "USD", "CHF"].contains(&currency))
        .then(|| format!("a `fuel_price` of {price} is in {currency} a kWh, not in cents or pence"))
}

fn other_currency(tariff: &Tariff) -> Option<String> {
    let format = tariff.feed()?.format;
    let currency = match format {
        PriceFormat::Octopus => "GBP",
        PriceFormat::Awattar | PriceFormat::EnergyCharts => "EUR",
        _ => return None,
    };
    (tariff.currency != currency).then(|| {
        let name = format.name();
        format!("`{name}` gives prices in {currency}, and Hearth converts no currency")
    })
}

fn taxed_twice(tariff: &Tariff) -> Option<String> {
    let format = tariff.feed()?.format;
    let is_taxed = matches!(format, PriceFormat::Octopus | PriceFormat::Tibber);
    (is_taxed && tariff.vat > 0.0).then(|| {
        format!(
            "`{}` gives prices with VAT, so `vat` adds it twice",
            format.name()
        )
    })
}
