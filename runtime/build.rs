//! Lists the files of the runtime and of the library, so that a new one needs no entry anywhere.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut c_files = names_in("c", &["c", "h"])?;
    c_files.sort_by_key(|name| name != "runtime.c");
    write_table("c", &c_files, str::to_owned)?;

    let module_path = |name: &str| format!("std::{}", name.trim_end_matches(".tri"));
    write_table("std", &names_in("std", &["tri"])?, module_path)
}

fn names_in(folder: &str, extensions: &[&str]) -> io::Result<Vec<String>> {
    println!("cargo::rerun-if-changed={folder}");
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        // An editor's own files are hidden, or have another ending.
        let parts = name.rsplit_once('.').filter(|_| !name.starts_with('.'));
        if parts.is_some_and(|(_, extension)| extensions.contains(&extension)) {
            names.push(name);
        }
    }
    names.sort();
    Ok(names)
}

/// Writes `FOLDER.rs`, a slice that holds each file's key and text.
fn write_table(folder: &str, names: &[String], key: impl Fn(&str) -> String) -> io::Result<()> {
    let row = |name: &String| {
        let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/{folder}/{name}")"#);
        format!("({:?}, include_str!({path})),\n", key(name))
    };
    let rows: String = names.iter().map(row).collect();
    let out = env::var_os("OUT_DIR").expect("Cargo sets it");
    let table = Path::new(&out).join(format!("{folder}.rs"));
    fs::write(table, format!("&[\n{rows}]\n"))
}
