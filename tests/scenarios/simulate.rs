//! `hearth simulate`: a house file against simulated rooms.

use std::{fs, path::Path};

use crate::common::{hearth, house_file};

const ROOM: &str = "sensors.a = { type = 'tmp102', interval = '1m' }
    relays.a = { type = 'gpio', pin = 17 }
    rooms.a = { sensor = 'a', heat = 'a', target = 20 }";

#[derive(Debug, PartialEq)]
struct Run {
    report: String,
    chart: String,
}

/// The first room's figures under one control.
#[derive(Debug)]
struct Figures {
    error: f64,
    starts: f64,
    hours: f64,
}

impl Run {
    fn figures(&self, control: &str) -> Figures {
        let (_, rest) = self
            .report
            .split_once(&format!("  {control}"))
            .expect("a row for the control");
        let words: Vec<&str> = rest.split_whitespace().collect();
        let [error, starts, hours] = [0, 3, 5].map(|place| words[place].parse().expect("a number"));
        Figures {
            error,
            starts,
            hours,
        }
    }
}

/// The error is what was said on a refusal.
fn simulate_file(file: &Path, weather: Option<&[u8]>, flags: &str) -> Result<Run, String> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut command = hearth("simulate");
    command.current_dir(&folder).arg("--config").arg(file);
    if let Some(weather) = weather {
        fs::write(folder.path().join("town.epw"), weather).expect("the weather is written");
        command.args(["--weather", "town.epw"]);
    }
    let output = command
        .args(flags.split_whitespace())
        .output()
        .expect("hearth runs");
    if !output.status.success() {
        return Err(String::from_utf8(output.stderr).expect("text"));
    }
    Ok(Run {
        report: String::from_utf8(output.stdout).expect("text"),
        chart: fs::read_to_string(folder.path().join("hearth-simulation.svg")).expect("a chart"),
    })
}

fn simulate(changes: &str, weather: Option<&[u8]>, flags: &str) -> Result<Run, String> {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    fs::write(&file, house_file(&[ROOM, changes])).expect("the house file is written");
    simulate_file(file.path(), weather, flags)
}

/// Three lines of header, then these days at 5 °C with no sun.
fn epw(days: &[(u8, u8)]) -> String {
    let mut file = "LOCATION,Town,,,,0,50,8,1,0\nCOMMENTS 1,\"made, up\"\n\
        DATA PERIODS,1,1,Data,Sunday, 1/ 1,12/31\n"
        .to_owned();
    for (month, day) in days {
        for hour in 1..=24 {
            file += &format!("1999,{month},{day},{hour},60,?9,5.0,1,80,99000,0,0,300,0,0,0\n");
        }
    }
    file
}

fn in_weather(file: &str, flags: &str) -> Result<Run, String> {
    simulate("", Some(file.as_bytes()), flags)
}

#[test]
fn adaptive_control_holds_a_radiator_steadier_and_no_saving_is_claimed() {
    let run = simulate("", None, "--days 3").unwrap();
    let (plain, adaptive) = (run.figures("hysteresis"), run.figures("adaptive"));
    assert!(adaptive.error * 2.0 < plain.error, "{}", run.report);
    assert!(adaptive.starts <= 4.0 * 72.0, "{}", run.report);
    assert!(run.report.contains("The rooms are simulated"));
    assert!(run.report.contains("no saving is claimed"));
}

#[test]
fn every_example_keeps_its_first_room_near_its_target() {
    let examples = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../config/examples"));
    let paths = examples.unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = paths.filter(|path| path.is_file()).collect();
    assert!(files.len() > 5);
    for file in files {
        let run = simulate_file(&file, None, "--days 1 --climate cold --start 2027-03-15").unwrap();
        for figures in ["hysteresis", "adaptive"].map(|control| run.figures(control)) {
            assert!(
                figures.hours > 0.0 && figures.error < 4.0,
                "{file:?}: {}",
                run.report
            );
        }
        assert!(!run.report.contains("sensor_lost") && !run.report.contains("relay_fault"));
    }
}

/// The numbers in a row of the table `heading`, counted from 1.
fn row(run: &Run, heading: &str, number: usize) -> Vec<f64> {
    let mut table = run.report.lines().skip_while(|it| !it.starts_with(heading));
    let words = table.nth(number).expect("the table").split_whitespace();
    words.filter_map(|it| it.parse().ok()).collect()
}

fn simulate_text(house: &str, flags: &str) -> Run {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    fs::write(&file, house).expect("the house file is written");
    simulate_file(file.path(), None, flags).expect("the house is simulated")
}

