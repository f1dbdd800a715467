//! The page's files, compiled in.

macro_rules! page_files {
    ($($name:literal,)*) => { &[$(($name, include_bytes!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &[u8])] = page_files![
    "absence.js",
    "address.js",
    "agent.js",
    "api.js",
    "away.js",
    "card.css",
    "card.js",
    "chart.js",
    "clock.js",
    "controls.js",
    "demo.js",
    "detail.css",
    "detail.js",
    "dial.js",
    "dom.js",
    "draft.js",
    "drag.js",
    "editor.js",
    "every-room.js",
    "forms.css",
    "history.js",
    "hold-words.js",
    "holds.js",
    "holiday-words.js",
    "holiday.js",
    "house-commands.js",
    "house.css",
    "icon-192.png",
    "icon-512.png",
    "icon.svg",
    "icons.js",
    "index.html",
    "learned.js",
    "main.js",
    "manifest.webmanifest",
    "meter.js",
    "orders.js",
    "overview.js",
    "page.js",
    "periods.js",
    "price-chart.js",
    "prices.js",
    "problems.js",
    "schedule.js",
    "search.js",
    "session.js",
    "steered.js",
    "step-list.js",
    "stepper.js",
    "tank.js",
    "target-field.js",
    "targets.js",
    "theme.css",
    "tiles.js",
    "timeline.js",
    "toast.js",
    "usage.js",
    "week.js",
    "words.js",
];

/// The content type and bytes at `path`, which has no leading slash.
pub fn find(path: &str) -> Option<(&'static str, &'static [u8])> {
    let path = if path.is_empty() { "index.html" } else { path };
    let (name, bytes) = FILES.iter().find(|(name, _)| *name == path)?;
    let content_type = match name.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "webmanifest" => "application/manifest+json",
        _ => "application/octet-stream",
    };
    Some((content_type, bytes))
}

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    use super::find;

    #[test]
    fn every_file_of_the_page_is_served_with_its_type() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/adapters/web/page");
        for entry in fs::read_dir(folder).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            // Only the type checker reads `types.js`, and editors hide their own files.
            if name == "types.js" || name.starts_with('.') {
                continue;
            }
            let (content_type, _) = find(&name).unwrap_or_else(|| panic!("{name} is not served"));
            assert_ne!(content_type, "application/octet-stream", "{name}");
        }
    }
}
