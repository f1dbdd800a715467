#!/usr/bin/env python3
"""Breaks each rule in turn, in a copy of the tree, and prints which check notices.

Every patch goes into one build, behind a switch that reads the environment.
"""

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
PATCHES = tomllib.loads((HERE / "broken_rules.toml").read_text(encoding="utf-8"))
# For each check: its command, the arguments to try with the quickest first, and how it names
# the broken rule.
CHECKS = {
    "model": (
        "cargo test --quiet --profile faults -p hearth-climate --lib -- ",
        [
            "one_actuator",
            "two_loads",
            "exclusive",
            "a_heat_pump",
            "a_burner_with",
            "dispatch_heats",
            "--ignored small_houses",
            "--ignored reversible",
        ],
        r"broke `([^`]+)`",
    ),
    "faults": (
        "cargo run --quiet --profile faults --example faults -- ",
        ["--seeds 2000"],
        r"^seed \d+ broke ([^:]+):",
    ),
}
SWITCH = """{{
    static IS_BROKEN: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| std::env::var("BROKEN_RULE").is_ok_and(|it| it == "{number}"));
    *IS_BROKEN
}}"""


def copy_tree() -> Path:
    """The copy stays, with its own build, so that the next run starts sooner."""
    tree = ROOT / "target" / "broken-rules"
    unwanted = shutil.ignore_patterns("target", ".git", "node_modules")
    shutil.copytree(ROOT, tree, ignore=unwanted, dirs_exist_ok=True, copy_function=shutil.copy)
    return tree


def add_switches(tree: Path) -> None:
    for number, patch in enumerate(PATCHES.values()):
        path, old = tree / patch["file"], patch["old"]
        text, within = path.read_text(encoding="utf-8"), patch.get("within", old)
        if text.count(within) != 1 or within.count(old) != 1:
            sys.exit(f"{patch['file']} does not have this exactly once: {within}")
        choice = f"(if {SWITCH.format(number=number)} {{ {patch['new']} }} else {{ {old} }})"
        path.write_text(text.replace(within, within.replace(old, choice)), encoding="utf-8")


def first_breach(tree: Path, number: int, patch: dict[str, str]) -> str | None:
    command, attempts, pattern = CHECKS[patch["by"]]
    for arguments in dict.fromkeys([patch.get("test", attempts[0]), *attempts]):
        run = subprocess.run(
            shlex.split(command + arguments),
            cwd=tree,
            env=os.environ | {"BROKEN_RULE": str(number)},
            capture_output=True,
            text=True,
            check=False,
        )
        if breach := re.search(pattern, run.stdout, re.MULTILINE):
            return breach[1]
        if run.returncode != 0:
            sys.exit(run.stdout + run.stderr)
    return None


def try_each(tree: Path, words: list[str]) -> bool:
    """Whether all were caught, of the rules whose name or check is among `words`."""
    add_switches(tree)
    print("| Rule broken | Noticed by | As |\n|---|---|---|")
    all_caught = True
    for number, (rule, patch) in enumerate(PATCHES.items()):
        if any(word in rule or word == patch["by"] for word in words):
            breach = first_breach(tree, number, patch)
            all_caught &= breach is not None
            found = f"{patch['by']} | `{breach}`" if breach else "**nothing** |"
            print(f"| {rule} | {found} |", flush=True)
    return all_caught


if __name__ == "__main__":
    sys.exit(not try_each(copy_tree(), sys.argv[1:] or [""]))
