#!/usr/bin/env python3
"""Breaks each rule in turn, in a copy of the tree, and prints how the fault simulation notices."""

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
SIMULATE = shlex.split("cargo run --quiet --profile faults --example faults -- --seeds 450")
# Each patch is built once and runs for seconds, so a quick build matters more than a quick program.
QUICK_BUILD = {"CARGO_INCREMENTAL": "1", "CARGO_PROFILE_FAULTS_CODEGEN_UNITS": "16"}


def copy_tree() -> Path:
    """The copy stays, with its own build, so that the next run starts sooner."""
    tree = ROOT / "target" / "broken-rules"
    unwanted = shutil.ignore_patterns("target", ".git", "node_modules")
    shutil.copytree(ROOT, tree, ignore=unwanted, dirs_exist_ok=True, copy_function=shutil.copy)
    return tree


def first_breach(tree: Path, patch: dict[str, str]) -> re.Match[str] | None:
    path = tree / "agents/climate/src" / patch["file"]
    sound = path.read_text(encoding="utf-8")
    if sound.count(patch["old"]) != 1:
        sys.exit(f"{patch['file']} does not have this exactly once: {patch['old']}")
    path.write_text(sound.replace(patch["old"], patch["new"]), encoding="utf-8")
    try:
        run = subprocess.run(
            SIMULATE,
            cwd=tree,
            env=os.environ | QUICK_BUILD,
            capture_output=True,
            text=True,
            check=False,
        )
    finally:
        path.write_text(sound, encoding="utf-8")
    if "house-years" not in run.stdout:
        sys.exit(run.stderr)
    return re.search(r"^seed (\d+) broke ([^:]+):", run.stdout, re.MULTILINE)


def try_each(tree: Path, words: list[str]) -> bool:
    """Whether all were caught, of the rules whose names hold any of `words`."""
    patches = tomllib.loads((HERE / "broken_rules.toml").read_text(encoding="utf-8"))
    print("| Rule broken | The checker reports | First seed |\n|---|---|--:|")
    all_caught = True
    for rule, patch in patches.items():
        if any(word in rule for word in words):
            breach = first_breach(tree, patch)
            all_caught &= breach is not None
            found = f"`{breach[2]}` | {breach[1]}" if breach else "**nothing** |"
            print(f"| {rule} | {found} |", flush=True)
    return all_caught


if __name__ == "__main__":
    sys.exit(not try_each(copy_tree(), sys.argv[1:] or [""]))
