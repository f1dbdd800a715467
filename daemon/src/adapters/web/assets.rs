//! The page's files, compiled in.

macro_rules! page_files {
    ($($name:literal,)*) => { &[$(($name, include_bytes!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &[u8])] = page_files![
    "agent.js",
    "api.js",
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
    "history.js",
    "house.css",
    "icon.svg",
    "icons.js",
    "index.html",
    "learned.js",
    "main.js",
    "orders.js",
    "overview.js",
    "problems.js",
    "schedule.js",
    "targets.js",
    "theme.css",
    "tiles.js",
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
        _ => "application/octet-stream",
    };
    Some((content_type, bytes))
}
