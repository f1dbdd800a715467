//! The layers of `daemon/src` use each other in one direction only. This reads the sources.
#![cfg(test)]

use std::{collections::BTreeSet, fs, path::Path};

/// Each may use itself and those before it.
const LAYERS: [&str; 3] = ["gateway", "adapters", "commands"];

/// A path from the crate's root, such as `["adapters", "mqtt"]`.
type Module = Vec<String>;

/// Every module at or below `path`, paired with each path that it names.
fn uses(path: &Path, parent: &[String]) -> Vec<(Module, Module)> {
    let name = path.file_stem().unwrap().to_str().unwrap();
    let mut module = parent.to_vec();
    module.extend((name != "mod").then(|| name.into()));
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        return (entries.flat_map(|it| uses(&it.unwrap().path(), &module))).collect();
    }
    if path.extension().is_none_or(|it| it != "rs") {
        return Vec::new();
    }
    let named = paths_in(&fs::read_to_string(path).unwrap(), module.clone());
    named.into_iter().map(|it| (module.clone(), it)).collect()
}

/// Resolves every path that starts with `crate` or `super`.
fn paths_in(source: &str, mut module: Module) -> Vec<Module> {
    let code = source.lines().filter_map(|line| line.split("//").next());
    let spaced = code
        .flat_map(|line| line.chars().chain([' ']))
        .map(|it| match it {
            _ if it.is_alphanumeric() || it == '_' => it.to_string(),
            _ => format!(" {it} "),
        });
    let spaced: String = spaced.collect();
    let tokens = Vec::from_iter(spaced.split_whitespace());
    let (mut rest, mut found) = (&tokens[..], Vec::new());
    while !rest.is_empty() {
        rest = match rest {
            ["crate" | "super", ":", ":", ..] => resolve(rest, module.clone(), &mut found),
            // An inline module holds the unit tests, and lasts to the end of its file.
            ["mod", name, "{", after @ ..] => {
                module.push((*name).into());
                after
            }
            _ => &rest[1..],
        };
    }
    found
}

/// Reads one path or `use` tree into `found`, and returns the tokens after it.
fn resolve<'a>(tokens: &'a [&'a str], mut path: Module, found: &mut Vec<Module>) -> &'a [&'a str] {
    let mut rest = &tokens[1..];
    match tokens[0] {
        "{" => {
            while rest[0] != "}" {
                rest = match rest[0] {
                    "," => &rest[1..],
                    "as" => &rest[2..],
                    _ => resolve(rest, path.clone(), found),
                };
            }
            return &rest[1..];
        }
        "crate" => path.clear(),
        "super" => drop(path.pop()),
        name => path.push(name.into()),
    }
    if let [":", ":", after @ ..] = rest {
        return resolve(after, path, found);
    }
    found.push(path);
    rest
}

fn uses_of(layer: &str) -> Vec<(Module, Module)> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let found = uses(&source.join(layer), &[]);
    assert!(!found.is_empty(), "nothing was read in {layer}");
    found
}

#[test]
fn nested_and_relative_paths_are_found() {
    let source = "use crate::{a::{b, c as d}, e}; // crate::no\n fn f() { super::super::g() }";
    let found = paths_in(source, vec!["x".into(), "y".into()]);
    let found = Vec::from_iter(found.iter().map(|it| it.join("::")));
    assert_eq!(found, ["a::b", "a::c", "e", "g"]);
}

#[test]
fn a_layer_uses_only_the_layers_before_it() {
    for (index, layer) in LAYERS.iter().enumerate() {
        for (user, used) in uses_of(layer) {
            let is_allowed = LAYERS[..=index].contains(&used[0].as_str());
            assert!(is_allowed, "{user:?} uses {used:?}");
        }
    }
}

#[test]
fn the_modules_of_a_layer_form_no_circle_and_no_subcommand_uses_cli() {
    for layer in ["adapters", "commands"] {
        let mut edges = BTreeSet::new();
        for (user, used) in uses_of(layer) {
            if let ([_, from, ..], [within, to, ..]) = (&user[..], &used[..])
                && within == layer
                && from != to
            {
                assert_ne!(to, "cli", "{user:?} uses the command line");
                edges.insert((from.clone(), to.clone()));
            }
        }
        // An edge to a module that uses no other is in no circle.
        while !edges.is_empty() {
            let before = edges.clone();
            edges.retain(|(_, to)| before.iter().any(|(from, _)| from == to));
            assert_ne!(edges, before, "a circle in {layer}");
        }
    }
}
