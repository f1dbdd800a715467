#!/usr/bin/env python3
"""Breaks each rule in turn, in a copy of the tree, and prints which check notices."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
# For each check: its commands, the quickest first, and how its output names the broken rule.
MODEL = "cargo test --quiet -p hearth-climate --lib -- "
CHECKS = {
    "model": (
        [
            MODEL + test
            for test in (
                "one_actuator two_loads",
                "exclusive heat_pump",
                "burner",
                "dispatch_heats",
                "--ignored small_houses",
                "--ignored reversible",
            )
        ],
        r"broke `([^`]+)`",
    ),
    "faults": (
        ["cargo run --quiet --profile faults --example faults -- --seeds 450"],
        r"^seed \d+ broke ([^:]+):",
    ),
}
# Each patch is built once and runs for seconds, so a quick build matters more than a quick program.
QUICK_BUILD = {"CARGO_INCREMENTAL": "1", "CARGO_PROFILE_FAULTS_CODEGEN_UNITS": "16"}


def copy_tree() -> Path:
    """The copy stays, with its own build, so that the next run starts sooner."""
    tree = ROOT / "target" / "broken-rules"
    unwanted = shutil.ignore_patterns("target", ".git", "node_modules")
    shutil.copytree(ROOT, tree, ignore=unwanted, dirs_exist_ok=True, copy_function=shutil.copy)
    return tree


def first_breach(tree: Path, patch: dict[str, str]) -> str | None:
    path = tree / patch["file"]
    sound = path.read_text(encoding="utf-8")
    if sound.count(patch["old"]) != 1:
        sys.exit(f"{patch['file']} does not have this exactly once: {patch['old']}")
    path.write_text(sound.replace(patch["old"], patch["new"]), encoding="utf-8")
    commands, pattern = CHECKS[patch["by"]]
    if "test" in patch:
        commands = [MODEL + patch["test"]]
    try:
        for command in commands:
            run = subprocess.run(
                shlex.split(command),
                cwd=tree,
                env=os.environ | QUICK_BUILD,
                capture_output=True,
                text=True,
                check=False,
            )
            if breach := re.search(pattern, run.stdout, re.MULTILINE):
                return breach[1]
            if run.returncode != 0:
                sys.exit(run.stdout + run.stderr)
    finally:
        path.write_text(sound, encoding="utf-8")
    return None


def try_each(tree: Path, words: list[str]) -> bool:
    """Whether all were caught, of the rules whose name or check is among `words`."""
    patches = tomllib.loads((HERE / "broken_rules.toml").read_text(encoding="utf-8"))
    print("| Rule broken | Noticed by | As |\n|---|---|---|")
    all_caught = True
    for rule, patch in patches.items():
        if any(word in rule or word == patch["by"] for word in words):
            breach = first_breach(tree, patch)
            all_caught &= breach is not None
            found = f"{patch['by']} | `{breach}`" if breach else "**nothing** |"
            print(f"| {rule} | {found} |", flush=True)
    return all_caught


if __name__ == "__main__":
    sys.exit(not try_each(copy_tree(), sys.argv[1:] or [""]))
