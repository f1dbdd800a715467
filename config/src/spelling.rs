//! Helping with a misspelt name, and quoting it safely.

const LONGEST_QUOTE: usize = 80;

/// The name that `word` was most likely meant to be, if any is close. Letter case does not count.
pub fn nearest<'a>(word: &str, among: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.trim().to_lowercase();
    let length = word.chars().count();
    let distance = |name: &str| {
        let name_length = name.chars().count();
        let typos = (length.max(name_length) / 3).max(1);
        // Lengths are compared first, so that a huge word costs little.
        (length.abs_diff(name_length) <= typos)
            .then(|| strsim::osa_distance(&word, &name.to_lowercase()))
            .filter(|&distance| distance <= typos && distance < length)
    };
    among
        .into_iter()
        .filter_map(|name| Some((distance(name)?, name)))
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, name)| name)
}

/// The owner's text on one short line, with invisible characters escaped.
pub(crate) fn printable(text: &str) -> String {
    let start: String = text.chars().take(LONGEST_QUOTE).collect();
    let cut = if start.len() < text.len() { "…" } else { "" };
    format!("{}{cut}", start.escape_debug())
}

/// Such as `` `a`, `b` and 3 more ``.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a str>, most: usize) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names
        .by_ref()
        .take(most)
        .map(|name| format!("`{name}`"))
        .collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
