//! Literals, mostly at the edges of their types and mostly hidden from the optimiser.

use crate::Generator;
use crate::types::Int;

const FLOATS: [&str; 22] = [
    "0.0",
    "(-0.0)",
    "1.0",
    "(-1.0)",
    "0.1",
    "(-0.9)",
    "2.5",
    "(-128.5)",
    "255.5",
    "65536.0",
    "2147483648.0",
    "(-2147483649.0)",
    "4294967295.5",
    "9007199254740993.0",
    "9223372036854775808.0",
    "(-9223372036854775808.0)",
    "18446744073709551616.0",
    "5e-324",
    "f64::MAX",
    "f64::INFINITY",
    "f64::NEG_INFINITY",
    "f64::NAN",
];

const CHARS: [&str; 7] = ["a", "z", "0", "\\n", "é", "\\u{ffff}", "\\u{10ffff}"];

const STRINGS: [&str; 7] = [
    "",
    "a",
    "ab",
    "b",
    "é€",
    "eight by",
    "more than sixteen bytes",
];

impl Generator {
    /// Some stay in sight, since code for a constant operand is a path of its own in LLVM.
    pub fn integer(&mut self, int: Int) -> String {
        if self.random.percent(65) {
            self.hidden_integer(int)
        } else {
            let value = self.edge_of(int);
            operand(value, int)
        }
    }

    pub fn hidden_integer(&mut self, int: Int) -> String {
        format!("hide({})", literal(self.edge_of(int), int))
    }

    pub fn edge_of(&mut self, int: Int) -> i128 {
        let (least, greatest) = int.bounds();
        let nudge = i128::from(self.random.within(0..=2)) - 1;
        let power = 1i128 << (self.random.within(1..=int.bits() / 4) * 4 - 1);
        let value = match self.random.within(0..=9) {
            0 => least,
            1 => greatest,
            2 => self.random.pick(&[least + 1, greatest - 1]),
            3 => nudge,
            4 => self.random.pick(&[power, power * 2, -power]) + nudge,
            5 | 6 => self.random.bits().into(),
            _ => self.random.within(0..=9).into(),
        };
        least + (value - least).rem_euclid(greatest - least + 1)
    }

    pub fn float(&mut self) -> String {
        let literal = self.random.pick(&FLOATS);
        match self.random.within(0..=9) {
            0..=1 => literal.to_owned(),
            2..=3 => format!("f64::from_bits(hide({}u64))", self.random.bits()),
            _ => format!("({literal} * (hide(1) as f64))"),
        }
    }

    pub fn char_literal(&mut self) -> String {
        format!("'{}'", self.random.pick(&CHARS))
    }

    pub fn string_literal(&mut self) -> String {
        format!("\"{}\"", self.random.pick(&STRINGS))
    }

    /// A literal is never counted or freed, so half of all strings are put together at run time.
    pub fn string(&mut self) -> String {
        if self.random.percent(50) {
            self.string_literal()
        } else {
            format!("({} + {})", self.string_literal(), self.string_literal())
        }
    }
}

fn literal(value: i128, int: Int) -> String {
    match int {
        Int::Generic => format!("{value} as N"),
        Int::Signed(_) if value == int.bounds().0 => format!("{int}::MIN"),
        _ if value == int.bounds().1 => format!("{int}::MAX"),
        _ => format!("{value}{int}"),
    }
}

fn operand(value: i128, int: Int) -> String {
    if value < 0 || int == Int::Generic {
        format!("({})", literal(value, int))
    } else {
        literal(value, int)
    }
}
