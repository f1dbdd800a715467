//! A comparison as one SVG: a row for each room and one for the outdoors, with the whole run on
//! the left and its end, close up, on the right.

use std::{
    fmt::{self, Display, Formatter},
    time::Duration,
};

use hearth_config::{Direction, PerDirection};
use jiff::ToSpan;

use super::{
    Comparison, printable,
    trace::{COLUMNS, Column, Spread, Trace},
    weather::DAY,
};

const WIDTH: f64 = 1200.0;
const HEAD: f64 = 120.0;
const ROW: f64 = 220.0;
const PLOT_HEIGHT: f64 = 150.0;
/// The left edge and the width of each plot in a row.
const PLOTS: [(f64, f64); 2] = [(64.0, 640.0), (744.0, 424.0)];
const STYLE: &str = "text { font: 12px system-ui, sans-serif; fill: #57606a }
.title, .name { font-weight: 600; fill: #1f2328 } .title { font-size: 22px } .name { font-size: 15px }
.grid { stroke: #e4e7eb } polygon { fill-opacity: .55; stroke-linejoin: round; stroke-width: 1.2 }
.hysteresis { fill: #d9730d } polygon.hysteresis { stroke: #d9730d }
.adaptive { fill: #0b62c4 } polygon.adaptive { stroke: #0b62c4 }
.outdoors { fill: #4f7d6b; stroke: #4f7d6b }
polygon.target { fill: #1f2328; fill-opacity: .06; stroke: #8c959f; stroke-width: 1 }";

pub struct Chart<'a>(pub &'a Comparison<'a>);

/// A line's class, and its traces for the two plots.
type Series<'a> = (&'a str, [&'a Trace; 2]);

impl Display for Chart<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Comparison { house, period, .. } = self.0;
        let symbol = house.units.symbol();
        let height = HEAD + ROW * (self.0.adaptive.rooms.len() + 1) as f64;
        let ([(left, _), (right, _)], about) = (PLOTS, text(&period.to_string()));
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" role="img">
<title>Hearth: simulated rooms</title><style>{STYLE}</style>
<rect width="100%" height="100%" fill="white"/>
<text x="{left}" y="44" class="title"><tspan class="hysteresis">Hysteresis</tspan> beside <tspan class="adaptive">adaptive</tspan> control</text>
<text x="{left}" y="68">{about}. The rooms are simulated, and no energy saving is claimed.</text>
<text x="{left}" y="100">The whole run: air temperature in {symbol}, with targets in grey</text>
<text x="{right}" y="100">Its end, close up</text>"#
        )?;
        let mut top = HEAD;
        for (id, room) in house.rooms_without_tanks() {
            let scores = self.0.sides().map(|(name, it)| (name, &it.rooms[id]));
            let series = scores.map(|(name, it)| (name, [&it.whole, &it.close_up]));
            self.row(f, top, &room.name, &series)?;
            let (x, y) = (PLOTS[1].0 + PLOTS[1].1, top + 16.0);
            write!(f, r#"<text x="{x}" y="{y}" text-anchor="end">"#)?;
            for (class, score) in scores {
                let (error, starts) = (self.0.degrees(score.error()), score.usage.starts);
                let figures = format!("{class}: error {error:.2} {symbol}, {starts} starts");
                write!(f, r#"<tspan dx="16" class="{class}">{figures}</tspan>"#)?;
            }
            writeln!(f, "</text>")?;
            top += ROW;
        }
        if let Some((_, room)) = self.0.adaptive.rooms.first() {
            let [whole, close_up] = [&room.whole, &room.close_up].map(|it| self.outdoors(it));
            self.row(f, top, "Outdoors", &[("outdoors", [&whole, &close_up])])?;
        }
        writeln!(f, "</svg>")
    }
}

impl Chart<'_> {
    fn outdoors(&self, like: &Trace) -> Trace {
        let (mut trace, mut at) = (Trace::new(like.span.clone()), like.span.start);
        while at < like.span.end {
            let celsius = self.0.period.at(at).outdoors.celsius();
            trace.note(at, celsius, PerDirection::default());
            at += Duration::from_mins(3);
        }
        trace
    }

    fn row(&self, f: &mut Formatter<'_>, top: f64, name: &str, series: &[Series]) -> fmt::Result {
        let (x, y, name) = (PLOTS[0].0, top + 16.0, text(name));
        writeln!(f, r#"<text x="{x}" y="{y}" class="name">{name}</text>"#)?;
        for (side, (left, width)) in PLOTS.into_iter().enumerate() {
            let columns = series.iter().flat_map(|(_, traces)| &traces[side].columns);
            let spreads = columns.flat_map(|it| [it.air, it.targets.heat, it.targets.cool]);
            let Some(spread) = spreads.flatten().reduce(Spread::join) else {
                continue;
            };
            let scale = Scale::around(self.0.number(spread.low), self.0.number(spread.high));
            let plot = Plot {
                comparison: self.0,
                width,
                scale,
            };
            let first = series[0].1[side];
            writeln!(f, r#"<g transform="translate({left} {})">"#, top + 30.0)?;
            plot.levels(f)?;
            plot.dates(f, first)?;
            for direction in Direction::BOTH {
                plot.band(f, "target", first, |column| column.targets[direction])?;
            }
            for (class, traces) in series {
                plot.band(f, class, traces[side], |column| column.air)?;
            }
            writeln!(f, "</g>")?;
        }
        Ok(())
    }
}

/// A vertical axis with round numbers, in the house's degrees.
struct Scale {
    bottom: f64,
    step: f64,
    steps: u32,
}

impl Scale {
    fn around(low: f64, high: f64) -> Self {
        let mut round = [0.5, 1.0, 2.0, 5.0, 10.0, 20.0].into_iter();
        let step = round.find(|step| high - low <= step * 5.0).unwrap_or(50.0);
        let bottom = (low / step).floor() * step;
        let steps = ((high - bottom) / step).ceil().max(1.0) as u32;
        Self {
            bottom,
            step,
            steps,
        }
    }

    fn y(&self, number: f64) -> f64 {
        PLOT_HEIGHT * (1.0 - (number - self.bottom) / (self.step * f64::from(self.steps)))
    }
}

struct Plot<'a> {
    comparison: &'a Comparison<'a>,
    width: f64,
    scale: Scale,
}

impl Plot<'_> {
    fn levels(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for level in 0..=self.scale.steps {
            let number = self.scale.bottom + self.scale.step * f64::from(level);
            let (y, width) = (self.scale.y(number), self.width);
            writeln!(
                f,
                r#"<path class="grid" d="M0 {y:.1}h{width}"/><text x="-6" y="{y:.1}" dy="4" text-anchor="end">{number}</text>"#
            )?;
        }
        Ok(())
    }

    fn dates(&self, f: &mut Formatter<'_>, trace: &Trace) -> fmt::Result {
        let [first, end] =
            [trace.span.start, trace.span.end].map(|it| it.as_secs() / DAY.as_secs());
        let dates = (0..).zip(self.comparison.period.start.series(1.day()));
        let every = (end - first).div_ceil(8) as usize;
        let format = if end - first > 366 {
            "%b %Y"
        } else {
            "%a %-d %b"
        };
        for (day, date) in dates.take(end as usize).skip(first as usize).step_by(every) {
            let x = trace.share(DAY * day) * self.width;
            writeln!(
                f,
                r#"<path class="grid" d="M{x:.1} 0v{PLOT_HEIGHT}"/><text x="{x:.1}" y="{PLOT_HEIGHT}" dy="18">{}</text>"#,
                date.strftime(format)
            )?;
        }
        Ok(())
    }

    /// Out along the highest values and back along the lowest, so that no swing is averaged away.
    fn band(
        &self,
        f: &mut Formatter<'_>,
        class: &str,
        trace: &Trace,
        pick: impl Fn(&Column) -> Option<Spread>,
    ) -> fmt::Result {
        let spreads = (trace.columns.iter().enumerate())
            .filter_map(|(place, column)| Some((place, pick(column)?)));
        let highs = spreads.clone().map(|(place, it)| (place, it.high));
        let lows = spreads.rev().map(|(place, it)| (place, it.low));
        write!(f, r#"<polygon class="{class}" points=""#)?;
        for (place, celsius) in highs.chain(lows) {
            let x = (place as f64 + 0.5) / COLUMNS as f64 * self.width;
            let y = self.scale.y(self.comparison.number(celsius));
            write!(f, "{x:.1},{y:.1} ")?;
        }
        writeln!(f, r#""/>"#)
    }
}

fn text(raw: &str) -> String {
    html_escape::encode_text(&printable(raw)).into_owned()
}