#[test]
fn a_valve_and_a_boiler_hold_a_room_and_are_counted_as_what_they_are() {
    let house = "sensors.a = { type = 'tmp102', interval = '1m' }
        thermostats.valve = { type = 'zigbee2mqtt', device = 'valve', model = 'TRVZB' }
        boilers.gas = { type = 'otgw', device = 'gw' }
        plants.p.heat = 'gas'
        rooms.a = { sensor = 'a', plant = 'p', thermostats = 'valve' }";
    let run = simulate_text(house, "--days 1");
    assert!(run.figures("adaptive").error < 0.5, "{}", run.report);
    let (boiler, valve) = (row(&run, "Boiler", 2), row(&run, "Thermostat", 1));
    assert!(
        boiler[2] > 10.0 && (30.0..60.0).contains(&boiler[3]),
        "{}",
        run.report
    );
    assert!((1.0..100.0).contains(&valve[0]), "{}", run.report);
    assert!(
        !run.report.contains("Relay") && !run.report.contains("note:"),
        "{}",
        run.report
    );
}

#[test]
fn a_mini_split_cools_a_room_that_has_no_other_sensor() {
    let house = "thermostats.ac = { type = 'esphome', device = 'ac', climate = 'ac' }
        rooms.a = { thermostats = 'ac', mode = 'cool', target = 24 }";
    let run = simulate_text(house, "--days 1 --climate hot --start 2027-07-12");
    let figures = run.figures("hysteresis");
    assert!(figures.hours > 2.0 && figures.error < 1.5, "{}", run.report);
    assert!(
        !run.report.contains("ac_cool") && !run.report.contains("note:"),
        "{}",
        run.report
    );
}

#[test]
fn a_house_in_fahrenheit_is_the_same_house() {
    let [celsius, fahrenheit] = ["", "units = 'F'\nrooms.a.target = 68"].map(|changes| {
        simulate(changes, None, "--days 1")
            .unwrap()
            .figures("hysteresis")
    });
    assert_eq!(celsius.hours, fahrenheit.hours);
    assert!((celsius.error * 1.8 - fahrenheit.error).abs() < 0.02);
}

#[test]
fn a_seed_always_gives_the_same_weather_and_another_seed_does_not() {
    let run = |seed| simulate("", None, &format!("--days 1 --seed {seed}")).unwrap();
    let first = run(1);
    assert_eq!(first, run(1));
    assert_ne!(
        first.figures("adaptive").hours,
        run(2).figures("adaptive").hours
    );
}

#[test]
fn a_house_that_only_cools_is_tried_in_summer() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, ROOM.replace("heat", "cool")).unwrap();
    let run = simulate_file(file.path(), None, "--days 1 --climate hot").unwrap();
    assert!(run.report.contains("July") && run.figures("adaptive").hours > 2.0);
}

