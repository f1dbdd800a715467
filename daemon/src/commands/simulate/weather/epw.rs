//! EnergyPlus weather files: header lines that end with `DATA PERIODS`, then a row an hour.
//!
//! A typical year is stitched from months of different years, so a row's year is ignored.

use std::{fs::File, io::Read, ops::RangeInclusive, path::Path};

use anyhow::{Context, anyhow, bail, ensure};
use jiff::{ToSpan, civil::Date};

use super::{Hour, Period};

const LARGEST_MIB: u64 = 64;
const LONGEST_GAP_HOURS: usize = 24;
/// Every day of a file is dated in this year, which has room for 29 February.
const LEAP_YEAR: i16 = 2028;
const FIELDS: RangeInclusive<usize> = 14..=35;

/// A measured column. Values from `missing` up mean that there is none.
struct Measure {
    name: &'static str,
    place: usize,
    range: RangeInclusive<f64>,
    missing: f64,
}

const DRY_BULB: Measure = Measure {
    name: "dry bulb temperature",
    place: 6,
    range: -70.0..=70.0,
    missing: 99.9,
};
const RADIATION: Measure = Measure {
    name: "global horizontal radiation",
    place: 13,
    range: 0.0..=2000.0,
    missing: 9999.0,
};

struct Row {
    line: usize,
    date: Date,
    /// From 1 to 24: the hour that ends then.
    hour: i8,
    celsius: Option<f64>,
    sunshine: Option<f64>,
}

pub struct Epw {
    name: String,
    /// Never empty.
    dates: Vec<Date>,
    /// 24 for each date.
    hours: Vec<Hour>,
    notes: Vec<String>,
}

/// A line's number, and what is wrong there.
type Mistake = (usize, anyhow::Error);

