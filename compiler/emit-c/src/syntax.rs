//! How C spells types, constants and strings.

use std::fmt::Write;

use trimaran_lower::IntType;
use trimaran_lower::flat::Scalar;

/// C promises only so many characters in a string.
const MAX_STRING_LENGTH: usize = 4095;

pub(crate) fn type_of(ty: Scalar) -> &'static str {
    match ty {
        Scalar::Bool => "bool",
        Scalar::Float => "double",
        Scalar::Pointer => "void *",
        Scalar::Code => "TriCode",
        Scalar::Int(IntType::I8) => "int8_t",
        Scalar::Int(IntType::I16) => "int16_t",
        Scalar::Int(IntType::I32) => "int32_t",
        Scalar::Int(IntType::I64) => "int64_t",
        Scalar::Int(IntType::U8) => "uint8_t",
        Scalar::Int(IntType::U16) => "uint16_t",
        Scalar::Int(IntType::U32) => "uint32_t",
        Scalar::Int(IntType::U64) => "uint64_t",
    }
}

/// How the names of the functions in `support.h` for this type end.
pub(crate) fn suffix_of(ty: Scalar) -> &'static str {
    match ty {
        Scalar::Bool => "bool",
        Scalar::Float => "f64",
        Scalar::Pointer => "pointer",
        Scalar::Code => "code",
        Scalar::Int(int) => int.name(),
    }
}

/// A type, or `void`, and then a declarator.
pub(crate) fn declare(ty: Option<Scalar>, declarator: &str) -> String {
    match ty {
        None => format!("void {declarator}"),
        Some(Scalar::Pointer) => format!("void *{declarator}"),
        Some(ty) => format!("{} {declarator}", type_of(ty)),
    }
}

pub(crate) fn parameter_list(parameters: impl Iterator<Item = String>) -> String {
    let list = parameters.collect::<Vec<_>>().join(", ");
    if list.is_empty() {
        "void".to_owned()
    } else {
        list
    }
}

/// An integer has its value, but may have a narrower type than `ty`, of the same signedness.
pub(crate) fn constant(ty: Scalar, bits: u64) -> String {
    match ty {
        Scalar::Bool => (bits & 1 == 1).to_string(),
        Scalar::Int(_) if ty.number(bits) == i64::MIN.into() => "INT64_MIN".to_owned(),
        Scalar::Int(_) if ty.is_signed() => ty.number(bits).to_string(),
        Scalar::Int(_) => format!("{}u", ty.number(bits)),
        Scalar::Float => float(f64::from_bits(bits)),
        Scalar::Pointer | Scalar::Code if bits == 0 => "NULL".to_owned(),
        Scalar::Pointer | Scalar::Code => format!("(void *){bits}"),
    }
}

/// No Tri program can tell one NaN from another.
fn float(value: f64) -> String {
    if value.is_nan() {
        "NAN".to_owned()
    } else {
        format!("{value:?}").replace("inf", "HUGE_VAL")
    }
}

pub(crate) fn string(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        push_escaped(&mut text, byte, b'"');
    }
    text + "\""
}

/// The initialiser of an array of `char` that holds these bytes, and then a NUL.
pub(crate) fn characters(bytes: &[u8]) -> String {
    if bytes.len() <= MAX_STRING_LENGTH {
        return string(bytes);
    }
    braced(bytes.iter().chain(&[0]).map(|&byte| {
        let mut text = String::from('\'');
        push_escaped(&mut text, byte, b'\'');
        text + "'"
    }))
}

/// A list in braces, on as many lines as it needs.
pub(crate) fn braced(items: impl Iterator<Item = String>) -> String {
    const WIDTH: usize = 96;
    let mut lines = vec![String::new()];
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() < WIDTH => *line += &format!(" {item},"),
            _ => lines.push(format!(" {item},")),
        }
    }
    format!("{{\n   {}\n}}", lines.join("\n   "))
}

fn push_escaped(text: &mut String, byte: u8, quote: u8) {
    // Two question marks would start a trigraph.
    let is_special = byte == quote || byte == b'\\' || (byte == b'?' && text.ends_with('?'));
    match byte {
        b'\n' => text.push_str("\\n"),
        _ if is_special => text.extend(['\\', byte.into()]),
        b' '..=b'~' => text.push(byte.into()),
        _ => write!(text, "\\{byte:03o}").expect("a string takes any text"),
    }
}
