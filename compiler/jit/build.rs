//! Builds Tri's runtime for this machine as a shared library, which the crate embeds.

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=src/cells.c");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    for (name, text) in trimaran_runtime::C_FILES {
        fs::write(out.join(name), text).expect("OUT_DIR can be written");
    }
    let mut compiler = cc::Build::new()
        .pic(true)
        .warnings(false)
        .include(&out)
        .get_compiler()
        .to_command();
    compiler.args(["-shared", "-pthread", "src/cells.c", "-o"]);
    let status = compiler.arg(out.join("runtime.so")).status();
    assert!(
        status.expect("the C compiler starts").success(),
        "the runtime does not compile"
    );
}
