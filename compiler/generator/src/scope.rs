//! What can be named at one point of a program: variables, the places in them, and ways out.

use crate::Generator;
use crate::types::{I64, Type};

/// How many fields and indices may follow a variable.
const LONGEST_PATH: u32 = 3;

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Place>,
    /// The variables that count a loop's turns, and so are small and not negative.
    pub counters: Vec<String>,
    /// The labels of the loops around here.
    pub loops: Vec<String>,
    /// What a `return` takes, where one is allowed.
    pub output: Option<Type>,
}

#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub variable: String,
    pub ty: Type,
    pub is_mutable: bool,
}

impl Scope {
    pub fn declare(&mut self, name: &str, ty: &Type, is_mutable: bool) {
        self.variables.push(Place {
            text: name.to_owned(),
            variable: name.to_owned(),
            ty: ty.clone(),
            is_mutable,
        });
    }

    pub fn declare_counter(&mut self, name: &str) {
        self.declare(name, &I64, false);
        self.counters.push(name.to_owned());
    }

    /// A closure or a contract changes no variable around it, and leaves no loop or function.
    pub fn make_read_only(&mut self) {
        for variable in &mut self.variables {
            variable.is_mutable = false;
        }
        self.loops.clear();
        self.output = None;
    }
}

impl Generator {
    /// What `write` declares is forgotten afterwards.
    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = outer;
        written
    }

    pub fn place_where(&mut self, test: impl Fn(&Place) -> bool) -> Option<Place> {
        let mut places = Vec::new();
        for variable in self.scope.variables.clone() {
            self.collect_places(variable, LONGEST_PATH, &mut places);
        }
        places.retain(test);
        // The newest names get a second chance, or a pattern's bindings would seldom be used.
        let newest = places.len().saturating_sub(2);
        let from = if self.random.percent(35) { newest } else { 0 };
        self.random.any(&places[from..])
    }

    pub fn mutable_place(&mut self, test: impl Fn(&Type) -> bool) -> Option<Place> {
        self.place_where(|place| place.is_mutable && test(&place.ty))
    }

    /// An index that is in range.
    pub fn index_into(&mut self, array: &str) -> String {
        let counter = self.random.any(&self.scope.counters);
        match (self.random.within(0..=9), counter) {
            (0..=4, Some(counter)) => format!("{counter} % {array}.len()"),
            (5..=6, _) => format!("{array}.len() - 1"),
            (7, _) => format!("hide({}) % {array}.len()", self.random.within(1..=5)),
            _ => "0".to_owned(),
        }
    }

    fn collect_places(&mut self, place: Place, steps: u32, places: &mut Vec<Place>) {
        let fields = place.ty.fields().into_iter();
        let mut parts: Vec<_> = fields.map(|(name, ty)| (format!(".{name}"), ty)).collect();
        if let Type::Array(element) = &place.ty {
            let index = self.index_into(&place.text);
            parts.push((format!("[{index}]"), Type::clone(element)));
        }
        for (step, ty) in parts.into_iter().filter(|_| steps > 0) {
            let part = Place {
                text: format!("{}{step}", place.text),
                ty,
                ..place.clone()
            };
            self.collect_places(part, steps - 1, places);
        }
        places.push(place);
    }
}
