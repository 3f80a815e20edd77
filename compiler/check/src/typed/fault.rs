//! The panics that the language itself raises.

/// The exit code of a program that panics.
pub const PANIC_EXIT_CODE: u8 = 101;

/// A panic flushes stdout and writes `panic: MESSAGE at FILE:LINE:COL` and a newline to stderr.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    /// An integer result does not fit in its type.
    Overflow,
    /// An integer is divided by zero, with `/` or `%`.
    DivisionByZero,
    /// The amount of a shift is negative, or not below the width of the type.
    Shift,
    /// With the index and the length.
    Index,
    /// With the start, the end and the length.
    Range,
    /// With the length that was asked for.
    NegativeLength,
    /// Has no place.
    StackOverflow,
    /// Has no place.
    OutOfMemory,
}

impl Fault {
    /// The message, with a `{}` for each of its `i64` operands.
    pub fn template(self) -> &'static str {
        match self {
            Fault::Overflow => "integer overflow",
            Fault::DivisionByZero => "division by zero",
            Fault::Shift => "shift overflow: the amount is out of range",
            Fault::Index => "index out of range: the index is {} but the length is {}",
            Fault::Range => "slice out of range: the range is {}..{} but the length is {}",
            Fault::NegativeLength => "negative length: {}",
            Fault::StackOverflow => "stack overflow",
            Fault::OutOfMemory => "out of memory",
        }
    }

    /// The [`template`](Self::template) with its operands filled in.
    pub fn message(self, operands: &[i64]) -> String {
        let fill = |text: String, operand: &i64| text.replacen("{}", &operand.to_string(), 1);
        operands.iter().fold(self.template().to_owned(), fill)
    }
}