impl Epw {
    pub fn load(path: &Path) -> anyhow::Result<Self> {
        let (shown, mut bytes) = (path.display(), Vec::new());
        File::open(path)
            .and_then(|file| file.take((LARGEST_MIB << 20) + 1).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {shown}"))?;
        ensure!(
            bytes.len() as u64 <= LARGEST_MIB << 20,
            "{shown}: it is larger than {LARGEST_MIB} MiB"
        );
        let (text, ..) = encoding_rs::WINDOWS_1252.decode(&bytes);
        let name = path.file_name().unwrap_or_default().display().to_string();
        (rows(&text).and_then(|rows| Self::from_rows(name, &rows)))
            .map_err(|(line, cause)| anyhow!("{shown}:{line}: {cause}"))
    }

    fn from_rows(name: String, rows: &[Row]) -> Result<Self, Mistake> {
        let mut hours: Vec<Hour> = Vec::new();
        for (row, celsius) in rows.iter().zip(temperatures(rows)?) {
            let day_before = hours.len().checked_sub(24).map(|it| hours[it].sunshine);
            let sunshine = row.sunshine.or(day_before).unwrap_or(0.0);
            hours.push(Hour { celsius, sunshine });
        }
        let gaps = [
            (
                "temperature",
                rows.iter().filter(|it| it.celsius.is_none()).count(),
            ),
            (
                "sunshine",
                rows.iter().filter(|it| it.sunshine.is_none()).count(),
            ),
        ];
        let notes = (gaps.iter().filter(|(_, count)| *count > 0))
            .map(|(what, count)| {
                format!("{name} lacks the {what} for {count} h, which was filled in")
            })
            .collect();
        Ok(Self {
            name,
            dates: rows.iter().step_by(24).map(|row| row.date).collect(),
            hours,
            notes,
        })
    }

    /// `wanted` if the file has the whole year, and otherwise its first day.
    pub fn start_near(&self, wanted: Date) -> Date {
        let first = self.dates[0];
        match self.dates.len() >= 365 {
            true => wanted,
            false => first.with().year(wanted.year()).build().unwrap_or(first),
        }
    }

    /// How many days from `start` the file has, from 1 to `most`.
    pub fn days_from(&self, start: Date, most: u16) -> u16 {
        let dates = start.series(1.day()).take(most.into());
        let known = dates.take_while(|date| self.find(*date, 0).is_some());
        known.count().max(1) as u16
    }

    pub fn period(&self, start: Date, days: u16) -> anyhow::Result<Period> {
        let (mut hours, mut place) = (Vec::new(), 0);
        for date in start.series(1.day()).take(days.into()) {
            place = self.find(date, place).with_context(|| {
                format!(
                    "{} has no weather for {}: it runs from {} to {}; change --start or --days",
                    self.name,
                    day(date),
                    day(self.dates[0]),
                    day(self.dates[self.dates.len() - 1])
                )
            })?;
            hours.extend(&self.hours[place * 24..][..24]);
        }
        Ok(Period {
            start,
            days,
            notes: self.notes.clone(),
            source: format!("the weather of {}", self.name),
            hours,
        })
    }

    /// Searches on from the place `from`, and round. A leap day that the file lacks is the day before.
    fn find(&self, date: Date, from: usize) -> Option<usize> {
        let search = |wanted: (i8, i8)| {
            let mut places = (from..self.dates.len()).chain(0..from);
            places.find(|&place| month_and_day(self.dates[place]) == wanted)
        };
        match month_and_day(date) {
            (2, 29) => search((2, 29)).or_else(|| search((2, 28))),
            other => search(other),
        }
    }
}

/// A row for each hour of whole, consecutive days. Of several in an hour, the last counts.
fn rows(text: &str) -> Result<Vec<Row>, Mistake> {
    let mut lines = ((1..).zip(text.lines().flat_map(|line| line.split('\r'))))
        .map(|(number, line)| (number, fields(line)))
        .filter(|(_, fields)| !fields.is_empty());
    let (header, periods) = lines
        .find(|(_, fields)| fields[0].eq_ignore_ascii_case("DATA PERIODS"))
        .ok_or_else(|| {
            let cause = "this is not an EPW file: no line begins with `DATA PERIODS` and a comma";
            (1, anyhow!(cause))
        })?;
    let is_hourly = periods.get(2).and_then(|it| it.parse().ok()).unwrap_or(1.0) <= 1.0;
    let mut rows: Vec<Row> = Vec::new();
    for (line, fields) in lines {
        let row = Row::parse(line, &fields).map_err(|cause| (line, cause))?;
        match rows.last_mut() {
            Some(last) if !is_hourly && (last.date, last.hour) == (row.date, row.hour) => {
                *last = row
            }
            Some(last) if !row.follows(last) => {
                return Err((
                    line,
                    anyhow!("{} cannot follow {}", row.when(), last.when()),
                ));
            }
            None if row.hour != 1 => {
                return Err((
                    line,
                    anyhow!("the first row must be hour 1, not {}", row.hour),
                ));
            }
            _ => rows.push(row),
        }
    }
    match rows.last() {
        None => Err((header, anyhow!("no rows of weather follow the header"))),
        Some(last) if last.hour != 24 => Err((
            last.line,
            anyhow!("the file is cut short at {}", last.when()),
        )),
        Some(_) => Ok(rows),
    }
}

/// Without the empty ones at the end, which spreadsheets add.
fn fields(line: &str) -> Vec<&str> {
    let is_padding = |c: char| c.is_whitespace() || c == '"';
    let line = line.trim_end_matches(|c| c == ',' || is_padding(c));
    let fields = line.split_terminator(',').take(FIELDS.end() + 1);
    fields.map(|field| field.trim_matches(is_padding)).collect()
}

/// Each row's temperature, with a straight line across each gap.
fn temperatures(rows: &[Row]) -> Result<Vec<f64>, Mistake> {
    let mut known: Vec<f64> = Vec::new();
    for run in rows.chunk_by(|a, b| a.celsius.is_none() && b.celsius.is_none()) {
        if let Some(celsius) = run[0].celsius {
            known.push(celsius);
            continue;
        }
        let before = known.last().copied();
        let after = rows
            .get(known.len() + run.len())
            .and_then(|row| row.celsius);
        let ends = before.or(after).zip(after.or(before));
        let Some((from, to)) = ends.filter(|_| run.len() <= LONGEST_GAP_HOURS) else {
            let cause = anyhow!(
                "the temperature is missing for {} hours from here; gaps of up to \
                 {LONGEST_GAP_HOURS} between known values are filled in",
                run.len()
            );
            return Err((run[0].line, cause));
        };
        let slope = (to - from) / (run.len() + 1) as f64;
        known.extend((1..=run.len()).map(|hour| from + slope * hour as f64));
    }
    Ok(known)
}

impl Row {
    fn parse(line: usize, fields: &[&str]) -> anyhow::Result<Self> {
        ensure!(
            FIELDS.contains(&fields.len()),
            "a row must have {} to {} fields between commas, and decimal points in its numbers",
            FIELDS.start(),
            FIELDS.end()
        );
        let whole = |place: usize, name: &str| {
            let field = fields[place];
            (field.parse::<i8>()).map_err(|_| anyhow!("{:?} is no {name}", excerpt(field)))
        };
        let (month, day, hour) = (whole(1, "month")?, whole(2, "day")?, whole(3, "hour")?);
        ensure!((1..=24).contains(&hour), "hour {hour} is not from 1 to 24");
        Ok(Self {
            line,
            date: Date::new(LEAP_YEAR, month, day)
                .map_err(|_| anyhow!("there is no day {day} of month {month}"))?,
            hour,
            celsius: DRY_BULB.read(fields)?,
            sunshine: RADIATION.read(fields)?,
        })
    }

    fn follows(&self, last: &Self) -> bool {
        if last.hour < 24 {
            return (self.date, self.hour) == (last.date, last.hour + 1);
        }
        let today = month_and_day(self.date);
        let skips_leap_day = month_and_day(last.date) == (2, 28) && today == (3, 1);
        let is_next = last
            .date
            .tomorrow()
            .is_ok_and(|it| month_and_day(it) == today);
        self.hour == 1 && (is_next || skips_leap_day)
    }

    fn when(&self) -> String {
        format!("hour {} of {}", self.hour, day(self.date))
    }
}

impl Measure {
    fn read(&self, fields: &[&str]) -> anyhow::Result<Option<f64>> {
        let (Self { name, range, .. }, field) = (self, fields[self.place]);
        match field.parse::<f64>() {
            _ if field.is_empty() => Ok(None),
            Ok(value) if value >= self.missing => Ok(None),
            Ok(value) if range.contains(&value) => Ok(Some(value)),
            _ => bail!(
                "the {name} (field {}) is {:?}, not a number from {} to {}",
                self.place + 1,
                excerpt(field),
                range.start(),
                range.end()
            ),
        }
    }
}

fn excerpt(field: &str) -> String {
    format!("{field:.24}")
}

fn month_and_day(date: Date) -> (i8, i8) {
    (date.month(), date.day())
}

fn day(date: Date) -> String {
    date.strftime("%-d %B").to_string()
}
