//! Statements that panic about half of the time, just to one side of a limit or the other.

use crate::types::{Int, Type};
use crate::{Form, Generator};

impl Generator {
    pub fn hazard(&mut self) -> String {
        let forms: [Form<Int>; 5] = [
            (6, Self::arithmetic_at_the_edge),
            (2, Self::division_at_the_edge),
            (5, Self::shift_at_the_edge),
            (8, Self::index_at_the_edge),
            (1, Self::assertion),
        ];
        let int = self.random.pick(&Int::ALL);
        self.one_of(&forms, int)
    }

    fn arithmetic_at_the_edge(&mut self, int: Int) -> Option<String> {
        let (a, b) = (self.hidden_integer(int), self.integer(int));
        let operator = self.random.pick(&["+", "-", "*"]);
        Some(match int {
            Int::Signed(_) if self.random.percent(15) => {
                format!(
                    "println(-hide({int}::MIN + {}));",
                    self.random.within(0..=1)
                )
            }
            _ => format!("println({a} {operator} {b});"),
        })
    }

    fn division_at_the_edge(&mut self, int: Int) -> Option<String> {
        let dividend = self.random.pick(&["MIN", "MIN", "MAX"]);
        let operator = self.random.pick(&["/", "%"]);
        let divisor = self.random.pick(&["0", "!0", "!0", "1"]);
        Some(format!(
            "println(hide({int}::{dividend}) {operator} hide({divisor}{int}));"
        ))
    }

    /// Some amounts would be in range if they were first cut to the width of the value.
    fn shift_at_the_edge(&mut self, int: Int) -> Option<String> {
        let (value, bits) = (self.hidden_integer(int), i128::from(int.bits()));
        let of_amount = self.random.pick(&Int::ALL);
        let (least, greatest) = of_amount.bounds();
        let amounts = [-1, bits - 1, bits, bits, (1 << bits) + 1, least, greatest];
        let mut amounts = amounts.to_vec();
        amounts.retain(|amount| (least..=greatest).contains(amount));
        let amount = self.random.pick(&amounts);
        let operator = self.random.pick(&["<<", ">>"]);
        Some(format!(
            "println({value} {operator} hide({amount}{of_amount}));"
        ))
    }

    fn index_at_the_edge(&mut self, _: Int) -> Option<String> {
        let array = self.mutable_place(|ty| matches!(ty, Type::Array(_)))?;
        let (array, counter) = (array.text, self.name("v"));
        let index = match self.random.within(0..=5) {
            // `1 << 32` catches a 32-bit target that truncates the index before it checks it.
            0 => format!("hide({})", self.random.pick(&[-1, i64::MAX, 1 << 32])),
            _ => format!("{array}.len() - hide({})", self.random.within(0..=1)),
        };
        Some(match self.random.within(0..=5) {
            0 => format!("{array}[{index}] = {array}[0];"),
            1 => format!("{array}[0] = {array}[{index}];"),
            2 => format!("{array}.swap(0, {index});"),
            3 => format!("println({array}[{index}..{array}.len() - 1].len());"),
            4 => format!("exchange(&{array}[0], &{array}[{index}]);"),
            _ => format!("for {counter} in 0..={index} {{ {array}[{counter}] = {array}[0]; }}"),
        })
    }

    fn assertion(&mut self, int: Int) -> Option<String> {
        let (condition, value) = (self.condition(), self.hidden_integer(int));
        Some(format!("assert({condition}, \"with {{{value}}}\");"))
    }
}
