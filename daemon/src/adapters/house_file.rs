//! Reading a house from disk, with its rules.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    sync::Arc,
};

use hearth_config::{Config, House, Id};

use crate::gateway::{LARGEST_RULE, compile_rule};

pub(crate) const USUAL_HOUSE_FILE: &str = "/etc/hearth/hearth.toml";
pub(crate) const USUAL_STATE_DIR: &str = "/var/lib/hearth";
/// Set by systemd.
pub(crate) const STATE_VARIABLE: &str = "STATE_DIRECTORY";

pub(crate) const BLANK: &str = "the house file is blank";

/// The house file at `path`, with the text of every rule in it: what a
/// [`Gateway`](crate::gateway::Gateway) starts from. The error has a line for each mistake.
pub fn config(path: &Path) -> Result<Config, String> {
    let config = Config::load(path).map_err(|errors| errors.to_string())?;
    with_rules(config, path, read)
}

/// The [`House`] of [`config`].
pub fn house(path: &Path) -> Result<House, String> {
    Ok(config(path)?.house)
}

/// Whether the house came from a file with nothing but comments and white space. That is valid, but
/// it is also what a power cut or a full disk leaves of a file that was being saved.
pub(crate) fn is_blank(house: &House) -> bool {
    house
        .source
        .as_ref()
        .is_some_and(|it| is_blank_text(&it.text))
}

pub(crate) fn is_blank_text(text: &str) -> bool {
    let is_filler = |it: char| it.is_whitespace() || matches!(it, '\u{feff}' | '\0');
    (text.lines().map(|line| line.trim_start_matches(is_filler)))
        .all(|line| line.is_empty() || line.starts_with('#'))
}

/// Reads and compiles the house's rules. `read` gives the text of a rule's file.
pub(crate) fn with_rules(
    mut house: Config,
    path: &Path,
    read: impl Fn(&Path) -> io::Result<Arc<str>>,
) -> Result<Config, String> {
    let mut mistakes = Vec::new();
    for (id, agent) in &mut house.agents {
        let text = match read(&agent.file) {
            Ok(text) => text,
            Err(cause) => {
                let (path, file) = (path.display(), agent.file.display());
                mistakes.push(format!(
                    "{path}: agents.{id}.file: cannot read {file}: {cause}"
                ));
                continue;
            }
        };
        agent.sources.insert(agent.file.clone(), text);
        let compiled = compile_rule(&agent.file, |file| {
            if !agent.sources.contains_key(file) {
                let text = read(file).map_err(|cause| cause.to_string())?;
                agent.sources.insert(file.into(), text);
            }
            Ok(agent.sources[file].clone())
        });
        mistakes.extend(compiled.err());
    }
    match mistakes.is_empty() {
        true => Ok(house),
        false => Err(mistakes.join("\n")),
    }
}

/// "1 room, 2 sensors, 1 relay".
pub(crate) fn summary(house: &Config) -> String {
    let is_plain =
        |id: &&Id| house.thermostat_behind(id).is_none() && !house.boilers.contains_key(*id);
    let others = [
        (house.thermostats.len(), "thermostat"),
        (house.boilers.len(), "boiler"),
        (house.agents.len(), "rule"),
    ];
    [
        (house.rooms.len(), "room"),
        (house.sensors.len(), "sensor"),
        (house.relays.keys().filter(is_plain).count(), "relay"),
    ]
    .into_iter()
    .chain(others.into_iter().filter(|(count, _)| *count > 0))
    .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }))
    .collect::<Vec<_>>()
    .join(", ")
}

fn read(path: &Path) -> io::Result<Arc<str>> {
    let mut bytes = Vec::new();
    let mut file = File::open(path)?.take(LARGEST_RULE as u64 + 1);
    if file.read_to_end(&mut bytes)? > LARGEST_RULE {
        let kib = LARGEST_RULE / 1024;
        return Err(io::Error::other(format!("it is larger than {kib} KiB")));
    }
    let text = str::from_utf8(&bytes)
        .map_err(|_| io::Error::other("this is not UTF-8 text; save the file as UTF-8"))?;
    Ok(text.into())
}
