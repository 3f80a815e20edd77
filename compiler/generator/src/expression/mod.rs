//! Expressions of any type.

mod integer;
mod literal;
mod scalar;

use crate::types::Type;
use crate::{Form, Generator, braces, commas};

impl Generator {
    pub fn expression(&mut self, ty: &Type) -> String {
        if self.room == 0 {
            let leaves: [Form<&Type>; 2] = [(3, Self::read), (1, Self::construct)];
            return self.one_of(&leaves, ty);
        }
        let forms: [Form<&Type>; 10] = [
            (8, Self::read),
            (5, Self::construct),
            (24, Self::operation),
            (4, Self::call_giving),
            (4, Self::closure_call),
            (4, Self::trait_call_giving),
            (2, Self::conditional),
            (2, Self::match_expression),
            (1, Self::block_expression),
            (1, Self::unwrapped),
        ];
        self.deeper(|this| this.one_of(&forms, ty))
    }

    /// A variable or a literal, or a value that is made of those.
    pub fn leaf(&mut self, ty: &Type) -> String {
        self.with_room(0, |this| this.expression(ty))
    }

    pub fn two(&mut self, ty: &Type) -> (String, String) {
        let (first, mut second) = (self.expression(ty), self.expression(ty));
        // The optimiser knows the answer to `a < a` and `a ^ a`.
        if first == second && self.random.percent(85) {
            second = self.construct(ty).unwrap_or(second);
        }
        (first, second)
    }

    fn read(&mut self, ty: &Type) -> Option<String> {
        Some(self.place_where(|place| place.ty == *ty)?.text)
    }

    fn operation(&mut self, ty: &Type) -> Option<String> {
        match ty {
            Type::Int(int) => Some(self.integer_operation(*int)),
            Type::Float => Some(self.float_operation()),
            Type::Bool => Some(self.bool_operation()),
            Type::Char => Some(format!("(({} as u8) as char)", self.any_integer())),
            Type::String => Some(self.string_operation()),
            Type::Array(element) if self.random.percent(20) => Some(self.array_operation(element)),
            _ => None,
        }
    }

    /// A value that is made here.
    pub fn construct(&mut self, ty: &Type) -> Option<String> {
        Some(match ty {
            Type::Int(int) => self.integer(*int),
            Type::Float => self.float(),
            Type::Bool => format!("(hide({}) == 1)", self.random.within(0..=1)),
            Type::Char => self.char_literal(),
            Type::String => self.string(),
            Type::Array(element) if self.random.percent(25) => {
                let count = self.random.pick(&["1", "2", "hide(3)", "hide(9)"]);
                format!("[{}; {count}]", self.part(element))
            }
            Type::Array(element) => {
                let count = self.random.within(1..=3);
                format!("[{}]", commas((0..count).map(|_| self.part(element))))
            }
            Type::Tuple(parts) => format!("({})", commas(parts.iter().map(|ty| self.part(ty)))),
            Type::Function(input, output) => self.closure(&[input], output),
            Type::Named(..) => self.named_value(ty)?,
            Type::Dyn(declared) => {
                let held = self.random.pick(&declared.implementors);
                format!("({} as {ty})", self.part(&held))
            }
            Type::Parameter(_) | Type::Itself => return None,
        })
    }

    fn part(&mut self, ty: &Type) -> String {
        self.deeper(|this| this.expression(ty))
    }

    fn named_value(&mut self, ty: &Type) -> Option<String> {
        let Type::Named(definition, arguments) = ty else {
            return None;
        };
        let variants = ty.variants();
        let variant = self.random.pick(&variants);
        let path = definition.path(arguments, &variant);
        if variant.has_field_names
            && definition.is_struct
            && self.random.percent(30)
            && let Some(base) = self.read(ty)
        {
            let first = self.part(&variant.fields[0]);
            return Some(format!("({path} {{ a: {first}, ..{base} }})"));
        }
        // Only one branch of a tree may be large, or a loop would double it at each turn.
        let mut has_branch = false;
        let mut fields = Vec::new();
        for field in &variant.fields {
            let is_branch = field == ty;
            fields.push(if is_branch && (has_branch || self.random.percent(30)) {
                let leaf = variants[0].fields.iter().map(|ty| self.part(ty)).collect();
                variants[0].written(&definition.path(arguments, &variants[0]), leaf)
            } else {
                self.part(field)
            });
            has_branch |= is_branch;
        }
        let value = variant.written(&path, fields);
        Some(if variant.has_field_names {
            format!("({value})")
        } else {
            value
        })
    }

    pub fn closure(&mut self, inputs: &[&Type], output: &Type) -> String {
        self.scoped(|this| {
            this.scope.make_read_only();
            let parameters = commas(inputs.iter().map(|ty| {
                let name = this.name("v");
                this.scope.declare(&name, ty, false);
                format!("{name}: {ty}")
            }));
            format!("(|{parameters}| {})", this.expression(output))
        })
    }

    fn closure_call(&mut self, ty: &Type) -> Option<String> {
        let gives_it = |callee: &Type| matches!(callee, Type::Function(_, gives) if **gives == *ty);
        let callee = self.place_where(|place| gives_it(&place.ty))?;
        let Type::Function(input, _) = &callee.ty else {
            return None;
        };
        Some(format!("({})({})", callee.text, self.expression(input)))
    }

    fn array_operation(&mut self, element: &Type) -> String {
        let array = self.expression(&Type::array(element.clone()));
        match self.random.within(0..=3) {
            0 => format!("{array}.rev()"),
            1 => format!("{array}[..1]"),
            _ if self.theme.closures => {
                format!("{array}.map({})", self.closure(&[element], element))
            }
            _ => format!("same({array})"),
        }
    }

    fn conditional(&mut self, ty: &Type) -> Option<String> {
        let (condition, (then, otherwise)) = (self.condition(), self.two(ty));
        Some(format!(
            "(if {condition} {{ {then} }} else {{ {otherwise} }})"
        ))
    }

    fn match_expression(&mut self, ty: &Type) -> Option<String> {
        let text = self.match_with(&|this| this.part(ty))?;
        Some(format!("({text})"))
    }

    /// It changes a variable in the middle of an expression, which tests the order of evaluation.
    fn block_expression(&mut self, ty: &Type) -> Option<String> {
        let change = self.mutation()?;
        Some(format!("({})", braces(&[change, self.expression(ty)])))
    }

    fn unwrapped(&mut self, ty: &Type) -> Option<String> {
        let option = self.read(&Type::option(ty.clone()))?;
        Some(format!("{option}.unwrap_or({})", self.expression(ty)))
    }
}
