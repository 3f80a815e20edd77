//! Integer operations that cannot panic, whatever their operands.

use crate::types::{I64, Int, Type};
use crate::{Form, Generator};

impl Generator {
    pub fn integer_operation(&mut self, int: Int) -> String {
        let forms: [Form<Int>; 9] = [
            (6, Self::total_method),
            (3, Self::bitwise),
            (6, Self::tamed_arithmetic),
            (4, Self::shift),
            (8, Self::cast),
            (2, Self::checked_method),
            (2, Self::bit_method),
            (2, Self::measure),
            (8, Self::untamed_arithmetic),
        ];
        self.one_of(&forms, int)
    }

    pub fn any_integer(&mut self) -> String {
        let ty = self.any_int();
        self.expression(&ty)
    }

    fn total_method(&mut self, int: Int) -> Option<String> {
        let (a, b) = self.two(&Type::Int(int));
        let method = self.random.weighted(&[
            (4, "wrapping_add"),
            (4, "wrapping_sub"),
            (4, "wrapping_mul"),
            (1, "saturating_add"),
            (1, "saturating_sub"),
            (1, "saturating_mul"),
            (1, "min"),
            (1, "max"),
        ]);
        Some(format!("{a}.{method}({b})"))
    }

    fn bitwise(&mut self, int: Int) -> Option<String> {
        let (a, b) = self.two(&Type::Int(int));
        let operator = self.random.pick(&["& ", "| ", "^ ", "^ ", "& !"]);
        Some(format!("({a} {operator}{b})"))
    }

    fn tamed_arithmetic(&mut self, int: Int) -> Option<String> {
        let (a, b) = self.two(&Type::Int(int));
        let half = int.bits() / 2;
        Some(match (self.random.within(0..=5), int) {
            (0, _) => format!("(({a} >> 1) + ({b} >> 1))"),
            (1, Int::Signed(_)) => format!("(({a} >> 1) - ({b} >> 1))"),
            (1, Int::Unsigned(_)) => format!("(({a} | !({int}::MAX >> 1)) - ({b} >> 1))"),
            (2, Int::Signed(_) | Int::Unsigned(_)) => {
                format!("(({a} >> {half}) * ({b} >> {half}))")
            }
            (3, _) => {
                let operator = self.random.pick(&["/", "%"]);
                format!("({a} {operator} {})", self.random.pick(&[2, 3, 7, 10, 64]))
            }
            _ => format!("(({a} | 1) {} ({b} | 1))", self.random.pick(&["/", "%"])),
        })
    }

    fn untamed_arithmetic(&mut self, int: Int) -> Option<String> {
        (self.theme.may_panic && self.random.percent(30)).then(|| {
            let (a, b) = self.two(&Type::Int(int));
            format!("({a} {} {b})", self.random.pick(&["+", "-", "*", "/", "%"]))
        })
    }

    fn shift(&mut self, int: Int) -> Option<String> {
        let value = self.expression(&Type::Int(int));
        let amount = if self.random.percent(30) {
            self.random.within(0..=int.bits() - 1).to_string()
        } else {
            format!("({} & {})", self.any_integer(), int.bits() - 1)
        };
        let operator = self.random.pick(&["<<", ">>"]);
        Some(format!("({value} {operator} {amount})"))
    }

    fn cast(&mut self, int: Int) -> Option<String> {
        let other = self.random.pick(&Int::ALL);
        let value = match self.random.within(0..=9) {
            0..=3 if self.theme.floats => self.expression(&Type::Float),
            4 if self.theme.chars => format!("({} as u32)", self.expression(&Type::Char)),
            5 => format!("({} as u8)", self.condition()),
            6 | 7 => self.expression(&Type::Int(other)),
            _ => format!("({} as {other})", self.any_integer()),
        };
        Some(format!("({value} as {int})"))
    }

    fn checked_method(&mut self, int: Int) -> Option<String> {
        let (a, b) = self.two(&Type::Int(int));
        let name = self.random.pick(&["add", "sub", "mul", "div", "rem"]);
        Some(format!("{a}.checked_{name}({b}).unwrap_or(77)"))
    }

    fn bit_method(&mut self, int: Int) -> Option<String> {
        let value = self.expression(&Type::Int(int));
        let counts = ["count_ones", "leading_zeros", "trailing_zeros"];
        Some(match self.random.within(0..=3) {
            0 => {
                let direction = self.random.pick(&["left", "right"]);
                format!("{value}.rotate_{direction}({} & 63)", self.expression(&I64))
            }
            1 => {
                let methods = ["wrapping_neg", "wrapping_abs", "swap_bytes"];
                format!("{value}.{}()", self.random.pick(&methods))
            }
            _ => format!("({value}.{}() as {int})", self.random.pick(&counts)),
        })
    }

    fn measure(&mut self, int: Int) -> Option<String> {
        let ty = self.type_where(|ty| matches!(ty, Type::Array(_) | Type::String))?;
        let (value, total) = (self.expression(&ty), Type::Int(int));
        Some(match &ty {
            Type::Array(element) if self.theme.closures && self.random.percent(50) => {
                let step = self.closure(&[&total, element], &total);
                format!("{value}.fold({}, {step})", self.integer(int))
            }
            _ => format!("({value}.len() as {int})"),
        })
    }
}
