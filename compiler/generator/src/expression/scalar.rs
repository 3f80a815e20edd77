//! Operations that give a float, a `bool` or a string.

use crate::Generator;
use crate::types::{Int, Type};

impl Generator {
    pub fn float_operation(&mut self) -> String {
        if self.random.percent(25) {
            let int = Type::Int(self.random.pick(&Int::ALL));
            return format!("({} as f64)", self.expression(&int));
        }
        let (a, b) = self.two(&Type::Float);
        match self.random.within(0..=9) {
            0 => format!("(-{a})"),
            1 | 2 => {
                let methods = ["abs", "sqrt", "floor", "ceil", "trunc", "round"];
                format!("{a}.{}()", self.random.pick(&methods))
            }
            3 => format!("{a}.{}({b})", self.random.pick(&["min", "max", "copysign"])),
            // A back end that fused these two would round once instead of twice.
            4 => format!("({a} * {b} + {})", self.expression(&Type::Float)),
            _ => format!("({a} {} {b})", self.random.pick(&["+", "-", "*", "/", "%"])),
        }
    }

    pub fn condition(&mut self) -> String {
        self.with_room(self.room.saturating_sub(1).min(1), Self::bool_operation)
    }

    pub fn bool_operation(&mut self) -> String {
        match self.random.within(0..=9) {
            0 => format!("(!{})", self.expression(&Type::Bool)),
            1 => {
                let operator = self.random.pick(&["&&", "||", "&&", "||", "^", "&"]);
                let (a, b) = (self.comparison(), self.expression(&Type::Bool));
                format!("({a} {operator} {b})")
            }
            2 => format!("({} & 1 == 0)", self.any_integer()),
            _ => self.comparison(),
        }
    }

    fn comparison(&mut self) -> String {
        let is_scalar =
            |ty: &Type| !matches!(ty, Type::Array(_) | Type::Tuple(_) | Type::Named(..));
        let allows_compounds = self.random.percent(25);
        let ty = self.type_where(|ty| ty.is_comparable() && (allows_compounds || is_scalar(ty)));
        let (a, b) = self.two(&ty.expect("integers can be compared"));
        let operator = self.random.pick(&["==", "!=", "<", "<=", ">", ">="]);
        format!("({a} {operator} {b})")
    }

    pub fn string_operation(&mut self) -> String {
        let text = self.expression(&Type::String);
        match self.place_where(|place| place.ty.is_comparable()) {
            Some(place) if self.random.percent(40) => {
                format!(
                    "clip({text} + \"<{}>\")",
                    self.holes(&place.text, &place.ty)
                )
            }
            _ => format!("clip({text} + {})", self.expression(&Type::String)),
        }
    }
}
