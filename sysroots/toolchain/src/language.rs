//! What C++ needs beyond C.

use std::path::Path;

use memchr::memmem;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};
use trimaran_files::extension_of;
use trimaran_targets::ObjectFormat;

use crate::flags::{Flag, parse};
use crate::{DriverKind, Error, LinkFlags, Toolchain, needs_unwinder};

/// How the symbols of a C++ library start: its personality, its ABI's functions, `new` and
/// `delete`, and the functions, tables and types of `std` and of the ABI's own namespace.
const LIBRARY_SYMBOLS: &[&str] = &[
    "__gxx_personality_",
    "__cxa_",
    "__dynamic_cast",
    "_Znw",
    "_Zna",
    "_Zdl",
    "_Zda",
    "_ZS",
    "_ZNS",
    "_ZNKS",
    "_ZTI",
    "_ZTTNS",
    "_ZTTS",
    "_ZTVNS",
    "_ZTVS",
    "_ZTVN10__cxxabi",
];

/// The C library has these.
const C_SYMBOLS: &[&str] = &["__cxa_atexit", "__cxa_finalize", "__cxa_thread_atexit_impl"];

/// Warnings that gcc only has for C, and complains of in C++.
const C_WARNINGS: &[&str] = &[
    "bad-function-cast",
    "c++-compat",
    "declaration-after-statement",
    "discarded-qualifiers",
    "implicit",
    "implicit-function-declaration",
    "implicit-int",
    "incompatible-pointer-types",
    "int-conversion",
    "missing-prototypes",
    "nested-externs",
    "old-style-declaration",
    "old-style-definition",
    "pointer-sign",
    "strict-prototypes",
];

/// What code needs beside the C library. Each includes those before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Runtime {
    /// Nothing.
    #[default]
    None,
    /// An unwinder.
    Unwinder,
    /// The C++ library.
    Cxx,
}

impl Runtime {
    /// What an object or an archive needs.
    pub fn needed_by(bytes: &[u8]) -> Runtime {
        if needs_cxx_library(bytes) {
            Runtime::Cxx
        } else if needs_unwinder(bytes) {
            Runtime::Unwinder
        } else {
            Runtime::None
        }
    }
}

/// Whether a symbol, as a linker's message spells it, is one of the C++ library's.
pub fn is_of_cxx_library(symbol: &str) -> bool {
    let marks = [
        "__cxa_",
        "__cxxabiv1",
        "__dynamic_cast",
        "__gxx_",
        "operator delete",
        "operator new",
        "std::",
    ];
    marks.iter().any(|mark| symbol.contains(mark))
}

/// Whether a file's extension says that it is C++.
pub fn is_cxx(path: &Path) -> bool {
    ["cc", "cpp", "cxx"].contains(&extension_of(path).as_str())
}

/// The flags for a C++ source: `cflags` without those that only C has, and then `cxxflags`.
pub fn flags_for_cxx(cflags: &[String], cxxflags: &[String]) -> Vec<String> {
    let is_for_c = |flag: &Flag| {
        let standard = flag.value_of("-std=");
        let warning = ["-Wno-error=", "-Werror=", "-Wno-", "-W"];
        let warning = warning.iter().find_map(|start| flag.value_of(start));
        standard.is_some_and(|standard| !standard.contains("++"))
            || warning.is_some_and(|warning| C_WARNINGS.contains(&warning))
            || ["-ansi", "-fgnu89-inline"].contains(&flag.name())
    };
    let shared = parse(cflags).filter(|flag| !is_for_c(flag));
    shared
        .flat_map(|flag| flag.0)
        .chain(cxxflags)
        .cloned()
        .collect()
}

/// Whether an object or an archive uses a symbol that the C++ library defines.
fn needs_cxx_library(bytes: &[u8]) -> bool {
    let holds = |text: &&str| memmem::find(bytes, text.as_bytes()).is_some();
    if !["_Z", "__cxa_", "__gxx_", "__dynamic_cast"]
        .iter()
        .any(holds)
    {
        return false;
    }
    if let Ok(archive) = ArchiveFile::parse(bytes) {
        let mut members = archive.members().flatten().flat_map(|it| it.data(bytes));
        return members.any(needs_cxx_library);
    }
    let Ok(file) = object::File::parse(bytes) else {
        // Bitcode and WebAssembly hold their names as plain text.
        return LIBRARY_SYMBOLS.iter().any(holds);
    };
    let prefix_length = usize::from(file.format() == object::BinaryFormat::MachO);
    let undefined = file.symbols().filter(ObjectSymbol::is_undefined);
    let mut names = undefined.filter_map(|symbol| symbol.name().ok()?.get(prefix_length..));
    names.any(|name| {
        LIBRARY_SYMBOLS.iter().any(|start| name.starts_with(start)) && !C_SYMBOLS.contains(&name)
    })
}

/// The language of the last `-x`.
pub(crate) fn named_language(arguments: &[String]) -> Option<&str> {
    parse(arguments).filter_map(|it| it.value_of("-x")).last()
}

impl Toolchain {
    /// The flag that links a runtime, where the driver needs one.
    pub fn library_for(&self, runtime: Runtime) -> Option<&'static str> {
        match runtime {
            Runtime::Cxx => Some(self.cxx_library()),
            // clang and gcc always offer an unwinder. zig builds one, which takes a while, when asked.
            Runtime::Unwinder if self.driver.kind == DriverKind::Zig => Some("-lunwind"),
            Runtime::Unwinder | Runtime::None => None,
        }
    }

    /// The flag that links the driver's C++ library.
    pub(crate) fn cxx_library(&self) -> &'static str {
        let is_macos = self.target.system().object_format == ObjectFormat::MachO;
        if self.driver.kind == DriverKind::Zig || is_macos {
            "-lc++"
        } else {
            "-lstdc++"
        }
    }

    /// Has zig build the target's C++ library, which takes minutes the first time.
    pub fn prepare_cxx(&self) -> Result<(), Error> {
        if self.driver.kind == DriverKind::Zig {
            let flags = LinkFlags(vec![self.cxx_library().into()]);
            self.linkage(&flags)?;
            self.prepare_driver(&flags)?;
        }
        Ok(())
    }

    /// What makes the C driver compile C++.
    pub(crate) fn cxx_arguments(&self) -> Vec<String> {
        let language = ["-x", "c++"].map(String::from);
        self.cxx_headers().into_iter().chain(language).collect()
    }

    /// zig only offers the library's headers to a program that will link it.
    pub(crate) fn cxx_headers(&self) -> Option<String> {
        let has_them = self.driver.kind == DriverKind::Zig && self.target.board().is_none();
        has_them.then(|| self.cxx_library().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_both_languages_have_reaches_cxx() {
        let words = |line: &str| line.split(' ').map(String::from).collect::<Vec<_>>();
        let cflags = words("-I inc -std=gnu11 -DA -Wall -Werror=implicit-int -Wno-pointer-sign");
        let flags = flags_for_cxx(&cflags, &words("-std=c++20"));
        assert_eq!(flags, words("-I inc -DA -Wall -std=c++20"));
    }
}
