//! Has the linker lay out a release build by `layout.ld`, which lowers the daemon's memory.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=layout.ld");
    if env::var("PROFILE").is_ok_and(|it| it == "release") {
        let folder = env!("CARGO_MANIFEST_DIR");
        println!("cargo::rustc-link-arg-bins=-T{folder}/layout.ld");
    }
}
