//! `hearth restore`.

use std::{
    collections::BTreeMap,
    fs,
    io::ErrorKind,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use hearth_config::Config;

use super::{
    archive, collect,
    contents::{Contents, Place},
    install::{Change, Transaction},
    owners::{self, Ownership},
    report, variables,
};
use crate::{
    adapters::{
        house_file::{self, USUAL_HOUSE_FILE},
        store::{last_house, state, transfer},
    },
    gateway::SavedState,
};

/// Beside the house file: copies of the files that were outside its folder.
const ELSEWHERE: &str = "elsewhere";

/// Files to write. `None` sets aside what is there.
type Files = BTreeMap<PathBuf, Option<Vec<u8>>>;

pub fn run(backup: &Path, house_file: &Path, state_dir: &Path) -> anyhow::Result<()> {
    let (house_file, state_dir) = (path::absolute(house_file)?, path::absolute(state_dir)?);
    let refused = || format!("{} was not restored", backup.display());
    let contents = archive::read(backup).with_context(refused)?;
    let house = contents.check().with_context(refused)?;
    let mut notes = Vec::new();
    let replaced = install(&contents, &house, &house_file, &state_dir, &mut notes)
        .with_context(|| refused() + owners::sudo_hint(&state_dir))?;

    let mut done = format!(
        "Restored {}, as saved at {}.",
        house_file::summary(&house),
        contents.created.strftime("%Y-%m-%d %H:%M UTC")
    );
    for path in replaced {
        done.push_str(&format!("\nKept {}", path.display()));
    }
    done.push_str("\nIf another machine still runs this house, stop that one first.");
    match collect::load(&house_file, Some(contents.variables)) {
        Ok(_) if house_file == Path::new(USUAL_HOUSE_FILE) => {
            done.push_str(" Then: sudo systemctl start hearth");
        }
        Ok(_) => {}
        Err(mistakes) => notes.push(format!("mend this before you start Hearth:\n{mistakes}")),
    }
    report(&done, &notes);
    Ok(())
}

/// Gives the names under which the replaced files are kept.
fn install(
    contents: &Contents,
    house: &Config,
    house_file: &Path,
    state_dir: &Path,
    notes: &mut Vec<String>,
) -> anyhow::Result<Vec<PathBuf>> {
    let (of_house, of_state) = Ownership::for_restore(state_dir);
    let named = named_files(contents, house_file, notes)?;
    let mut transaction = Transaction::default();
    transaction.make_folder(state_dir, of_state)?;
    let _lock = match state::lock(state_dir) {
        Err(cause) if cause.kind() == ErrorKind::ResourceBusy => bail!(
            "Hearth is running on {}. Stop it first, with `sudo systemctl stop hearth`",
            state_dir.display()
        ),
        lock => lock.with_context(|| format!("cannot open {}", state_dir.display()))?,
    };
    let state = state_files(contents, house, state_dir, notes)?;
    let text = contents.files.get(&contents.house_file).cloned();

    // The house file comes last, so that a power cut never leaves it without its files.
    let changes = [
        (state, of_state),
        (named, of_house),
        (Files::from([(house_file.into(), text)]), of_house),
    ];
    let changes = changes.into_iter().flat_map(|(files, ownership)| {
        files.into_iter().map(move |(path, bytes)| Change {
            path,
            bytes,
            ownership,
        })
    });
    let replaced = transaction.replace(&Vec::from_iter(changes))?;
    transaction.commit();
    Ok(replaced)
}

/// What goes beside the house file. Nothing is written outside its folder, whatever a backup says.
fn named_files(
    contents: &Contents,
    house_file: &Path,
    notes: &mut Vec<String>,
) -> anyhow::Result<Files> {
    let folder = house_file.parent().context("the house file has no name")?;
    let mut files = Files::new();
    for named in contents.named() {
        let bytes = &contents.files[&named];
        let path = match Place::of(&named, &contents.house_file) {
            Place::House(path) => folder.join(path),
            Place::Elsewhere(_) if holds(&named, bytes) => continue,
            Place::Elsewhere(path) => {
                let copy = folder.join(ELSEWHERE).join(path);
                notes.push(format!(
                    "the house names {named:?}, which is outside its folder, and is missing or \
                     different here. The backup's copy is {copy:?}"
                ));
                copy
            }
        };
        stays_inside(&path, folder)?;
        files.insert(path, Some(bytes.clone()));
    }
    // Another house's variables must not override this one.
    let path = variables::file_beside(house_file);
    let text = (!contents.variables.is_empty()).then(|| variables::encode(&contents.variables));
    if text.is_some() {
        let names = Vec::from_iter(contents.variables.keys().map(String::as_str)).join(", ");
        notes.push(format!(
            "{} sets {names}. The packaged service reads /etc/hearth/hearth.env",
            path.display()
        ));
        ensure!(
            !files.contains_key(&path),
            "two of its files would both be {}",
            path.display()
        );
    }
    files.entry(path).or_insert(text);
    Ok(files)
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() == bytes.len() as u64)
        && collect::read(path).is_ok_and(|it| it == bytes)
}

/// A link in place of a subfolder could lead anywhere.
fn stays_inside(path: &Path, folder: &Path) -> anyhow::Result<()> {
    for step in path.ancestors().skip(1).take_while(|it| *it != folder) {
        let is_inside = || {
            Some(
                step.canonicalize()
                    .ok()?
                    .starts_with(folder.canonicalize().ok()?),
            )
        };
        ensure!(
            !step.is_symlink() || is_inside() == Some(true),
            "{} is a link that leads outside {}",
            step.display(),
            folder.display()
        );
    }
    Ok(())
}

fn state_files(
    contents: &Contents,
    house: &Config,
    state_dir: &Path,
    notes: &mut Vec<String>,
) -> anyhow::Result<Files> {
    let mut files = contents.state.clone();
    // It names the relays that this machine last drove, and their broker, for switching them off.
    if matches!(last_house::relays(state_dir), Ok(Some(_))) {
        files.remove(transfer::LAST_HOUSE);
    }
    let path = state_dir.join(state::FILE);
    let mut replaced = match collect::read(&path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => None,
        bytes => Some(bytes.with_context(|| format!("cannot read {}", path.display()))?),
    };
    if let Some(Err(cause)) = (replaced.as_ref()).map(|it| transfer::check(state::FILE, it)) {
        notes.push(format!(
            "this machine's own {cause}. If it drove relays that the restored house lacks, check \
             that they are off"
        ));
        replaced = None;
    }
    let backup = files.get(state::FILE).map(Vec::as_slice);
    let restored = transfer::restored_state(backup, replaced.as_deref(), house)?;
    if !house.uses_mqtt {
        for (relay, _) in SavedState::decode(&restored)?.owed_offs(house) {
            notes.push(format!(
                "relay {relay} may still be on, and this house has no broker; check it by hand"
            ));
        }
    }
    files.insert(state::FILE.into(), restored);
    let placed = files.into_iter();
    Ok((placed.map(|(name, bytes)| (state_dir.join(name), Some(bytes)))).collect())
}
