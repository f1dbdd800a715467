//! The man pages and shell completions of the package, made from the command line's definition.

use std::{fs, io, path::Path};

use clap::Command;
use clap_complete::Shell;

/// Writes `hearth.1`, a page for each command, `hearth.bash`, `_hearth` and `hearth.fish`.
pub fn write(command: &Command, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    clap_mangen::generate_to(command.clone(), folder)?;
    // Completions would offer hidden commands too.
    let shown = command.get_subcommands().filter(|it| !it.is_hide_set());
    let mut offered = Command::new("hearth")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommands(shown.cloned());
    for shell in [Shell::Bash, Shell::Zsh, Shell::Fish] {
        clap_complete::generate_to(shell, &mut offered, "hearth", folder)?;
    }
    Ok(())
}
