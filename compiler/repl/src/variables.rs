//! The variables that earlier cells have left in slots, and what must hold for a cell to read one.

use std::collections::HashSet;
use std::rc::Rc;

use trimaran_check::{Program, Type};

#[derive(Clone, Default)]
pub struct Variables {
    /// The oldest first.
    all: Vec<Rc<Variable>>,
    /// Each name that has had a slot. That of the first is 1.
    slots: Vec<String>,
}

pub struct Variable {
    pub name: String,
    pub is_mutable: bool,
    pub ty: Described,
}

/// A type apart from any one program. Each cell is a program of its own, and lays types out anew.
#[derive(PartialEq)]
pub struct Described {
    /// As code writes it, with the paths of the library's types.
    pub written: String,
    /// As messages write it.
    pub shown: String,
    /// The fields of every type that a value can lead to. While they are the same, so is its layout.
    fields: Vec<String>,
    /// The methods by which its collections have arranged their keys, each with its cell.
    arranged_by: Vec<(String, String)>,
    /// Each `dyn` among those, with the types that it can hold, in the order of their tags.
    pub dyns: Vec<(String, Vec<String>)>,
    pub holds_functions: bool,
}

impl Variables {
    pub fn iter(&self) -> impl Iterator<Item = &Rc<Variable>> {
        self.all.iter()
    }

    /// The slot of the variables of this name, which is given one if it has none.
    pub fn slot(&mut self, name: &str) -> usize {
        let known = self.slots.iter().position(|it| it == name);
        1 + known.unwrap_or_else(|| {
            self.slots.push(name.to_owned());
            self.slots.len() - 1
        })
    }

    pub fn set(&mut self, variable: Variable) {
        match self.all.iter_mut().find(|it| it.name == variable.name) {
            Some(old) => *old = variable.into(),
            None => self.all.push(variable.into()),
        }
    }

    /// Says whether there was one.
    pub fn remove(&mut self, name: &str) -> bool {
        let before = self.all.len();
        self.all.retain(|it| it.name != name);
        self.all.len() < before
    }

    pub fn declarations(&self) -> impl Iterator<Item = String> {
        self.all
            .iter()
            .map(|it| format!("{}: {}", it.introduction(), it.ty.shown))
    }
}

impl Variable {
    /// `let name` or `let mut name`
    pub fn introduction(&self) -> String {
        let mode = if self.is_mutable { "mut " } else { "" };
        format!("let {mode}{}", self.name)
    }
}

impl Described {
    pub fn of(program: &Program, ty: &Type) -> Described {
        let written = |ty: &Type| spell(program, ty, true);
        let mut described = Described {
            written: written(ty),
            shown: spell(program, ty, false),
            fields: Vec::new(),
            arranged_by: Vec::new(),
            dyns: Vec::new(),
            holds_functions: false,
        };
        for ty in types_within(program, ty) {
            match &ty {
                Type::Function(_) => described.holds_functions = true,
                Type::Dyn(..) => {
                    let held = field_types(program, &ty).iter().map(written).collect();
                    described.dyns.push((written(&ty), held));
                }
                Type::Adt(id, arguments) => {
                    let adt = program.adt(*id);
                    for variant in &adt.variants {
                        described
                            .fields
                            .push(format!("{} {}", adt.is_enum, variant.name));
                        for field in &variant.fields {
                            let ty = written(&field.ty.substitute(arguments));
                            described.fields.push(format!("{}: {ty}", field.name));
                        }
                    }
                    let methods: &[&str] = match &*adt.name {
                        "Map" | "Set" if program.is_library(adt.file) => &["hash", "eq"],
                        "MinHeap" if program.is_library(adt.file) => &["cmp"],
                        _ => continue,
                    };
                    let written = written_methods(program, &arguments[0], methods);
                    described.arranged_by.extend(written);
                }
                _ => {}
            }
        }
        described.arranged_by.sort();
        described
    }
}

/// The type itself, and each that one of its values can lead to.
fn types_within(program: &Program, ty: &Type) -> Vec<Type> {
    let (mut all, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![ty.clone()]);
    while let Some(ty) = pending.pop() {
        if seen.insert(ty.clone()) {
            pending.extend(ty.parts().cloned().chain(field_types(program, &ty)));
            all.push(ty);
        }
    }
    all
}

/// Of all its variants.
fn field_types(program: &Program, ty: &Type) -> Vec<Type> {
    let variants = 0..program.variant_count(ty);
    Vec::from_iter(variants.flat_map(|it| program.field_types(ty, it)))
}

/// The cells' methods of these names for any type within `key`, each with its cell.
fn written_methods(program: &Program, key: &Type, names: &[&str]) -> Vec<(String, String)> {
    let within = types_within(program, key);
    let is_within = |owner: &str| {
        let bare = owner.split('<').next().unwrap_or(owner);
        (within.iter()).any(|ty| matches!(ty, Type::Adt(id, _) if program.adt(*id).name == bare))
    };
    let own = program.own_functions().map(|id| program.function(id));
    let methods = own.filter(|function| {
        let parts = function.name.rsplit_once("::");
        parts.is_some_and(|(owner, name)| names.contains(&name) && is_within(owner))
    });
    let cell_of = |file| program.sources.file(file).name.clone();
    Vec::from_iter(methods.map(|it| (it.name.clone(), cell_of(it.span.file))))
}

pub fn spell(program: &Program, ty: &Type, with_paths: bool) -> String {
    ty.spell(&|named| match named {
        Type::Adt(id, _) => {
            let adt = program.adt(*id);
            if !(with_paths && program.is_library(adt.file)) {
                return adt.name.clone();
            }
            let file = &program.sources.file(adt.file).name;
            let module = file.trim_end_matches(".tri").replace('/', "::");
            format!("{module}::{}", adt.name)
        }
        Type::Dyn(number, _) => program.dyn_name(*number).to_owned(),
        _ => unreachable!("a variable of a cell has a known type"),
    })
}
