//! What Trimaran knows of a driver's flags: whom each is for, and which are safe to cache.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// Flags whose value may be the next word.
const WITH_VALUE: &[&str] = &[
    "--param",
    "--sysroot",
    "-B",
    "-D",
    "-I",
    "-L",
    "-MF",
    "-MQ",
    "-MT",
    "-T",
    "-U",
    "-Xassembler",
    "-Xclang",
    "-Xlinker",
    "-Xpreprocessor",
    "-arch",
    "-e",
    "-framework",
    "-idirafter",
    "-imacros",
    "-include",
    "-include-pch",
    "-install_name",
    "-iquote",
    "-isysroot",
    "-isystem",
    "-l",
    "-mllvm",
    "-o",
    "-target",
    "-u",
    "-x",
    "-z",
];

/// The part of a build that acts on a flag.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Says what C means, or how it is checked. IR has no use for it.
    Language,
    /// Changes the code that clang makes of C, before LLVM sees it.
    Instrumentation,
    /// Changes what LLVM makes of any code.
    CodeGeneration,
    /// For the linker alone.
    Link,
    /// For the driver, in every step.
    Driver,
}

/// Each pattern matches the start of a flag, and the first that does decides.
const ROLES: &[(&str, Role)] = &[
    (
        "--ld-path|-[LTlz]|-Wl,|-Xlinker|-fuse-ld|-(no-)?pie|-rdynamic|-static|-shared|-nostdlib(\\+\\+)?$|-nodefaultlibs|-s$|-u($|[^n])",
        Role::Link,
    ),
    ("-[DIUWixw]|-ansi|-g|-pedantic|-std", Role::Language),
    ("-fsanitize=leak$", Role::Driver),
    (
        "--coverage|-pg$|-f(sanitize=|sanitize-coverage|stack-protector|stack-clash|cf-protection|trapv|profile|test-coverage|instrument|fast-math|trivial-auto-var-init)|-mbranch-protection",
        Role::Instrumentation,
    ),
    (
        "-f(no-)?((un)?signed-|wrapv|strict-|builtin|common|diagnostics|color|freestanding|gnu|ms-|dollars|short-|permissive|visibility|exceptions|rtti|math-errno|fp-contract|excess-precision|rounding-math|max-errors|error-limit|[a-z]*-prefix-map|pi[ce]|PI[CE])|-fno-(sanitize|stack-protector|fast-math|lto)|-fsanitize-",
        Role::Language,
    ),
    ("-[Ofm]|-Xclang", Role::CodeGeneration),
];

/// The flags of the compiler that also choose a library or a way to link. zig builds its C library
/// anew for each optimisation level and CPU that it is asked to link with, so those stay out.
const ALSO_FOR_LINKER: &str = "--coverage|-pg$|-f(no-)?(lto|sanitize|openmp|profile)|-m";
const NEVER_FOR_LINKER: &str = "-m(arch|cpu|tune|llvm)";

/// Whole flags that read no file which the tool does not report, write none, and give the same
/// output on every machine. A step with any other flag is not cached.
const UNDERSTOOD: &str = r"(?x)
      -[BDILTUlu].* | -i(dirafter|macros|nclude|quote|system)\ .* | -isystem.* | -iquote.*
    | -O.* | -g([0-3]|gdb[0-3]?|dwarf(-[2-5])?|line-tables-only)? | -w | -W[^,]* | -std=.* | -ansi
    | -pedantic(-errors)? | -pipe | -pthread | -Qunused-arguments | -nostd(inc|lib)(\+\+)? | -nostartfiles
    | -nodefaultlibs | -shared | -x\ ?(c|c\+\+|assembler-with-cpp) | -g(no-)?record-gcc-switches
    | -m[a-z0-9.-]+(=[^\ /]*)? | --target=.* | -target\ .* | --sysroot.* | --gcc-toolchain=.*
    | -f(no-)?(
          (un)?signed-(char|bitfields|zeros) | wrapv | trapv | strict-[a-z-]+ | builtin(-\w+)? | common
        | freestanding | gnu89-inline | ms-extensions | short-(enums|wchar) | permissive | exceptions
        | pi[ce] | PI[CE] | plt | (function|data)-sections | omit-frame-pointer | inline(-functions)?
        | (asynchronous-)?unwind-tables | unroll-loops | (tree-|slp-)?vectorize | optimize-sibling-calls
        | delete-null-pointer-checks | stack-protector(-strong|-all)? | stack-clash-protection
        | fast-math | math-errno | rounding-math | trapping-math | finite-math-only | color-diagnostics
        | rtti | visibility-inlines-hidden | threadsafe-statics | sized-deallocation | char8_t | coroutines
        | semantic-interposition | caret-diagnostics | diagnostics-show-option | ident | asm
        | (message-length | random-seed | template-(depth|backtrace-limit) | constexpr-(depth|steps))=.*
        | (sanitize(-trap|-recover)? | visibility | fp-contract | excess-precision | cf-protection
           | trivial-auto-var-init | diagnostics-color | max-errors | error-limit
           | (file|debug|macro)-prefix-map | use-ld)(=.*)?
      ) | -fno-lto
    | -static(-pie|-libgcc|-libstdc\+\+)? | -(no-)?pie | -rdynamic | -s | -z\ ?[^\ ]*";

