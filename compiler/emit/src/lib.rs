//! Emits triple-agnostic LLVM IR from lowered Tri.
//!
//! It never knows the target: the text has no triple and no data layout, every offset and
//! alignment is written out, and no pass runs over it.

#![warn(missing_docs)]

mod arithmetic;
mod arrays;
mod calls;
mod cells;
mod counts;
mod debug;
mod emitter;
mod function;
mod instructions;
mod memory;
mod runtime;
mod statement;
mod statics;

use inkwell::context::Context;
use trimaran_lower::Piece;

use emitter::Emitter;

/// LLVM refused the IR, which is a bug in the compiler.
#[derive(Debug, thiserror::Error)]
#[error("the compiler made invalid LLVM IR, which is a bug in Trimaran: {0}")]
pub struct InvalidIr(String);

/// Gives the verified text of a piece's IR.
///
/// With `debug_root`, the folder that the names of the sources are relative to, it holds DWARF.
pub fn emit(piece: &Piece, debug_root: Option<&str>) -> Result<String, InvalidIr> {
    let context = Context::create();
    let module = Emitter::new(&context, piece, debug_root).emit_piece();
    module
        .verify()
        .map_err(|error| InvalidIr(error.to_string()))?;
    Ok(module.to_string())
}
