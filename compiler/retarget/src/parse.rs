//! Reads text or bitcode into a module, and verifies it.

use std::ptr;
use std::sync::Once;

use inkwell::context::Context;
use inkwell::debug_info::debug_metadata_version;
use inkwell::llvm_sys::ir_reader::LLVMParseIRInContext2;
use inkwell::llvm_sys::support::LLVMParseCommandLineOptions;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use trimaran_worker::{Ir, Refusal};

use crate::view::take_message;

/// LLVM writes a buffer's name into the object, so every module is read under the same one.
const ANONYMOUS: &str = "module";

/// Parses `ir`. Text without a datalayout of its own gets `layout` first, because the parser
/// takes every alignment that the text leaves out from there.
pub fn module<'c>(context: &'c Context, ir: Ir, layout: &str) -> Result<Module<'c>, Refusal> {
    keep_parser_from_verifying();
    let read = |bytes: &[u8], name: &str| read(context, bytes, name);
    let parsed = if ir.is_bitcode() {
        read(ir.bytes, ANONYMOUS).map_err(|message| {
            let message = message.trim_start_matches(ANONYMOUS);
            format!("{}{message} (while reading bitcode)", ir.name)
        })
    } else {
        let text = clean_text(ir)?;
        let header = format!("target datalayout = \"{layout}\"\n");
        // The header shifts every line, so the message comes from the text alone.
        read(&[header.as_bytes(), &text].concat(), ANONYMOUS)
            .map_err(|shifted| read(&text, ir.name).err().unwrap_or(shifted))
    };
    let module = parsed.map_err(Refusal::Invalid)?;
    // As in every LLVM tool, debug information that states no current version is not used.
    if module.get_debug_metadata_version() != debug_metadata_version() {
        module.strip_debug_info();
    }
    Ok(module)
}

/// inkwell's own way never frees the buffer, which LLVM 22 leaves to the caller.
fn read<'c>(context: &'c Context, bytes: &[u8], name: &str) -> Result<Module<'c>, String> {
    let buffer = MemoryBuffer::create_from_memory_range_copy(bytes, name);
    let (mut module, mut message) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: the context and the buffer are alive. The call sets one of the two, which is then
    // ours and does not refer to the buffer.
    unsafe {
        match LLVMParseIRInContext2(
            context.raw(),
            buffer.as_mut_ptr(),
            &mut module,
            &mut message,
        ) {
            0 => Ok(Module::new(module)),
            _ => Err(take_message(message).trim_end().to_owned()),
        }
    }
}

pub fn verify(module: &Module, name: &str) -> Result<(), Refusal> {
    module.verify().map_err(|message| {
        let message = message.to_string_lossy();
        Refusal::Invalid(format!("{name}: error: invalid IR: {}", message.trim_end()))
    })
}

/// The text without what an editor may have added: a byte-order mark and carriage returns.
fn clean_text(ir: Ir) -> Result<Vec<u8>, Refusal> {
    let refuse = |problem| Err(Refusal::Invalid(format!("{}: error: {problem}", ir.name)));
    let text = ir.bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(ir.bytes);
    if text.starts_with(b"\xFF\xFE") || text.starts_with(b"\xFE\xFF") {
        return refuse("the IR is in UTF-16; save it as UTF-8");
    }
    if text.trim_ascii().is_empty() {
        return refuse("the IR is empty");
    }
    let lines = || text.split_inclusive(|&byte| byte == b'\n');
    // In a file whose lines end in LF, a CRLF can only be the contents of a string.
    if !lines().next().is_some_and(|line| line.ends_with(b"\r\n")) {
        return Ok(text.to_vec());
    }
    let pieces = lines().flat_map(|line| match line.strip_suffix(b"\r\n") {
        Some(line) => [line, b"\n"],
        None => [line, b""],
    });
    Ok(pieces.flatten().copied().collect())
}

/// Left alone, the parser verifies any module that has debug information, and aborts the process
/// if it is broken.
fn keep_parser_from_verifying() {
    static DONE: Once = Once::new();
    DONE.call_once(|| {
        let words = [c"trimaran", c"-disable-auto-upgrade-debug-info"].map(|word| word.as_ptr());
        // SAFETY: `words` holds that many static C strings, and the overview may be null.
        unsafe { LLVMParseCommandLineOptions(words.len() as i32, words.as_ptr(), ptr::null()) };
    });
}
