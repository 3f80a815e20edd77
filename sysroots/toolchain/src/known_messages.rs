//! The messages of zig, clang, gcc, lld and GNU ld that have a known mend.

use regex::Regex;

use crate::flags::zig::OTHER_DRIVER;

/// What is known about a message of a compiler or a linker.
#[derive(Debug, Clone, Copy)]
pub struct KnownMessage {
    pattern: &'static str,
    /// How to mend it.
    pub note: &'static str,
    /// The tool could not do what it was asked, so nothing is known about the program.
    pub blames_toolchain: bool,
}

/// `TOOL` stands for the start of an error that is the tool's own and has no place in a source,
/// and `UNDEFINED` for the start of a complaint about a missing symbol.
const TABLE: &[KnownMessage] = &[
    refusal("TOOL unsupported linker (arg|extension flag)", OTHER_DRIVER),
    refusal(
        "TOOL (unknown (target )?CPU|invalid arch name|(unsupported|bad|unknown) .*-m(arch|cpu|tune))",
        "choose the CPU with `cpu` and `features` under `[target.NAME]`, in LLVM's names, or give the flag only to the targets that have it",
    ),
    refusal(
        "TOOL ((?i:unknown clang option)|unknown argument|unsupported option|unrecognized (command.line )?option)",
        "this driver or its linker does not know the flag. Give it only to the targets that do, or name another driver with `cc` or --cc",
    ),
    refusal(
        r"TOOL cannot (find|open) \S*(libclang_rt|lib[almt]san|libubsan|-l[almt]san|-lubsan|-lgcov)",
        "the driver's runtime library for this sanitizer or profiler is not installed for the target",
    ),
    hint(
        "TOOL (unable to find .*library|cannot find -l)",
        "a library must be built for each target: give its folder with `-L`, or get it with `trimaran sysroot install` or `trimaran sysroot add`",
    ),
    hint(
        "UNDEFINED (_Unwind_|__gcc_personality)",
        "the program needs an unwinder: with zig, add \"unwind\" to `libs`",
    ),
    hint(
        "UNDEFINED (__cxa_|__gxx_personality|operator (new|delete)|std::)",
        "code that was compiled for another C++ library does not link. zig has LLVM's libc++, and clang and gcc have GNU's libstdc++",
    ),
    hint(
        "UNDEFINED (__(a|hwa|m|t|ub)san_|__gcov_|llvm_gcda_|__llvm_profile)",
        "instrumented code needs its runtime: put the same `-fsanitize` or `--coverage` in `cflags`. zig only has those of `-fsanitize=undefined` and `thread`, and clang and gcc have the others",
    ),
    hint(
        "UNDEFINED __atomic_",
        "this target does such atomics in a library: add \"atomic\" to `libs`",
    ),
    hint(
        r"undefined reference.*@GLIBC_|UNDEFINED (__isoc23_|stat64|fstat64)",
        "a library needs a newer glibc than the link has. With zig, name the version in the target, as in `aarch64-linux-gnu.2.36`",
    ),
    hint(
        "TOOL (using shared libraries requires dynamic linking|attempted static link of dynamic object)",
        "programs for musl are static. Use a static library, or a `-linux-gnu` target",
    ),
    hint(
        "TOOL .*(is incompatible with|file in wrong format|skipping incompatible)",
        "an object or a library is for another machine. Put `{target}` in its path, and build one for each target",
    ),
    hint(
        "TOOL .*recompile with -fPI[CE]",
        "build that object with `-fPIC`, or add `-no-pie` to `cflags`",
    ),
    hint(
        "relocation (truncated to fit|.* out of range)",
        "code and data are too far apart for the code model. Allocate large arrays at run time, or choose a larger model with `-mcmodel`",
    ),
];

const fn refusal(pattern: &'static str, note: &'static str) -> KnownMessage {
    KnownMessage {
        pattern,
        note,
        blames_toolchain: true,
    }
}

const fn hint(pattern: &'static str, note: &'static str) -> KnownMessage {
    KnownMessage {
        pattern,
        note,
        blames_toolchain: false,
    }
}

/// The known messages in what a compiler or a linker said when it failed.
pub fn known_messages(log: &str) -> impl Iterator<Item = KnownMessage> {
    static PATTERNS: std::sync::LazyLock<Vec<Regex>> = std::sync::LazyLock::new(|| {
        let compile = |row: &KnownMessage| {
            let pattern = row
                .pattern
                .replace("TOOL ", r"(?m)^([^\s:]+: )*(fatal )?(error: )?");
            let pattern = pattern.replace("UNDEFINED ", "undefined (symbol: |reference to .)_?");
            Regex::new(&pattern).expect("the pattern is valid")
        };
        TABLE.iter().map(compile).collect()
    });
    let rows = TABLE.iter().zip(PATTERNS.iter());
    rows.filter(|(_, pattern)| pattern.is_match(log))
        .map(|(row, _)| *row)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sources_own_words_are_not_the_tools() {
        let blames = |log| known_messages(log).any(|known| known.blames_toolchain);
        assert!(blames("clang-22: error: unknown argument: '-fx'"));
        assert!(blames("/usr/bin/ld: unrecognized option '--x'"));
        assert!(!blames(
            "a.c:1:2: error: unknown argument\n    1 | #error unknown argument"
        ));
    }
}
