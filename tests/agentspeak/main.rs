//! `hearth agent`. Each folder of `programs` has one file for each agent, and in `expected.txt` what
//! Jason 3.3.2 prints for them.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// Whether it succeeded, its output, and its standard error.
fn run(folder: &Path) -> (bool, String, String) {
    let files = listing(folder)
        .into_iter()
        .filter(|file| file.extension().is_some_and(|it| it == "asl"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_hearth"));
    command.env_clear().arg("agent").args(files);
    let output = command.output().expect("hearth starts");
    let text = |bytes| String::from_utf8(bytes).expect("it writes UTF-8");
    (
        output.status.success(),
        text(output.stdout),
        text(output.stderr),
    )
}

fn listing(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the folder exists");
    let mut paths: Vec<_> = entries
        .map(|it| it.expect("it can be read").path())
        .collect();
    paths.sort();
    paths
}

fn run_texts(files: &[(&str, &str)]) -> (bool, String, String) {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    for (name, text) in files {
        fs::write(folder.path().join(name), text).expect("it can be written");
    }
    run(folder.path())
}

#[test]
fn every_program_prints_what_jason_does() {
    let cases =
        listing(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/agentspeak/programs"));
    assert!(!cases.is_empty());
    for case in cases {
        let (succeeded, printed, errors) = run(&case);
        assert!(succeeded, "{case:?}: {errors}");
        assert_eq!(
            printed,
            fs::read_to_string(case.join("expected.txt")).unwrap(),
            "{case:?}: {errors}"
        );
    }
}

#[test]
fn a_mistake_in_one_file_runs_none() {
    let (succeeded, printed, errors) = run_texts(&[
        ("a.asl", "!go. +!go <- .print(hi)."),
        ("b.asl", "+!go <-\n .wiat(1)."),
    ]);
    assert_eq!((succeeded, printed.as_str()), (false, ""));
    assert!(
        errors.contains("b.asl:2:2: ") && errors.contains("did you mean `.wait`?"),
        "{errors}"
    );
}

#[test]
fn an_unhandled_failure_is_reported_with_its_line() {
    let (succeeded, _, errors) = run_texts(&[("a.asl", "!go.\n+!go <- X = 1 / 0.")]);
    assert!(
        succeeded && errors.contains("a.asl:2: division by zero"),
        "{errors}"
    );
}

#[test]
fn time_passes_while_a_plan_polls() {
    let program = "!poll. !later. +!poll : ready <- .print(seen). +!poll <- !poll. +!later <- .wait(20); +ready.";
    assert_eq!(run_texts(&[("a.asl", program)]).1, "[a] seen\n");
}

#[test]
fn the_status_of_a_stop_is_the_exit_status() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.asl");
    fs::write(&file, "!go. +!go <- .stopMAS(100, 3).").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_hearth"));
    let output = command.env_clear().arg("agent").arg(file).output().unwrap();
    assert_eq!(output.status.code(), Some(3));
}