/// The same for the linker's own flags.
const UNDERSTOOD_BY_LINKER: &str = r"(?x)
      --?(no-)?(as-needed | gc-sections | whole-archive | export-dynamic | undefined | fatal-warnings | relax)
    | --(start|end)-group | -B(static|dynamic|symbolic) | -[EsSx] | -O[0-9] | -[eTuz].* | -[lL].*
    | --?(wrap | defsym | entry | undefined | rpath | stack | script | version-script | dynamic-list
         | dynamic-linker | hash-style | icf | subsystem | unresolved-symbols)(=.*)?
    | --?soname(=.*)? | -h | --(no-)?(allow-shlib-undefined | undefined-version | eh-frame-hdr)
    | --(enable|disable)-new-dtags | -Bsymbolic-functions | --fix-cortex-a53-843419
    | --build-id(=(none|sha1|md5|fast))? | --strip-(all|debug) | --allow-multiple-definition";

/// A flag with its value.
#[derive(Debug, Clone, Copy)]
pub struct Flag<'a>(pub &'a [String]);

/// Groups words into flags.
pub fn parse(mut words: &[String]) -> impl Iterator<Item = Flag<'_>> {
    std::iter::from_fn(move || {
        let has_value = WITH_VALUE.contains(&words.first()?.as_str()) && words.len() > 1;
        words.split_off(..1 + usize::from(has_value)).map(Flag)
    })
}

impl<'a> Flag<'a> {
    pub fn name(self) -> &'a str {
        &self.0[0]
    }

    /// The value of this flag if it is `name`, whether that is attached or the next word.
    pub fn value_of(self, name: &str) -> Option<&'a str> {
        match self.0 {
            [own, value] => (own == name).then_some(value),
            _ => self.name().strip_prefix(name).filter(|it| !it.is_empty()),
        }
    }

    /// The folder that this adds to the search for headers, where that is a plain path.
    pub fn header_folder(self) -> Option<&'a str> {
        let names = ["-I", "-idirafter", "-iquote", "-isystem"];
        let folder = names.iter().find_map(|name| self.value_of(name));
        folder.filter(|folder| !folder.starts_with(['=', '$', '-']))
    }

    pub fn role(self) -> Role {
        static STARTS: LazyLock<Vec<Regex>> =
            LazyLock::new(|| ROLES.iter().map(|(pattern, _)| start(pattern)).collect());
        let row = STARTS
            .iter()
            .position(|start| start.is_match(self.name().as_bytes()));
        row.map_or(Role::Driver, |row| ROLES[row].1)
    }

    pub fn reaches_linker(self) -> bool {
        static ALSO: LazyLock<Regex> = LazyLock::new(|| start(ALSO_FOR_LINKER));
        static NEVER: LazyLock<Regex> = LazyLock::new(|| start(NEVER_FOR_LINKER));
        matches!(self.role(), Role::Link | Role::Driver)
            || (ALSO.is_match(self.name().as_bytes()) && !NEVER.is_match(self.name().as_bytes()))
    }

    pub fn is_understood(self) -> bool {
        static WHOLE: LazyLock<Regex> = LazyLock::new(|| start(&format!("(?:{UNDERSTOOD})$")));
        let is_file = !self.name().starts_with(['-', '@']);
        if !self.linker_arguments().is_empty() {
            return self.unknown_linker_argument().is_none();
        }
        is_file
            || (!self.name().ends_with("=native") && WHOLE.is_match(self.0.join(" ").as_bytes()))
    }

    /// The first flag that this hands to the linker and that Trimaran does not know.
    pub fn unknown_linker_argument(self) -> Option<&'a str> {
        static WHOLE: LazyLock<Regex> =
            LazyLock::new(|| start(&format!("(?:{UNDERSTOOD_BY_LINKER})$")));
        let mut arguments = self.linker_arguments().into_iter();
        arguments.find(|word| word.starts_with(['-', '@']) && !WHOLE.is_match(word.as_bytes()))
    }

    pub fn linker_arguments(self) -> Vec<&'a str> {
        match (self.name().strip_prefix("-Wl,"), self.0) {
            (Some(list), _) => list.split(',').collect(),
            (None, [name, value]) if name == "-Xlinker" => vec![value],
            _ => Vec::new(),
        }
    }
}

fn start(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u)^(?:{pattern})")).expect("the pattern is valid")
}
