//! The dynamic loader, whose failures are the toolchain's and not the program's.

use std::path::{Path, PathBuf};

use trimaran_process::{Ending, Finished};
use trimaran_targets::Target;

use crate::{Error, elf, messages};

/// Starts the last line of a program that another one started, and that QEMU never got to run.
pub const CHILD_NOT_STARTED: &str = "trimaran: cannot start a foreign program: ";

/// Which of `roots`, or else `/`, holds the loader that the program asks for. Looking first
/// matters: QEMU's own complaint is an exit code like any other.
pub fn root<'a>(
    target: &Target,
    program: &[u8],
    roots: &'a [PathBuf],
) -> Result<Option<&'a Path>, Error> {
    let loader = elf::interpreter(program);
    loader
        .map(|loader| root_of(target, &loader, roots))
        .transpose()
}

/// Which of `roots`, or else `/`, holds `loader`.
pub fn root_of<'a>(target: &Target, loader: &str, roots: &'a [PathBuf]) -> Result<&'a Path, Error> {
    let mut roots = roots.iter().map(PathBuf::as_path).chain([Path::new("/")]);
    let root = roots.find(|root| root.join(loader.trim_start_matches('/')).is_file());
    root.ok_or_else(|| missing(target, &format!("dynamic loader {loader}")))
}

/// The first of `roots` with any loader, for programs that are yet to be built.
pub fn any_root(roots: &[PathBuf]) -> Option<&PathBuf> {
    let is_loader = |name: &str| name.starts_with("ld") && name.contains(".so.");
    let has_loader = |folder: PathBuf| {
        let mut entries = folder.read_dir().into_iter().flatten().flatten();
        entries.any(|entry| is_loader(&entry.file_name().to_string_lossy()))
    };
    roots
        .iter()
        .find(|root| has_loader(root.join("lib")) || has_loader(root.join("lib64")))
}

pub fn missing(target: &Target, what: &str) -> Error {
    let debian = target.architecture.debian;
    let remedy = if target.system().needs_loader {
        format!("run `trimaran setup --target {target}` or `apt-get install libc6-{debian}-cross`")
    } else {
        "link static libraries only".to_owned()
    };
    Error::Toolchain(format!(
        "the {what} of {target} is missing: {remedy}, or set `sysroot` in trimaran.toml"
    ))
}

/// Words of a loader's complaint, and what to do about it. The first fit counts.
const MENDS: &[(&[&str], &str)] = &[
    (
        &[
            "wrong ELF class",
            "invalid ELF header",
            "ELF file ",
            "Exec format error",
        ],
        "that library is for another machine. Give the target its own with `trimaran sysroot add`",
    ),
    (
        &[": version `"],
        "the library that was found is older than the one that was linked against. Give the \
         target a newer `sysroot`, or build for an older glibc with a name such as \
         `aarch64-linux-gnu.2.17`",
    ),
    (
        &["undefined symbol", "symbol not found"],
        "the library that was found is not the one that was linked against. Put that one in the \
         target's `sysroot`, or first in `env = { LD_LIBRARY_PATH = \"FOLDER\" }`",
    ),
    (
        &["shared object file", "Error loading shared library"],
        "the loader does not look where the linker did. Add the library to the target with \
         `trimaran sysroot add`, name its folder in `env = { LD_LIBRARY_PATH = \"{root}/FOLDER\" }`, \
         or link its `.a` instead",
    ),
    (
        &[":import_dll "],
        "put the DLL in the `lib` folder of the target's `sysroot`, or link a static library",
    ),
];

/// Fails with the loader's complaint if it could not start the program, or find a function for it.
pub fn check(finished: &Finished) -> Result<(), Error> {
    let is_complaint = |line: &String| match finished.ending {
        Ending::Exited(127) => {
            line.contains(": error while loading shared libraries: ")
                || line.contains(": symbol lookup error: ")
                || line.contains(": relocation error: ")
                || line.starts_with("Inconsistency detected by ld.so: ")
                || line.starts_with("Error loading shared library ")
                || line.starts_with("Error relocating ")
                || line.starts_with(CHILD_NOT_STARTED)
        }
        Ending::Exited(1) => {
            line.contains(": version `") && line.contains("' not found (required by ")
        }
        _ => false,
    };
    if !messages::last_lines(finished).any(|line| is_complaint(&line)) {
        return Ok(());
    }
    // musl goes on after a missing library, and lists each symbol that it would have had.
    let first = messages::final_lines(finished).filter(is_complaint).last();
    Err(not_loaded(&first.unwrap_or_default()))
}

/// The error for a loader's complaint, with the mend on its second line if one is known.
pub fn not_loaded(complaint: &str) -> Error {
    let fits = |(words, _): &&(&[&str], &str)| words.iter().any(|w| complaint.contains(w));
    Error::NotLoaded {
        complaint: complaint.to_owned(),
        mend: MENDS.iter().find(fits).map(|(_, mend)| *mend),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::messages::tests::finished;

    #[test]
    fn a_complaint_is_an_error_with_its_mend() {
        let loading = "p: error while loading shared libraries: libz.so.1:";
        for (code, stderr, mend) in [
            (
                127,
                &*format!("{loading} cannot open shared object file"),
                "sysroot add",
            ),
            (
                127,
                &format!("{loading} wrong ELF class: ELFCLASS64"),
                "another machine",
            ),
            (
                127,
                "p: symbol lookup error: p: undefined symbol: f",
                "not the one",
            ),
            (
                1,
                "p: libc.so.6: version `GLIBC_2.38' not found (required by p)",
                "older glibc",
            ),
            (
                127,
                "Error loading shared library libz.so.1: No such file\n\
                 Error relocating p: crc32: symbol not found",
                "sysroot add",
            ),
        ] {
            let error = check(&finished(Ending::Exited(code), "", stderr))
                .unwrap_err()
                .to_string();
            let note = error.lines().nth(1).unwrap();
            assert!(note.starts_with("note: ") && note.contains(mend), "{error}");
            assert!(check(&finished(Ending::Exited(0), "", stderr)).is_ok());
        }
    }
}
