//! Makes a compiler report the inputs that its dependency file leaves out.
//!
//! No compiler lists the clock, a file that `__has_include` did not find, or (gcc's assembler
//! aside) a file that `.incbin` read. Searching sources for those words cannot be made right, since
//! macros can spell them in any way. So a forced header redefines each as an error. A compilation
//! that gets past the header has used none of them, and gives the code that it would without it.

use std::sync::LazyLock;

use crate::language::named_language;

/// The name of the forced header.
pub const HEADER: &str = "trimaran-tripwires.h";

const PREPROCESSOR: &str = "trimaran_preprocessor_tripwire";
const HAS_INCLUDE: &str = "trimaran_has_include_tripwire";
const ASSEMBLER: &str = "trimaran_assembler_tripwire";

const BUILT_IN_MACROS: [&str; 4] = ["__DATE__", "__TIME__", "__TIMESTAMP__", "__has_embed"];

/// Which tripwires a compilation has, from the most to the fewest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd)]
pub enum Tripwires {
    /// The files that were read then decide the result.
    All,
    /// Those files, and the headers that their text asks `__has_include` about, decide the result.
    AllButHasInclude,
    /// Those files and the preprocessed text decide the result.
    Assembler,
    /// The result cannot be cached.
    None,
}

impl Tripwires {
    /// The tripwires to start with. Every C++ library would trip the one for `__has_include`.
    pub fn first_for(arguments: &[String]) -> Tripwires {
        if named_language(arguments) == Some("c++") {
            Tripwires::AllButHasInclude
        } else {
            Tripwires::All
        }
    }

    /// The header to force on the compiler.
    pub fn header(self) -> Option<&'static str> {
        const SYSTEM: &str = "#pragma GCC system_header\n";
        static SOME: LazyLock<String> = LazyLock::new(|| SYSTEM.to_owned() + &for_assembler());
        static MOST: LazyLock<String> =
            LazyLock::new(|| SOME.clone() + &for_macros(&BUILT_IN_MACROS, PREPROCESSOR));
        // `__has_include_next` is not here, because clang's own `stdint.h` uses it.
        static ALL: LazyLock<String> =
            LazyLock::new(|| MOST.clone() + &for_macros(&["__has_include"], HAS_INCLUDE));
        match self {
            Tripwires::All => Some(&ALL),
            Tripwires::AllButHasInclude => Some(&MOST),
            Tripwires::Assembler => Some(&SOME),
            Tripwires::None => None,
        }
    }

    /// The tripwires to try again with, if the compiler's messages show that one was tripped.
    pub fn after(self, log: &str) -> Option<Tripwires> {
        if self != Tripwires::None && log.contains(ASSEMBLER) {
            Some(Tripwires::None)
        } else if self < Tripwires::Assembler && log.contains(PREPROCESSOR) {
            Some(Tripwires::Assembler)
        } else if self == Tripwires::All && log.contains(HAS_INCLUDE) {
            Some(Tripwires::AllButHasInclude)
        } else if self != Tripwires::None && log.contains(HEADER) {
            // A flag such as `-Wsystem-headers` has the compiler speak of the header itself.
            Some(Tripwires::None)
        } else {
            None
        }
    }
}

/// A call with too few arguments is an error wherever it is expanded: in `#if`, on the way into a
/// string, in a system header, and under `-w`.
fn for_macros(names: &[&str], tripwire: &str) -> String {
    let redefine =
        |name| format!("#ifdef {name}\n#undef {name}\n#define {name} {tripwire}(1)\n#endif\n");
    format!("#define {tripwire}(one, two)\n") + &names.iter().map(redefine).collect::<String>()
}

/// LLVM's assembler looks for a macro before a directive. It ignores the letter case only of
/// directives, so each spelling needs a macro.
fn for_assembler() -> String {
    let mut macros = String::new();
    for directive in ["incbin", "include"] {
        for upper in 0..1 << directive.len() {
            let spell = |(at, letter): (usize, char)| match upper >> at & 1 {
                0 => letter,
                _ => letter.to_ascii_uppercase(),
            };
            let name: String = directive.char_indices().map(spell).collect();
            macros += &format!(".macro .{name} rest:vararg\n.error \"{ASSEMBLER}\"\n.endm\n");
        }
    }
    format!(
        "#if defined __clang__ && defined __ASSEMBLER__\n{macros}\
         #elif defined __clang__\n__asm__({macros:?});\n#endif\n"
    )
}
