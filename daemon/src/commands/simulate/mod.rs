//! `hearth simulate`: the owner's house file, run twice through the gateway against simulated
//! rooms, once with hysteresis and once with adaptive control; and as written, for its cost on a
//! tariff.

mod chart;
mod cost;
mod devices;
mod progress;
mod report;
mod score;
mod trace;
mod trial;
mod weather;

use std::{
    fs::{self, File},
    io::{self, Write},
    panic::resume_unwind,
    path::{Path, PathBuf},
    thread,
};

use anyhow::{Context, ensure};
use clap::Args;
use hearth_config::{Config, Control, House, Room, Temperature, Units};
use jiff::civil::{Date, date};

use self::{
    cost::{Bills, PriceFile},
    progress::Progress,
    trial::{Results, Trial, Variant},
    weather::{Climate, Epw, Period},
};
use crate::{adapters::house_file, gateway::text::printable};

const HTML_HEAD: &str = "<!doctype html><meta charset=utf-8><title>Hearth: simulated rooms</title>";
const USUAL_DAYS: u16 = 14;
/// Mondays, and fixed so that a command always gives the same figures.
const WINTER: Date = date(2027, 1, 11);
const SUMMER: Date = date(2027, 7, 12);

#[derive(Debug, Args)]
pub struct Options {
    /// How many days to simulate [default: 14]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=3660))]
    days: Option<u16>,
    /// The first day, such as 2027-07-01 [default: mid-January, or mid-July if no room can heat]
    #[arg(long, value_name = "DATE")]
    start: Option<Date>,
    /// An EnergyPlus weather file, in place of the built-in weather
    #[arg(long, value_name = "FILE.epw", conflicts_with_all = ["climate", "seed"])]
    weather: Option<PathBuf>,
    /// The kind of built-in weather
    #[arg(long, value_enum, default_value = "temperate")]
    climate: Climate,
    /// Another number gives other built-in weather
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// A saved reply of the tariff's feed, whose days repeat, for the cost
    #[arg(long, value_name = "FILE")]
    prices: Option<PathBuf>,
    /// Where to draw the chart: a .svg or .html file
    #[arg(long, value_name = "FILE", default_value = "hearth-simulation.svg")]
    chart: PathBuf,
}

/// The same house in the same weather, under each kind of control.
struct Comparison<'a> {
    house: &'a Config,
    period: &'a Period,
    hysteresis: Results,
    adaptive: Results,
    bills: Option<Bills>,
}

pub fn run(file: &Path, options: &Options) -> anyhow::Result<()> {
    let house = &house_file::config(file).map_err(anyhow::Error::msg)?;
    ensure!(!house.rooms.is_empty(), "the house has no room to simulate");
    let period = options.period(house)?;
    let prices = (options.prices.as_ref()).map(|path| PriceFile::load(path, house));
    let prices = prices.transpose()?;
    let chart = &options.chart;
    let cannot_draw = || format!("cannot write {} (--chart)", chart.display());
    let kind = chart.extension().unwrap_or_default().to_ascii_lowercase();
    ensure!(
        kind == "svg" || kind == "html",
        "{}: its name must end in .svg or .html",
        cannot_draw()
    );
    // Fail now, and not after a long run, if the chart cannot be written.
    (File::options().create(true).append(true).open(chart)).with_context(cannot_draw)?;

    let comparison = Comparison::make(house, &period, prices.as_ref())?;
    let head = if kind == "html" { HTML_HEAD } else { "" };
    fs::write(chart, format!("{head}{}", chart::Chart(&comparison))).with_context(cannot_draw)?;
    let (report, chart) = (report::Report(&comparison), chart.display());
    Ok(writeln!(io::stdout(), "{report}\nThe chart is in {chart}")?)
}

impl Options {
    fn period(&self, house: &House) -> anyhow::Result<Period> {
        let heats = |room: &Room| !room.equipment.stages.heat.is_empty();
        let usual_start = match house.rooms.values().any(heats) {
            true => WINTER,
            false => SUMMER,
        };
        ensure!(
            (self.start).is_none_or(|start| (1900..=2200).contains(&start.year())),
            "--start must be in the years 1900 to 2200"
        );
        let Some(path) = &self.weather else {
            let start = self.start.unwrap_or(usual_start);
            let days = self.days.unwrap_or(USUAL_DAYS);
            return Ok(self.climate.period(start, days, self.seed));
        };
        let epw = Epw::load(path)?;
        let start = self.start.unwrap_or(epw.start_near(usual_start));
        let days = self.days.unwrap_or(epw.days_from(start, USUAL_DAYS));
        epw.period(start, days)
    }
}

impl<'a> Comparison<'a> {
    fn make(
        house: &'a Config,
        period: &'a Period,
        prices: Option<&PriceFile>,
    ) -> anyhow::Result<Self> {
        let trial = |variant| Trial::start(house, variant, period, prices);
        let with_progress = |variant| {
            let mut progress = Progress::start(period.days);
            trial(variant)?.run(|day| progress.show(day))
        };
        // The first of a pair is the slower, so it shows the progress.
        let pair = |first, second| {
            thread::scope(|scope| {
                let second = scope.spawn(move || trial(second)?.run(|_| {}));
                let first = with_progress(first)?;
                let second = second.join().unwrap_or_else(|panic| resume_unwind(panic))?;
                anyhow::Ok((first, second))
            })
        };
        let [adaptive, hysteresis] = [Control::Adaptive, Control::Hysteresis].map(Variant::Control);
        let (adaptive, hysteresis) = pair(adaptive, hysteresis)?;
        let priced = (house.tariff.as_ref()).filter(|it| it.feed().is_none() || prices.is_some());
        let bills = priced.map(|tariff| {
            let (following, ignoring) = if house.tanks.is_empty() {
                (with_progress(Variant::AsWritten)?, None)
            } else {
                let (following, ignoring) = pair(Variant::AsWritten, Variant::IgnoringPrices)?;
                (following, Some(ignoring.bill))
            };
            anyhow::Ok(Bills {
                currency: tariff.currency.clone(),
                following: following.bill,
                ignoring,
            })
        });
        Ok(Self {
            house,
            period,
            hysteresis,
            adaptive,
            bills: bills.transpose()?,
        })
    }

    fn sides(&self) -> [(&'static str, &Results); 2] {
        [
            ("hysteresis", &self.hysteresis),
            ("adaptive", &self.adaptive),
        ]
    }

    /// A difference in kelvin, on the house's scale.
    fn degrees(&self, kelvin: f64) -> f64 {
        match self.house.units {
            Units::Celsius => kelvin,
            Units::Fahrenheit => kelvin * 1.8,
        }
    }

    /// A temperature in °C, on the house's scale.
    fn number(&self, celsius: f64) -> f64 {
        let freezing = Temperature::whole_celsius(0);
        self.house.units.number(freezing) + self.degrees(celsius)
    }
}
