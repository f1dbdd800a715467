//! Has the linker lay out a release build by `layout.ld`, which lowers the daemon's memory.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=layout.ld");
    let is = |name, value| env::var(name).is_ok_and(|it| it == value);
    if is("PROFILE", "release") && is("CARGO_CFG_TARGET_OS", "linux") {
        let folder = env!("CARGO_MANIFEST_DIR");
        println!("cargo::rustc-link-arg-bins=-T{folder}/layout.ld");
    }
}
