//! Advice on `[forecast]`: what is contacted, and on which terms.

use super::notify::{UNENCRYPTED, exposes_credentials, is_remote_and_plain};
use crate::{Config, Forecast, ForecastFormat, Url};

pub(super) fn concerns(config: &Config) -> Vec<String> {
    let Some((forecast, (url, token))) =
        (config.forecast.as_ref()).and_then(|it| Some((it, it.url()?)))
    else {
        return Vec::new();
    };
    let host = url.reveal().host().unwrap_or_default();
    let is_service = host.eq_ignore_ascii_case(forecast.format.host());
    let is_met = is_service && forecast.format == ForecastFormat::MetNorway;
    let has_key = parameters(url).any(|(name, _)| name == "apikey");
    let is_exposed = exposes_credentials(url, token) || (has_key && is_remote_and_plain(url));
    let is_too_exact = parameters(url).any(|(name, value)| {
        ["lat", "lon"].contains(&name) && value.split_once('.').is_some_and(|it| it.1.len() > 4)
    });
    let mut formats = ForecastFormat::ALL.into_iter();
    let other = formats.find(|(_, it)| !is_service && host.eq_ignore_ascii_case(it.host()));
    let has_temperatures =
        parameters(url).any(|(name, value)| name == "hourly" && value.contains("temperature_2m"));
    let concerns = [
        Some(terms(forecast, is_service)),
        other.map(|(name, it)| {
            let host = it.host();
            format!("the replies of {host} cannot be read; write `format = {name:?}`")
        }),
        (is_service && !is_met && !has_temperatures).then(|| {
            "`url` asks for no hourly temperatures; add \
             &hourly=temperature_2m,shortwave_radiation to it"
                .into()
        }),
        (is_met && forecast.contact.is_none()).then(|| {
            "MET Norway may block a program whose owner it cannot reach; add `contact`, with \
             your e-mail address"
                .into()
        }),
        (is_met && is_too_exact)
            .then(|| "MET Norway refuses a `lat` or `lon` with over four decimals".into()),
        is_exposed.then(|| UNENCRYPTED.into()),
    ];
    Vec::from_iter((concerns.iter().flatten()).map(|it| format!("forecast: {it}")))
}

/// Any other host's name may be a secret.
fn terms(forecast: &Forecast, is_service: bool) -> String {
    let format = forecast.format;
    let (server, sent) = match is_service {
        true => (format.host(), ", and tells it where the house is"),
        false => ("the server in `url`", ""),
    };
    let terms = match format {
        ForecastFormat::OpenMeteo => {
            "without a key, Open-Meteo is for non-commercial use only (https://open-meteo.com/en/terms)"
        }
        ForecastFormat::MetNorway => {
            "MET Norway's terms are at https://api.met.no/doc/TermsOfService"
        }
    };
    format!(
        "Hearth asks {server} about once an hour{sent}; {terms}; whatever shows the data must say \"{}\"",
        format.credit()
    )
}

fn parameters(url: &Url) -> impl Iterator<Item = (&str, &str)> {
    let query = url.reveal().query().unwrap_or_default();
    query.split('&').filter_map(|it| it.split_once('='))
}
