//! Counting instructions, which no other load on the machine can change.

use std::process::Command;
use std::{env, fs};

use super::{Outcome, Workload};

const SIZE: u64 = 20_000;

/// Instructions for one unit of a workload. It runs this program under callgrind with
/// `once WORKLOAD SIZE`, at two sizes, so that starting up cancels out.
pub fn instructions_each(workload: &Workload) -> Outcome<u64> {
    Ok((count(workload, 2 * SIZE)? - count(workload, SIZE)?).div_ceil(SIZE))
}

fn count(workload: &Workload, size: u64) -> Outcome<u64> {
    let folder = env!("CARGO_TARGET_TMPDIR");
    let profile = format!("{folder}/callgrind.{}", workload.name);
    fs::create_dir_all(folder)?;
    let status = Command::new("valgrind")
        .args(["--quiet", "--tool=callgrind"])
        .arg(format!("--callgrind-out-file={profile}"))
        .arg(env::current_exe()?)
        .args(["once", workload.name, &size.to_string()])
        .status()
        .map_err(|why| format!("cannot run valgrind; is it installed? {why}"))?;
    if !status.success() {
        return Err(format!("valgrind ended with {status}").into());
    }
    let profile = fs::read_to_string(profile)?;
    let total = profile.lines().find_map(|it| it.strip_prefix("totals: "));
    Ok(total.ok_or("the profile has no total")?.parse()?)
}
