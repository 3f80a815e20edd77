//! The first line of a function: its types, and what LLVM is told of it.

use trimaran_lower::flat::{Author, Effect, Function, Inlining, Pointee, Scalar, Visibility};
use trimaran_lower::heap;

use crate::syntax::type_of;

/// For each call of the user's C. The first asks `retarget` to extend narrow integers as the
/// target's C ABI does. Without the second, LLVM would compute a `sin` with the host's library.
pub(crate) const C_ATTRIBUTES: &str = " \"trimaran-c-abi\" nobuiltin";

/// All that comes before the `{` of a definition, or the whole of a declaration.
pub(crate) fn signature(function: &Function, symbol: &str) -> String {
    let start = match (&function.body, function.visibility) {
        (None, Visibility::Hidden) => "declare hidden",
        (None, _) => "declare",
        (Some(_), Visibility::Private) => "define internal",
        (Some(_), Visibility::Hidden) => "define hidden",
        (Some(_), Visibility::Public) => "define",
    };
    let is_c = function.author == Author::User;
    let output = match function.author {
        Author::Runtime(Effect::GivesArray) => format!("{} ptr", array_facts()),
        _ => output(function.output, is_c),
    };
    let parameters = function.parameters.iter().enumerate().map(|(index, it)| {
        let facts = match it.pointee {
            Pointee::Unknown => extension(it.ty, is_c).to_owned(),
            Pointee::Array => array_facts() + " ",
            Pointee::Value {
                size,
                align,
                is_read_only,
            } => {
                let access = if is_read_only { "readonly " } else { "" };
                format!("noalias {access}align {align} captures(none) dereferenceable({size}) ")
            }
        };
        format!("{} {facts}%v{index}", type_of(it.ty))
    });
    let parameters = parameters.collect::<Vec<_>>().join(", ");
    format!(
        "{start} {output} {symbol}({parameters}){}",
        attributes(function)
    )
}

fn array_facts() -> String {
    format!("align 8 dereferenceable({})", heap::ARRAY_HEADER_SIZE)
}

/// The type of a result, of the user's C or of another function.
pub(crate) fn output(ty: Option<Scalar>, is_c: bool) -> String {
    match ty {
        Some(ty) => format!("{}{}", extension(ty, is_c), type_of(ty)),
        None => "void".to_owned(),
    }
}

pub(crate) fn extension(ty: Scalar, is_c: bool) -> &'static str {
    if !is_c || ty.size() == 8 {
        ""
    } else if ty.is_signed() {
        "signext "
    } else {
        "zeroext "
    }
}

fn attributes(function: &Function) -> String {
    let effects = match function.author {
        Author::User => C_ATTRIBUTES,
        Author::Runtime(Effect::Reads) => " nounwind willreturn memory(read)",
        Author::Runtime(Effect::Panics { reads: true }) => {
            " nounwind noreturn cold memory(read, inaccessiblemem: readwrite)"
        }
        Author::Runtime(Effect::Panics { reads: false }) => {
            " nounwind noreturn cold memory(inaccessiblemem: readwrite)"
        }
        Author::Runtime(_) | Author::Compiler => " nounwind",
    };
    let inlining = match function.inlining {
        Inlining::Usual | Inlining::Expected => "",
        Inlining::Wanted => " inlinehint",
        Inlining::Never => " noinline",
    };
    let mut attributes = format!("{effects}{inlining}");
    if function.body.as_ref().is_some_and(|it| it.keeps_frame) {
        attributes += " \"disable-tail-calls\"=\"true\"";
    }
    attributes
}
