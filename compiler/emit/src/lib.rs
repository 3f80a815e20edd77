//! Prints the flat form of Tri as triple-agnostic LLVM IR.
//!
//! It never knows the target, nor links LLVM: the text has no triple and no data layout, and every
//! offset and alignment is written out. Whoever builds the IR verifies it.

#![warn(missing_docs)]

/// Appends a formatted line to a `String`.
macro_rules! put {
    ($text:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        writeln!($text, $($format)*).expect("a string takes any text")
    }};
}

mod data;
mod debug;
mod debug_types;
mod expression;
mod function;
mod gdb;
mod metadata;
mod signature;
mod syntax;

use std::collections::BTreeSet;

use trimaran_lower::Piece;
use trimaran_lower::flat::Module;

use debug::DebugInfo;
pub use gdb::gdb_script_as_c;
use metadata::Metadata;
use syntax::Symbols;

/// Gives the text of a finished piece's IR.
///
/// With `debug_root`, the folder that the names of the sources are relative to, it holds DWARF.
pub fn emit(piece: &Piece, debug_root: Option<&str>) -> String {
    let module = &piece.flatten();
    let mut metadata = Metadata::default();
    let mut printer = Printer {
        module,
        symbols: Symbols::of(module),
        debug: debug_root.map(|root| DebugInfo::new(&mut metadata, root)),
        metadata,
        intrinsics: BTreeSet::new(),
        text: "source_filename = \"tri\"\n\n".to_owned(),
    };
    for index in 0..module.data.len() {
        printer.data(index);
    }
    for index in 0..module.functions.len() {
        printer.function(index);
    }
    printer.finish()
}

/// The module that is being printed.
struct Printer<'m> {
    module: &'m Module<'m>,
    symbols: Symbols,
    metadata: Metadata,
    debug: Option<DebugInfo>,
    /// The declarations of LLVM's own functions that the code has called.
    intrinsics: BTreeSet<String>,
    text: String,
}

impl Printer<'_> {
    fn finish(mut self) -> String {
        put!(self.text, "");
        for declaration in &self.intrinsics {
            put!(self.text, "declare {declaration}");
        }
        if let Some(debug) = &self.debug {
            debug.announce(&mut self.metadata, &mut self.text);
        }
        self.metadata.print(&mut self.text);
        self.text
    }
}
