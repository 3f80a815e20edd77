//! Identifiers, which stay close to the program's own names and collide with nothing in C.

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_lower::flat::{Author, Body, Module, Value, Visibility};

/// Those of a module's functions and data. A private one starts with `Tri_`, and one of the user's
/// C with `C_`, as no name in the runtime or the C library does.
pub(crate) struct Globals {
    pub functions: Vec<String>,
    pub data: Vec<String>,
}

impl Globals {
    pub fn of(module: &Module) -> Self {
        let mut taken = FxHashSet::default();
        let mut repeats: FxHashMap<String, usize> = FxHashMap::default();
        let mut unique = |prefix: &str, name: &str| {
            let plain = format!("{prefix}{}", identifier(name));
            let mut numbered = plain.clone();
            while !taken.insert(numbered.clone()) {
                let count = repeats.entry(plain.clone()).or_insert(1);
                *count += 1;
                numbered = format!("{plain}_{count}");
            }
            numbered
        };
        let mut name = |name: &String, visibility, is_users| match visibility {
            _ if is_users => unique("C_", name),
            Visibility::Private => unique("Tri_", name),
            Visibility::Hidden | Visibility::Public => name.clone(),
        };
        Self {
            functions: (module.functions.iter())
                .map(|it| name(&it.name, it.visibility, it.author == Author::User))
                .collect(),
            data: (module.data.iter())
                .map(|it| name(&it.name, it.visibility, false))
                .collect(),
        }
    }

    /// That of the function or the data at this address.
    pub fn of_address(&self, address: Value) -> &str {
        match address {
            Value::Function(index) => &self.functions[index],
            Value::Data(index) => &self.data[index],
            _ => unreachable!("{address:?} is not global"),
        }
    }
}

/// Those of a function's registers and slots. They are in lower case and end in a number, as no
/// keyword, macro or function that the code names does.
pub(crate) struct Locals {
    pub registers: Vec<String>,
    pub slots: Vec<String>,
}

impl Locals {
    pub fn of(body: &Body) -> Self {
        let mut repeats: FxHashMap<String, usize> = FxHashMap::default();
        let mut unique = |name: &str, letter: char, index: usize| {
            let plain = identifier(name).to_ascii_lowercase();
            if !plain.starts_with(|it: char| it.is_ascii_alphabetic()) {
                return format!("{letter}{index}");
            }
            let count = repeats.entry(plain.clone()).or_default();
            *count += 1;
            format!("{plain}_{count}")
        };
        Self {
            slots: (body.slots.iter().enumerate())
                .map(|(index, slot)| unique(&slot.name, 's', index))
                .collect(),
            registers: (body.registers.iter().enumerate())
                .map(|(index, name)| unique(name, 't', index))
                .collect(),
        }
    }
}

/// The words of a name, joined by underscores.
fn identifier(name: &str) -> String {
    let name = name.replace('[', "array_");
    let words = name.split(|it: char| !it.is_ascii_alphanumeric());
    words
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}
