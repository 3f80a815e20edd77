//! Prints the flat form of Tri as one file of C11, which is the same for every target.
//!
//! It never knows LLVM, nor which compiler will build the file.

#![warn(missing_docs)]

/// Appends a formatted line to a `String`.
macro_rules! put {
    ($text:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        writeln!($text, $($format)*).expect("a string takes any text")
    }};
}

mod body;
mod data;
mod expression;
mod names;
mod runtime;
mod syntax;
mod uses;

use trimaran_lower::Piece;
use trimaran_lower::flat::{Author, Function, Inlining, Pointee, Visibility};

use names::{Globals, Locals};
use syntax::{declare, string, type_of};

/// How much of the runtime a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// All of it, so that the file is a whole program.
    Included,
    /// Only its headers. The file is linked with the runtime's object.
    Linked,
}

/// Gives the C of a program that is one finished piece.
pub fn emit(piece: &Piece, runtime: Runtime) -> String {
    let module = &piece.flatten();
    let globals = &Globals::of(module);
    let mut text = include_str!("preamble.h").to_owned();
    runtime::paste(&mut text, module, runtime);
    put!(text, "\n{}", include_str!("support.h"));
    put!(text, "// ==== The program ====\n");

    let functions = module.functions.iter().zip(&globals.functions);
    for (function, name) in functions.clone() {
        let declaration = || signature(function, name, None);
        match function.author {
            Author::Compiler => put!(text, "{};", declaration()),
            Author::User => {
                let symbol = string(function.name.as_bytes());
                put!(text, "{} TRI_SYMBOL({symbol});", declaration());
            }
            Author::Runtime(_) => {}
        }
    }
    put!(text, "");
    for (data, name) in module.data.iter().zip(&globals.data) {
        data::print(&mut text, data, name, globals);
    }
    for (function, name) in functions {
        if let Some(body) = &function.body {
            let locals = Locals::of(body);
            put!(text, "\n{} {{", signature(function, name, Some(&locals)));
            body::print(&mut text, module, globals, body, locals);
            put!(text, "}}");
        }
    }
    text
}

/// With `locals`, the parameters have names.
fn signature(function: &Function, name: &str, locals: Option<&Locals>) -> String {
    let parameters = function.parameters.iter().enumerate().map(|(index, it)| {
        match (locals.map(|locals| &locals.registers[index]), it.pointee) {
            (None, _) => type_of(it.ty).to_owned(),
            (
                Some(name),
                Pointee::Value {
                    is_read_only: false,
                    ..
                },
            ) => format!("void *restrict {name}"),
            (Some(name), _) => declare(Some(it.ty), name),
        }
    });
    let storage = match (function.visibility, function.inlining) {
        (Visibility::Private, Inlining::Usual) => "static ",
        (Visibility::Private, Inlining::Expected | Inlining::Wanted) => "static TRI_INLINE ",
        (Visibility::Private, Inlining::Never) => "static TRI_NOINLINE ",
        _ => "",
    };
    let declarator = format!("{name}({})", syntax::parameter_list(parameters));
    format!("{storage}{}", declare(function.output, &declarator))
}
