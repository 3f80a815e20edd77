//! Variables and constants.

use trimaran_lower::flat::{Contents, Data, Visibility};

use crate::names::Globals;
use crate::syntax::{braced, characters, constant, type_of};

pub(crate) fn print(text: &mut String, data: &Data, name: &str, globals: &Globals) {
    let storage = match (data.visibility, data.is_per_thread) {
        (Visibility::Private, true) => "static _Thread_local ",
        (Visibility::Private, false) => "static ",
        _ => "",
    };
    match &data.contents {
        // The runtime's headers declare it.
        Contents::Elsewhere(_) => {}
        Contents::Zeros(size) => put!(text, "{storage}uint64_t {name}[{}];", size.div_ceil(8)),
        Contents::Bytes(bytes) => {
            let bytes = bytes.strip_suffix(&[0]).unwrap_or(bytes);
            put!(
                text,
                "{storage}const char {name}[] = {};",
                characters(bytes)
            );
        }
        Contents::Numbers(ty, numbers) => {
            let numbers = braced(numbers.iter().map(|&bits| constant(*ty, bits)));
            put!(
                text,
                "{storage}const {} {name}[] = {numbers};",
                type_of(*ty)
            );
        }
        // C has no empty array.
        Contents::Anchors(anchors) if anchors.is_empty() => {
            put!(
                text,
                "{storage}const TriAnchor {name}[1] = {{{{0, 0, 0, 0}}}};"
            );
        }
        Contents::Anchors(anchors) => {
            let anchors = (anchors.iter())
                .map(|it| format!("{{{}, {}, {}, {}}}", it.id, it.file, it.line, it.column));
            put!(
                text,
                "{storage}const TriAnchor {name}[] = {};",
                braced(anchors)
            );
        }
        Contents::ByteArray(bytes) => {
            put!(
                text,
                "TRI_BYTES({name}, {}, {});",
                bytes.len(),
                characters(bytes)
            );
        }
        Contents::Array { length, elements } => {
            let elements = globals.of_address(*elements);
            let header = format!("{{0, {length}, {{{length}}}, {{(char *){elements}}}}}");
            put!(text, "{storage}const TriArray {name} = {header};");
        }
        Contents::Closure(code) => {
            let code = globals.of_address(*code);
            put!(
                text,
                "{storage}const TriBareClosure {name} = {{0, (TriCode){code}}};"
            );
        }
    }
}
