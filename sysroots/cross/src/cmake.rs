//! CMake's toolchain file.

use std::path::{Path, PathBuf};

use trimaran_sysroots::LIBC_PARTS;
use trimaran_targets::Kernel;

use crate::environment::write;
use crate::{Environment, Toolchain, WriteError};

/// Programs are this machine's, and all else is the target's. The linker is not asked for the files
/// that it read, because zig's cannot tell.
const RULES: &str = "\
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_LINK_DEPENDS_USE_LINKER FALSE)
";

const EMPTY_ARCHIVE: &str = "!<arch>\n";

pub(crate) fn set_up(
    toolchain: &Toolchain,
    environment: &mut Environment,
) -> Result<(), WriteError> {
    let path = environment.cmake_toolchain_file.clone();
    let roots = search_roots(toolchain, environment.folder())?;
    write(&path, &text(toolchain, &roots), 0o644)?;
    environment.set("CMAKE_TOOLCHAIN_FILE", path);
    Ok(())
}

/// The folders below which `find_path` and its kin look, in their order.
fn search_roots(toolchain: &Toolchain, folder: &Path) -> Result<Vec<PathBuf>, WriteError> {
    let mut roots = Vec::from_iter(toolchain.project.clone());
    if let Some(headers) = &toolchain.bundled_headers {
        roots.extend_from_slice(headers);
        // Such a compiler links all of its C library unasked, and has no files for
        // `find_library(MATH m)` to find. Empty archives stand in for them, as they do in musl.
        if toolchain.target.platform.is_linux() {
            let libc = folder.join("libc");
            for name in LIBC_PARTS {
                write(&libc.join(format!("lib/lib{name}.a")), EMPTY_ARCHIVE, 0o644)?;
            }
            roots.push(libc);
        }
    }
    // With no root at all, CMake would search this machine's folders.
    roots.push(toolchain.sysroot.as_deref().unwrap_or(folder).to_owned());
    Ok(roots)
}

fn text(toolchain: &Toolchain, roots: &[PathBuf]) -> String {
    let target = &toolchain.target;
    let path = |path: &Path| quoted(&path.to_string_lossy());
    let (system, processor) = match (target.system().kernel, target.architecture.name) {
        (Kernel::Linux, _) => ("Linux", target.architecture.uname),
        (Kernel::Nt, "x86_64") => ("Windows", "AMD64"),
        (Kernel::Nt, name) => ("Windows", name),
        (Kernel::Darwin, "aarch64") => ("Darwin", "arm64"),
        (Kernel::Darwin, name) => ("Darwin", name),
        (Kernel::Wasi, name) => ("WASI", name),
        (Kernel::None, _) => ("Generic", target.architecture.uname),
    };
    let mut lines = vec![
        format!("set(CMAKE_SYSTEM_NAME {system})"),
        format!("set(CMAKE_SYSTEM_PROCESSOR {processor})"),
        format!("set(CMAKE_C_COMPILER {})", path(&toolchain.cc)),
        format!("set(CMAKE_CXX_COMPILER {})", path(&toolchain.cxx)),
    ];
    // The variables of each language are the ones that link-time optimisation uses.
    for (name, program) in [("AR", &toolchain.ar), ("RANLIB", &toolchain.ranlib)] {
        for owner in ["CMAKE", "CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER"] {
            let program = path(program);
            lines.push(format!("set({owner}_{name} {program} CACHE FILEPATH \"\")"));
        }
    }
    if target.platform.is_linux() {
        let multiarch = target.gnu_triple().replace("i686", "i386");
        lines.push(format!("set(CMAKE_LIBRARY_ARCHITECTURE {multiarch})"));
    }
    for root in roots {
        lines.push(format!("list(APPEND CMAKE_FIND_ROOT_PATH {})", path(root)));
    }
    for folder in toolchain.bundled_headers.iter().flatten() {
        let folder = path(folder);
        lines.push(format!("list(APPEND CMAKE_SYSTEM_INCLUDE_PATH {folder})"));
    }
    if let Some(words) = toolchain.emulator_words() {
        let words: Vec<String> = words.iter().map(|word| quoted(word)).collect();
        let words = words.join(" ");
        lines.push(format!("set(CMAKE_CROSSCOMPILING_EMULATOR {words})"));
    }
    lines.join("\n") + "\n" + RULES
}

/// One element of a list.
fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        if matches!(c, '\\' | '"' | '$' | ';') {
            quoted.push('\\');
        }
        quoted.push(c);
    }
    quoted + "\""
}
