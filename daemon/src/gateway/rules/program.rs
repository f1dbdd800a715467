//! From a rule's texts to its program.

use std::{path::Path, sync::Arc};

use agentspeak::{Mention, Program, Source};
use hearth_config::Agent;

use super::actions;

/// The most bytes in a rule, with all that it includes. Control pauses while a rule is parsed.
pub const LARGEST_RULE: usize = 256 * 1024;

/// Parses and checks the rule in `file`. `text_of` is asked for that, and for each file that it
/// includes.
pub fn compile_rule(
    file: &Path,
    mut text_of: impl FnMut(&Path) -> Result<Arc<str>, String>,
) -> Result<Program, String> {
    let mut bytes = 0;
    let mut source = |file: &Path| {
        let text = text_of(file)?;
        bytes += text.len();
        if bytes > LARGEST_RULE {
            let kib = LARGEST_RULE / 1024;
            return Err(format!("the rule would be larger than {kib} KiB"));
        }
        Ok(Source {
            name: file.display().to_string(),
            text: text.to_string(),
        })
    };
    let Source { name, text } = source(file)?;
    let beside = |from: &str, path: &str| source(&Path::new(from).with_file_name(path));
    Program::load(&name, &text, &actions::signatures(), beside).map_err(|error| error.to_string())
}

pub(super) fn of(config: &Agent) -> Result<Program, String> {
    compile_rule(&config.file, |file| {
        let text = config.sources.get(file).cloned();
        text.ok_or_else(|| format!("{} has not been read", file.display()))
    })
}

/// All that the rule's texts name, each with its file. The rule's own file comes first.
pub(super) fn mentions(config: &Agent) -> Vec<(&Path, Mention)> {
    let actions = actions::signatures();
    let mut all = Vec::new();
    for (file, text) in &config.sources {
        let mentions = agentspeak::mentions(text, &actions);
        all.extend(mentions.into_iter().map(|it| (file.as_path(), it)));
    }
    all
}