#[test]
fn a_rooms_name_stays_text() {
    let run = simulate(r#"rooms.a.name = "<b>Tom & Jo""#, None, "--days 1").unwrap();
    assert!(run.chart.contains("&lt;b&gt;Tom &amp; Jo") && !run.chart.contains("<b>"));
}

#[test]
fn steady_weather_takes_the_heat_that_the_room_loses() {
    // Of 15 K, people give 2, and the radiator could give 40.
    let run = in_weather(&epw(&[(1, 1), (1, 2)]), "").unwrap();
    let hours = run.figures("adaptive").hours;
    assert!((hours - 48.0 * 13.0 / 40.0).abs() < 0.5, "{}", run.report);
}

#[test]
fn a_weather_file_from_windows_in_latin_1_gives_the_same_result() {
    let clean = epw(&[(1, 1)]);
    let windows = format!("{}\r\n", clean.replace('\n', "\r\n"));
    let latin_1 = windows.replace("Town", "Zürich");
    let bytes: Vec<u8> = latin_1.chars().map(|c| c as u8).collect();
    assert_eq!(
        simulate("", Some(&bytes), "").unwrap(),
        in_weather(&clean, "").unwrap()
    );
}

#[test]
fn missing_values_are_filled_in_and_counted() {
    let clean = epw(&[(1, 1)]);
    let gappy = (clean.replacen(",5.0,", ",99.9,", 3)).replacen(",300,0,", ",300,9999,", 2);
    let run = in_weather(&gappy, "").unwrap();
    assert_eq!(run.chart, in_weather(&clean, "").unwrap().chart);
    assert!(run.report.contains("temperature for 3 h") && run.report.contains("sunshine for 2 h"));
}

#[test]
fn a_leap_day_may_be_in_the_file_or_in_the_run_or_both() {
    let (common, leap) = (epw(&[(2, 28), (3, 1)]), epw(&[(2, 28), (2, 29), (3, 1)]));
    for (file, year, days) in [(&common, 2028, 3), (&leap, 2028, 3), (&leap, 2027, 2)] {
        let run = in_weather(file, &format!("--start {year}-02-28")).unwrap();
        assert!(
            run.report.starts_with(&format!("{days} days")),
            "{}",
            run.report
        );
    }
}

#[test]
fn a_bad_weather_file_is_refused_with_its_line() {
    let good = epw(&[(1, 1), (1, 2)]);
    let edit = |to: &str| good.replace("1,1,2,60,?9,5.0", to);
    for (file, said) in [
        (edit("1,1,2,60,?9,mild"), "5: the dry bulb temperature"),
        (edit("1,1,2,60,?9,NaN"), "5: the dry bulb temperature"),
        (edit("1,32,2,60,?9,5.0"), "5: there is no day 32"),
        (edit("1,1,3,60,?9,5.0"), "5: hour 3 of 1 January cannot"),
        (edit("1,1\n"), "5: a row must have"),
        (
            good.replace(",5.0,", ",99.9,"),
            "4: the temperature is missing",
        ),
        (
            good.lines().take(9).collect::<Vec<_>>().join("\n"),
            "9: the file is cut",
        ),
        (epw(&[]), "3: no rows"),
        (String::new(), "1: this is not an EPW file"),
    ] {
        let refusal = in_weather(&file, "").unwrap_err();
        assert!(refusal.contains(&format!("town.epw:{said}")), "{refusal}");
    }
    let refusal = in_weather(&good, "--days 3").unwrap_err();
    assert!(refusal.contains("no weather for 3 January"), "{refusal}");
}

const TANK: &str = "timezone = 'UTC'
    sensors.top = { type = 'tmp102', interval = '1m' }
    sensors.bottom = { type = 'tmp102', address = 0x49, interval = '1m' }
    relays.immersion = { type = 'gpio', pin = 27, power = 3000 }
    tanks.water = { sensor = ['top', 'bottom'], heat = 'immersion', legionella = false }
    tariff = { currency = 'GBP', format = 'evcc', topic = 'prices' }";

fn simulate_tank(prices: &str) -> Result<Run, String> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let [house, file] = ["hearth.toml", "prices.json"].map(|it| folder.path().join(it));
    fs::write(&house, TANK).expect("the house is written");
    fs::write(&file, prices).expect("the prices are written");
    simulate_file(
        &house,
        None,
        &format!("--days 3 --prices {}", file.display()),
    )
}

#[test]
fn a_tank_that_follows_the_prices_costs_less_than_one_that_ignores_them() {
    let cheap_nights = r#"[["2025-03-01T00:00:00Z", "2025-03-01T05:00:00Z", 0.1],
        ["2025-03-01T05:00:00Z", "2025-03-02T00:00:00Z", 0.3]]"#;
    let report = simulate_tank(cheap_nights).unwrap().report;
    let bill = |name: &str| -> Vec<f64> {
        let row = report.lines().find_map(|it| it.strip_prefix(name)).unwrap();
        Vec::from_iter(row.split_whitespace().map(|it| it.parse().unwrap()))
    };
    let (following, ignoring) = (bill("With the tariff"), bill("Tanks ignore the prices"));
    // 168 litres warmed by 30 K are 5.9 kWh a day, and the tank loses about 1.2.
    assert!((19.0..24.0).contains(&ignoring[0]), "{report}");
    assert!(ignoring[1] > 0.25 * ignoring[0], "{report}");
    assert!(following[1] < 0.8 * ignoring[1], "{report}");
}

#[test]
fn prices_that_cannot_repeat_are_refused_with_the_cause() {
    let slot = |from, to| format!(r#"["2025-03-01T{from}:00:00Z", "2025-03-{to}:00:00Z", 0.1]"#);
    for (prices, cause) in [
        (format!("[{}]", slot("00", "01T23")), "less than 24 hours"),
        (
            format!("[{}, {}]", slot("00", "01T02"), slot("03", "03T00")),
            "a gap",
        ),
        ("<html>".into(), "not JSON"),
    ] {
        let refusal = simulate_tank(&prices).unwrap_err();
        assert!(
            refusal.contains("--prices") && refusal.contains(cause),
            "{refusal}"
        );
    }
}
