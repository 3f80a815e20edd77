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
            dyns: Vec::new(),
            holds_functions: false,
        };
        let (mut seen, mut pending) = (HashSet::new(), vec![ty.clone()]);
        while let Some(ty) = pending.pop() {
            if !seen.insert(ty.clone()) {
                continue;
            }
            pending.extend(ty.parts().cloned());
            match &ty {
                Type::Function(_) => described.holds_functions = true,
                Type::Dyn(..) => {
                    let variants = 0..program.variant_count(&ty);
                    let held = Vec::from_iter(variants.flat_map(|it| program.field_types(&ty, it)));
                    described
                        .dyns
                        .push((written(&ty), held.iter().map(written).collect()));
                    pending.extend(held);
                }
                Type::Adt(id, arguments) => {
                    let adt = program.adt(*id);
                    for variant in &adt.variants {
                        described
                            .fields
                            .push(format!("{} {}", adt.is_enum, variant.name));
                        for field in &variant.fields {
                            let ty = field.ty.substitute(arguments);
                            described
                                .fields
                                .push(format!("{}: {}", field.name, written(&ty)));
                            pending.push(ty);
                        }
                    }
                }
                _ => {}
            }
        }
        described
    }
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
