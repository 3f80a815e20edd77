//! How LLVM spells types, constants, strings and symbols.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_lower::flat::{Module, Scalar, Value, Visibility};

pub(crate) fn type_of(ty: Scalar) -> &'static str {
    match (ty, ty.size()) {
        (Scalar::Bool, _) => "i1",
        (Scalar::Float, _) => "double",
        (Scalar::Pointer | Scalar::Code, _) => "ptr",
        (Scalar::Int(_), 1) => "i8",
        (Scalar::Int(_), 2) => "i16",
        (Scalar::Int(_), 4) => "i32",
        (Scalar::Int(_), _) => "i64",
    }
}

pub(crate) fn constant(ty: Scalar, bits: u64) -> String {
    match ty {
        Scalar::Bool => (bits & 1 == 1).to_string(),
        Scalar::Int(_) => (ty.number(bits) as i64).to_string(),
        Scalar::Float => format!("0x{bits:016X}"),
        Scalar::Pointer | Scalar::Code if bits == 0 => "null".to_owned(),
        Scalar::Pointer | Scalar::Code => format!("inttoptr (i64 {bits} to ptr)"),
    }
}

pub(crate) fn quoted(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::from('"');
    for &byte in bytes.as_ref() {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => write!(text, "\\{byte:02X}").expect("a string takes any text"),
        }
    }
    text + "\""
}

/// The `@name` of each function and piece of data.
pub(crate) struct Symbols {
    pub functions: Vec<String>,
    pub data: Vec<String>,
}

impl Symbols {
    pub fn of(module: &Module) -> Self {
        let functions = module.functions.iter().map(|it| (&it.name, it.visibility));
        let all = functions.chain(module.data.iter().map(|it| (&it.name, it.visibility)));
        let shared = all.clone().filter(|it| it.1 != Visibility::Private);
        let mut taken: FxHashSet<String> = shared.map(|it| it.0.clone()).collect();
        let mut repeats: FxHashMap<&str, usize> = FxHashMap::default();
        let mut symbols = Vec::new();
        for (name, visibility) in all {
            if visibility != Visibility::Private {
                symbols.push(symbol(name));
                continue;
            }
            // The dot keeps the name from standing in for a C function.
            let mut unique = format!("tri.{name}");
            while !taken.insert(unique.clone()) {
                let count = repeats.entry(name).or_default();
                *count += 1;
                unique = format!("tri.{name}.{count}");
            }
            symbols.push(symbol(&unique));
        }
        let data = symbols.split_off(module.functions.len());
        let functions = symbols;
        Self { functions, data }
    }

    /// Of the address of a function or of data.
    pub fn of_address(&self, address: Value) -> &str {
        match address {
            Value::Function(index) => &self.functions[index],
            Value::Data(index) => &self.data[index],
            _ => unreachable!("{address:?} has no symbol"),
        }
    }
}

fn symbol(name: &str) -> String {
    if (name.bytes()).all(|it| it.is_ascii_alphanumeric() || b"._".contains(&it)) {
        format!("@{name}")
    } else {
        format!("@{}", quoted(name))
    }
}
