//! The project's files, and what a Markdown page holds.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// Folders that tools make, whose files are not the project's.
const MADE_BY_TOOLS: [&str; 5] = [".git", "target", "node_modules", "venv", "__pycache__"];

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let ours = paths.filter(|path| !MADE_BY_TOOLS.iter().any(|it| path.ends_with(it)));
    let below = |path: PathBuf| match path.is_dir() {
        true => files_in(&path),
        false => vec![path],
    };
    ours.flat_map(below).collect()
}

#[derive(Default)]
pub struct Page {
    pub path: PathBuf,
    pub anchors: Vec<String>,
    /// The destinations of its links and images.
    pub links: Vec<String>,
    pub toml_blocks: Vec<String>,
}

impl Page {
    pub fn all_in(folder: &Path) -> Vec<Self> {
        let files = files_in(folder).into_iter();
        let pages = files.filter(|it| it.extension().is_some_and(|it| it == "md"));
        pages.map(|it| Self::read(&it)).collect()
    }

    pub fn read(path: &Path) -> Self {
        let source = fs::read_to_string(path).unwrap();
        let mut page = Self {
            path: path.into(),
            ..Self::default()
        };
        let (mut text, mut is_toml) = (String::new(), false);
        for event in Parser::new_ext(&source, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string());
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(kind)) => {
                    is_toml = kind == CodeBlockKind::Fenced("toml".into());
                    text.clear();
                }
                Event::Text(part) | Event::Code(part) => text.push_str(&part),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::End(TagEnd::CodeBlock) if is_toml => page.toml_blocks.push(text.clone()),
                _ => {}
            }
        }
        page
    }
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let mut anchor = heading.to_lowercase().replace(' ', "-");
    anchor.retain(|it| it.is_alphanumeric() || it == '-' || it == '_');
    anchor
}
