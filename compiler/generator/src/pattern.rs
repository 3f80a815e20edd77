//! Patterns, and `match`es whose arms overlap, so that their order matters.

use crate::types::{Int, Type};
use crate::{Generator, braces, commas};

/// How deep a pattern may nest.
const DEPTH: u32 = 2;

impl Generator {
    /// `body` writes an arm's value, with the arm's bindings in scope.
    pub fn match_with(&mut self, body: &dyn Fn(&mut Self) -> String) -> Option<String> {
        let (subject, ty) = self.subject()?;
        let mut arms = Vec::new();
        for _ in 0..self.random.within(1..=3) {
            arms.push(self.scoped(|this| {
                let mut head = this.pattern(&ty);
                if this.random.percent(25) {
                    head += &format!(" if {}", this.guard());
                }
                format!("{head} => {},", body(this))
            }));
        }
        arms.push(format!("_ => {},", body(self)));
        Some(format!("match {subject} {}", braces(&arms)))
    }

    /// Something worth matching on.
    pub fn subject(&mut self) -> Option<(String, Type)> {
        let mut ty = self.any_type();
        if self.random.percent(20) {
            ty = Type::Tuple(vec![ty, self.any_type()]);
        }
        let is_opaque = matches!(
            ty,
            Type::Function(..) | Type::Dyn(_) | Type::Parameter(_) | Type::Int(Int::Generic)
        );
        (!is_opaque).then(|| (self.deeper(|this| this.expression(&ty)), ty))
    }

    /// Declares the names that it binds.
    pub fn pattern(&mut self, ty: &Type) -> String {
        match (self.random.within(0..=9), ty) {
            (0, _) => {
                let sides = [(); 2].map(|()| self.shape(ty, DEPTH, false));
                sides.join(" | ")
            }
            (1, _) => format!("{} @ ({})", self.bind(ty), self.shape(ty, DEPTH, true)),
            (2, Type::Array(element)) => format!("[{0}] | [_, .., {0}]", self.bind(element)),
            _ => self.shape(ty, DEPTH, true),
        }
    }

    fn guard(&mut self) -> String {
        self.scoped(|this| {
            // A guard must not change the value that is being matched.
            this.scope.make_read_only();
            this.condition()
        })
    }

    fn shape(&mut self, ty: &Type, depth: u32, binds: bool) -> String {
        let part = |this: &mut Self, ty: &Type| match this.random.within(0..=9) {
            0..=3 if depth > 0 => this.shape(ty, depth - 1, binds),
            0..=7 if binds => this.bind(ty),
            _ => "_".to_owned(),
        };
        match ty {
            Type::Int(int) if *int != Int::Generic => self.integer_pattern(*int),
            Type::Bool => self.random.pick(&["true", "false"]).to_owned(),
            Type::Float => self.random.pick(&["0.0", "1.0", "-1.0"]).to_owned(),
            Type::Char if self.random.percent(50) => "'a'..='é'".to_owned(),
            Type::Char => self.char_literal(),
            Type::String => self.string_literal(),
            Type::Tuple(parts) => format!("({})", commas(parts.iter().map(|ty| part(self, ty)))),
            Type::Array(element) => {
                let count = self.random.within(1..=2);
                let mut parts: Vec<String> = (0..count).map(|_| part(self, element)).collect();
                if self.random.percent(70) {
                    parts.insert(self.random.within(0..=count) as usize, "..".to_owned());
                }
                format!("[{}]", commas(parts))
            }
            Type::Named(definition, _) => {
                let variant = self.random.pick(&ty.variants());
                let fields = variant.fields.iter().map(|ty| part(self, ty)).collect();
                variant.written(&definition.path(&[], &variant), fields)
            }
            _ => "_".to_owned(),
        }
    }

    fn integer_pattern(&mut self, int: Int) -> String {
        let (a, b) = (self.edge_of(int), self.edge_of(int));
        match self.random.within(0..=4) {
            0 => a.to_string(),
            1 => format!("..={a}"),
            2 => format!("({a}..)"),
            _ => format!("{}..={}", a.min(b), a.max(b)),
        }
    }

    fn bind(&mut self, ty: &Type) -> String {
        let (name, is_mutable) = (self.name("v"), self.random.percent(25));
        self.scope.declare(&name, ty, is_mutable);
        format!("{}{name}", if is_mutable { "mut " } else { "" })
    }
}
