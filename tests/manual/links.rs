//! Links and anchors, in the source and in the package, and the pages that code names.

use std::{fs, path::Path, process::Command};

use tempfile::TempDir;

use crate::page::{Page, files_in, root};

fn leads_somewhere(page: &Page, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = match file {
        "" => page.path.clone(),
        _ => page.path.parent().unwrap().join(file),
    };
    let has_anchor = || Page::read(&target).anchors.iter().any(|it| it == anchor);
    target.exists() && (anchor.is_empty() || has_anchor())
}

fn assert_no_broken_link_in(folder: &Path) {
    let pages = Page::all_in(folder);
    assert!(pages.len() > 15, "the manual is in {}", folder.display());
    let mut broken = Vec::new();
    for page in &pages {
        let local = page.links.iter().filter(|it| !it.contains("://"));
        let dead = local.filter(|it| !leads_somewhere(page, it));
        broken.extend(dead.map(|it| format!("{}: {it}", page.path.display())));
    }
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}

#[test]
fn every_link_and_anchor_leads_somewhere() {
    assert_no_broken_link_in(root());
}

#[test]
fn the_packaged_manual_has_no_broken_link() {
    let folder = TempDir::new().unwrap();
    let mut script = Command::new(root().join("deploy/install-manual"));
    assert!(script.arg(folder.path()).status().unwrap().success());
    assert_no_broken_link_in(folder.path());
}

#[test]
fn the_readme_lists_every_page() {
    let readme = Page::read(&root().join("README.md"));
    for page in Page::all_in(&root().join("docs")) {
        let is_listed = readme.links.iter().any(|it| root().join(it) == page.path);
        assert!(is_listed, "{}", page.path.display());
    }
}

#[test]
fn every_page_that_a_comment_or_a_message_names_exists() {
    let mut missing = Vec::new();
    for file in files_in(root()) {
        let is_page = file.extension().is_some_and(|it| it == "md");
        let (false, Ok(text)) = (is_page, fs::read_to_string(&file)) else {
            continue;
        };
        let words = text.split(|it: char| !it.is_alphanumeric() && !"/.-_".contains(it));
        for word in words.map(|it| it.trim_end_matches('.')) {
            let name = word.trim_start_matches("/usr/share/doc/hearth/");
            let is_named = Path::new(name).extension().is_some_and(|it| it == "md");
            let folders = [root(), &root().join("docs"), file.parent().unwrap()];
            if is_named && !folders.iter().any(|it| it.join(name).exists()) {
                missing.push(format!("{}: {word}", file.display()));
            }
        }
    }
    assert!(missing.is_empty(), "no such page:\n{}", missing.join("\n"));
}
