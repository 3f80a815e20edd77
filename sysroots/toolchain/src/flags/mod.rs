//! The user's flags: each reaches the steps that it concerns, and takes effect or is refused.

mod ir;
mod table;
pub(crate) mod target;
pub(crate) mod zig;

use std::path::{Path, PathBuf};

use trimaran_files::path_argument;
use trimaran_targets::Profile;

use crate::{DriverKind, Error, Toolchain};
pub use ir::IrFlags;
pub(crate) use table::{Flag, Role, parse};

/// Flags whose value is a path.
const WITH_PATH: &[&str] = &[
    "-I",
    "-L",
    "-idirafter",
    "-imacros",
    "-include",
    "-iquote",
    "-isystem",
];

/// What the driver is told when it links, after the objects.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct LinkFlags(pub(crate) Vec<String>);

impl LinkFlags {
    /// Whether they name LLVM's C++ library, which zig builds on first use.
    pub(crate) fn link_libcxx(&self) -> bool {
        self.0.iter().any(|flag| flag == "-lc++")
    }

    /// Each of `libs` is a name such as `pthread`, a path, or a flag.
    ///
    /// Unless the flags have a run path of their own, the program finds a shared library that is
    /// named by its path: where it is now or, if the program `ships`, beside itself.
    pub fn new(cflags: &[String], libs: &[String], root: &Path, ships: bool) -> LinkFlags {
        let has_run_path = cflags
            .iter()
            .chain(libs)
            .any(|word| word.contains("-rpath"));
        let for_linker = parse(cflags).filter(|flag| flag.reaches_linker());
        let mut flags: Vec<String> = for_linker.flat_map(|flag| from_root(flag, root)).collect();
        for lib in parse(libs) {
            let name = lib.name();
            if name.starts_with('-') {
                flags.extend(from_root(lib, root));
            } else if is_shared_library(name) && (ships || has_run_path) {
                flags.push(name.into());
                if !has_run_path {
                    flags.push("-Wl,-rpath,$ORIGIN".into());
                }
            } else if is_shared_library(name) {
                // A library that has no soname is known to the program by the path given here.
                let path = root.join(name);
                let folder = path.parent().unwrap_or(root).display().to_string();
                flags.push(path.display().to_string());
                flags.extend(["-Xlinker", "-rpath", "-Xlinker", &folder].map(String::from));
            } else if name.contains('/') || name.ends_with(".a") || name.ends_with(".o") {
                flags.push(path_from_root(name, root));
            } else {
                flags.push(format!("-l{name}"));
            }
        }
        LinkFlags(flags)
    }
}

/// Whether the name ends in `.so`, or in that and a version.
fn is_shared_library(name: &str) -> bool {
    let is_version = |c: char| c == '.' || c.is_ascii_digit();
    name.trim_end_matches(is_version).ends_with(".so")
}

/// The user's flags without those that a compiler would warn of as unused.
pub(crate) fn for_compiler(cflags: &[String], root: &Path) -> Vec<String> {
    let flags = parse(cflags).filter(|flag| flag.role() != Role::Link);
    flags.flat_map(|flag| from_root(flag, root)).collect()
}

/// The flags without the header folders that `is_dropped` picks, and those folders from the root.
pub fn split_header_folders(
    flags: &[String],
    root: &Path,
    is_dropped: impl Fn(&Path) -> bool,
) -> (Vec<String>, Vec<PathBuf>) {
    let (mut kept, mut folders) = (Vec::new(), Vec::new());
    for flag in parse(flags) {
        let folder = flag.header_folder().map(Path::new);
        let folder = folder.map(|folder| folder.strip_prefix(root).unwrap_or(folder));
        match folder.map(|folder| folder.strip_prefix(".").unwrap_or(folder)) {
            Some(folder) if is_dropped(folder) => folders.push(folder.to_owned()),
            _ => kept.extend_from_slice(flag.0),
        }
    }
    (kept, folders)
}

/// Whether a step with these flags may be cached.
pub(crate) fn are_understood(flags: &[String]) -> bool {
    parse(flags).all(Flag::is_understood)
}

/// `-I{root}/inc` becomes `-Iinc`, which is the same in every checkout.
fn from_root(flag: Flag, root: &Path) -> Vec<String> {
    let attached = |name: &&str| {
        Some((*name, flag.name().strip_prefix(name)?))
            .map(|(name, path)| format!("{name}{}", path_from_root(path, root)))
    };
    match flag.0 {
        [name, path] if WITH_PATH.contains(&name.as_str()) => {
            vec![name.clone(), path_from_root(path, root)]
        }
        [word] => vec![WITH_PATH.iter().find_map(attached).unwrap_or(word.clone())],
        words => words.to_vec(),
    }
}

fn path_from_root(path: &str, root: &Path) -> String {
    match Path::new(path).strip_prefix(root) {
        Ok(inside) => path_argument(inside).display().to_string(),
        Err(_) => path.to_owned(),
    }
}

impl Toolchain {
    /// The profile's flags, the target's, and then the user's, which win.
    pub(crate) fn compiler_arguments(
        &self,
        cflags: &[String],
        profile: Profile,
    ) -> Result<Vec<String>, Error> {
        let level = match profile {
            Profile::Debug => ["-O0", "-g"],
            Profile::Release => ["-O2", "-g0"],
        };
        let level = level.map(String::from);
        if self.driver.kind == DriverKind::Zig {
            return self.arguments_for_zig(level, cflags);
        }
        Ok([&level[..], &self.compile_flags, cflags].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split_whitespace().map(String::from).collect()
    }

    #[test]
    fn each_flag_reaches_the_steps_that_it_concerns() {
        let cflags = words(
            "-I /p/inc -I/p -DX=/p -O1 -Wall -Wl,-z,now -L lib -pthread -fwrapv -flto -static",
        );
        let (libs, root) = (words("z /p/vendor/libv.a -lq libs.so.1"), Path::new("/p"));
        assert_eq!(
            for_compiler(&cflags, root),
            words("-I inc -I./ -DX=/p -O1 -Wall -pthread -fwrapv -flto")
        );
        assert_eq!(
            LinkFlags::new(&cflags, &libs, root, true).0.join(" "),
            "-Wl,-z,now -L lib -pthread -flto -static -lz vendor/libv.a -lq libs.so.1 -Wl,-rpath,$ORIGIN"
        );
    }

    #[test]
    fn only_flags_whose_inputs_are_known_are_understood() {
        let known =
            "-O3 -g -Wall -Werror=x -D A=1 -include a.h -fno-common -mavx2 -Wl,-z,now,--wrap=f a.a";
        assert!(are_understood(&words(known)));
        for unknown in [
            "@flags",
            "-fprofile-use",
            "-fplugin=p.so",
            "-fsanitize-ignorelist=l",
            "-march=native",
            "-mllvm -x",
            "-Xclang -load",
            "-Wa,-I.",
            "-Wp,-MD",
            "-include-pch",
            "-gsplit-dwarf",
            "-flto",
            "-specs=s",
            "-Wl,-Map=m",
            "-Wl,--build-id=uuid",
            "-Xlinker @more",
        ] {
            assert!(!are_understood(&words(unknown)), "{unknown}");
        }
    }
}
