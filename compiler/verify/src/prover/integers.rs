//! Tri's integers in each of two theories.

use trimaran_check::{BinaryOp, IntType};

use super::formula::{Formula, Sort, Term};

#[derive(Clone, Copy, PartialEq)]
pub enum Theory {
    /// Unbounded numbers, each kept within its type's range. It has few operations on bits.
    Numbers,
    Bits,
}

/// Builds terms of one integer type.
pub struct Integers<'f> {
    pub formula: &'f mut Formula,
    pub theory: Theory,
    pub int: IntType,
}

impl Integers<'_> {
    fn sort(&self) -> Sort {
        match self.theory {
            Theory::Numbers => Sort::Number,
            Theory::Bits => Sort::Bits(self.int.bits()),
        }
    }

    fn define(&mut self, expression: String) -> Term {
        self.formula.define(self.sort(), expression)
    }

    fn by_sign<T>(&self, signed: T, unsigned: T) -> T {
        if self.int.is_signed() {
            signed
        } else {
            unsigned
        }
    }

    pub fn constant(&self, value: i128) -> Term {
        let width = self.int.bits();
        let text = match self.theory {
            Theory::Numbers if value < 0 => format!("(- {})", -value),
            Theory::Numbers => value.to_string(),
            Theory::Bits => format!("(_ bv{} {width})", value.rem_euclid(1 << width)),
        };
        Term::literal(self.sort(), text)
    }

    pub fn unknown(&mut self) -> Term {
        let unknown = self.formula.unknown(self.sort());
        let fits = self.is_between(&unknown, self.int.min(), self.int.max());
        self.formula.assume(&fits);
        unknown
    }

    pub fn is_less(&mut self, a: &Term, b: &Term) -> Term {
        let less = match self.theory {
            Theory::Numbers => "<",
            Theory::Bits => self.by_sign("bvslt", "bvult"),
        };
        self.formula.define(Sort::Bool, format!("({less} {a} {b})"))
    }

    /// Both ends are included, and are values of the type.
    pub fn is_between(&mut self, a: &Term, low: i128, high: i128) -> Term {
        let is_below = self.is_less(a, &self.constant(low));
        let is_above = self.is_less(&self.constant(high), a);
        let is_outside = self.formula.or(&is_below, &is_above);
        self.formula.not(&is_outside)
    }

    /// The low bits of any number.
    fn wrap(&mut self, number: &Term) -> Term {
        let (min, count) = (self.constant(self.int.min()), 1i128 << self.int.bits());
        self.define(format!("(+ (mod (- {number} {min}) {count}) {min})"))
    }

    /// For `+`, `-` and `*`: the result, and whether it fits. If it does not, the result means
    /// something only with `wraps`.
    pub fn arithmetic(&mut self, op: BinaryOp, a: &Term, b: &Term, wraps: bool) -> (Term, Term) {
        let (of_numbers, of_bits) = match op {
            BinaryOp::Add => ("+", "bvadd"),
            BinaryOp::Sub => ("-", "bvsub"),
            _ => ("*", "bvmul"),
        };
        if self.theory == Theory::Numbers {
            let exact = self.define(format!("({of_numbers} {a} {b})"));
            let fits = self.is_between(&exact, self.int.min(), self.int.max());
            return (if wraps { self.wrap(&exact) } else { exact }, fits);
        }
        let result = self.define(format!("({of_bits} {a} {b})"));
        let more = if op == BinaryOp::Mul {
            self.int.bits()
        } else {
            1
        };
        let widen = format!("(_ {}_extend {more})", self.by_sign("sign", "zero"));
        let fits = format!("(= ({widen} {result}) ({of_bits} ({widen} {a}) ({widen} {b})))");
        (result, self.formula.define(Sort::Bool, fits))
    }

    /// For `/` and `%`, which round towards zero: the result, and whether there is one.
    pub fn division(&mut self, op: BinaryOp, a: &Term, b: &Term) -> (Term, Term) {
        let mut fails = self.formula.equal(b, &self.constant(0));
        if self.int.is_signed() {
            let is_least = self.formula.equal(a, &self.constant(self.int.min()));
            let is_by_minus_one = self.formula.equal(b, &self.constant(-1));
            let overflows = self.formula.and(&is_least, &is_by_minus_one);
            fails = self.formula.or(&fails, &overflows);
        }
        let (of_numbers, of_bits) = match op {
            BinaryOp::Div => ("div", self.by_sign("bvsdiv", "bvudiv")),
            _ => ("mod", self.by_sign("bvsrem", "bvurem")),
        };
        let result = self.define(match self.theory {
            // SMT-LIB's own remainder is never negative.
            Theory::Numbers => {
                format!("(ite (< {a} 0) (- ({of_numbers} (- {a}) {b})) ({of_numbers} {a} {b}))")
            }
            Theory::Bits => format!("({of_bits} {a} {b})"),
        });
        (result, self.formula.not(&fails))
    }

    /// For `&`, `|`, `^`, `<<` and `>>`, where `b` has this type too. Nothing if the theory lacks it.
    pub fn bitwise(&mut self, op: BinaryOp, a: &Term, b: &Term) -> Option<Term> {
        if self.theory == Theory::Numbers {
            let factor = 1u64.checked_shl(b.text().parse().ok()?)?;
            return match op {
                BinaryOp::Shr => Some(self.define(format!("(div {a} {factor})"))),
                BinaryOp::Shl => {
                    let exact = self.define(format!("(* {a} {factor})"));
                    Some(self.wrap(&exact))
                }
                _ => None,
            };
        }
        let name = match op {
            BinaryOp::And => "bvand",
            BinaryOp::Or => "bvor",
            BinaryOp::Xor => "bvxor",
            BinaryOp::Shl => "bvshl",
            _ => self.by_sign("bvashr", "bvlshr"),
        };
        Some(self.define(format!("({name} {a} {b})")))
    }

    pub fn invert(&mut self, a: &Term) -> Term {
        let all_ones = self.constant(self.by_sign(-1, self.int.max()));
        self.arithmetic(BinaryOp::Sub, &all_ones, a, false).0
    }

    /// `a as` this type.
    pub fn cast(&mut self, a: &Term, from: IntType) -> Term {
        let (old, new) = (from.bits(), self.int.bits());
        let range = self.int.min()..=self.int.max();
        match self.theory {
            Theory::Numbers if range.contains(&from.min()) && range.contains(&from.max()) => {
                a.clone()
            }
            Theory::Numbers if a.text().parse().is_ok_and(|it| range.contains(&it)) => a.clone(),
            Theory::Numbers => self.wrap(a),
            Theory::Bits if new <= old => self.define(format!("((_ extract {} 0) {a})", new - 1)),
            Theory::Bits => {
                let kind = if from.is_signed() { "sign" } else { "zero" };
                self.define(format!("((_ {kind}_extend {}) {a})", new - old))
            }
        }
    }

    /// Whether each bit is set, from the lowest. Nothing if the theory has no bits.
    pub fn bits(&mut self, a: &Term) -> Option<Vec<Term>> {
        let is_set = |bit| format!("(= ((_ extract {bit} {bit}) {a}) #b1)");
        let bits = (0..self.int.bits()).map(|bit| self.formula.define(Sort::Bool, is_set(bit)));
        (self.theory == Theory::Bits).then(|| bits.collect())
    }
}
