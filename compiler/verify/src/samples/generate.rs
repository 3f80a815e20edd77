//! Seeded arguments, drawn so that many satisfy the usual kinds of `requires`.

use trimaran_check::{Expr, ExprKind, Function, IntType, Literal, Type};

use super::{Sample, Sampler};

/// How many parts one argument may have, and how deep they may nest.
const MAX_PARTS: usize = 60;
const MAX_DEPTH: usize = 5;

const CHARACTERS: &str = "aabbcxzAZ0019  \n\t-_.,/:\"\\{é😀";

const FLOATS: [f64; 8] = [
    -0.0,
    1e-9,
    1e300,
    f64::MAX,
    f64::MIN_POSITIVE,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

pub struct Generator<'a> {
    sampler: &'a Sampler<'a>,
    /// The state of SplitMix64.
    state: u64,
    /// Those of the function, which are where its behaviour changes.
    literals: Vec<Literal>,
    /// The integers of the call that is being made, and the lengths of its lists.
    numbers: Vec<i128>,
    parts_left: usize,
}

impl<'a> Generator<'a> {
    pub fn new(sampler: &'a Sampler<'a>, function: &Function, seed: u64) -> Generator<'a> {
        let mut literals = Vec::new();
        collect_literals(&function.body, &mut literals);
        Generator {
            sampler,
            state: seed,
            literals,
            numbers: Vec::new(),
            parts_left: 0,
        }
    }

    fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = self.state;
        mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    fn below(&mut self, count: usize) -> usize {
        (self.bits() % count as u64) as usize
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(self.below(choices.len().max(1))).cloned()
    }

    /// One of the function's literals, every third time.
    fn literal(&mut self) -> Option<Literal> {
        let index = self.below(3 * self.literals.len().max(1));
        self.literals.get(index).cloned()
    }

    /// New arguments, or every other time some that are known to be `admitted` with one changed.
    pub fn arguments(&mut self, types: &[Type], admitted: &[Vec<Sample>]) -> Option<Vec<Sample>> {
        self.numbers.clear();
        let argument = |this: &mut Self, ty| {
            this.parts_left = MAX_PARTS;
            this.sample(ty, MAX_DEPTH)
        };
        if let Some(mut known) = self.pick(admitted).filter(|it| !it.is_empty())
            && self.below(2) == 0
        {
            for sample in &known {
                match sample {
                    Sample::Int(number) => self.numbers.push(*number),
                    Sample::List(items) => self.numbers.push(items.len() as i128),
                    _ => {}
                }
            }
            let index = self.below(known.len());
            known[index] = argument(self, &types[index])?;
            return Some(known);
        }
        types.iter().map(|ty| argument(self, ty)).collect()
    }

    fn sample(&mut self, ty: &Type, depth: usize) -> Option<Sample> {
        self.parts_left = self.parts_left.saturating_sub(1);
        match ty {
            Type::Int(int) => Some(Sample::Int(self.integer(*int))),
            Type::Bool => Some(Sample::Bool(self.below(2) == 1)),
            Type::Char => self.character().map(Sample::Char),
            Type::Float => self.float().map(Sample::Float),
            Type::String => self.text().map(Sample::Text),
            _ if depth == 0 || self.parts_left == 0 => self.sampler.simplest(ty),
            _ => match self.sampler.element_type(ty) {
                Some(element) => Some(Sample::List(self.list(&element, depth))),
                None => self
                    .variant(ty, depth)
                    .or_else(|| self.sampler.simplest(ty)),
            },
        }
    }

    fn variant(&mut self, ty: &Type, depth: usize) -> Option<Sample> {
        let variants = self.sampler.variants(ty);
        let variant = self.below(variants.len().max(1));
        let fields = variants
            .get(variant)?
            .iter()
            .map(|it| self.sample(it, depth - 1));
        Some(Sample::Variant(
            variant as u32,
            fields.collect::<Option<_>>()?,
        ))
    }

    fn integer(&mut self, int: IntType) -> i128 {
        let step = self.below(3) as i128 - 1;
        let number = match (self.literal(), self.below(10)) {
            (Some(Literal::Int(number)), 0) => -number + step,
            (Some(Literal::Int(number)), _) => number + step,
            (_, 0) => int.min() + step.abs(),
            (_, 1) => int.max() - step.abs(),
            (_, 2) => i128::from(self.bits().cast_signed() >> self.below(64)),
            (_, 3) => self.below(2000) as i128 - 500,
            (_, 4 | 5) => self.pick(&self.numbers.clone()).unwrap_or(0) + step,
            _ => self.below(16) as i128 - 4,
        };
        let number = (number - int.min()).rem_euclid(1 << int.bits()) + int.min();
        self.numbers.push(number);
        number
    }

    fn float(&mut self) -> Option<f64> {
        match (self.literal(), self.below(6)) {
            (Some(Literal::Float(number)), _) => Some(number),
            (_, 0) => self.pick(&FLOATS),
            (_, 1 | 2) => Some(self.below(1000) as f64 / 1000.0),
            _ => Some((self.below(2000) as f64 - 500.0) / 10.0),
        }
    }

    fn character(&mut self) -> Option<char> {
        match self.literal() {
            Some(Literal::Char(character)) => Some(character),
            _ => self.pick(&Vec::from_iter(CHARACTERS.chars())),
        }
    }

    fn text(&mut self) -> Option<Vec<char>> {
        let mut text = Vec::new();
        for _ in 0..self.length() {
            match self.literal() {
                Some(Literal::String(piece)) => text.extend(piece.chars()),
                _ => text.push(self.character()?),
            }
        }
        Some(text)
    }

    fn length(&mut self) -> usize {
        let known = match (self.literal(), self.below(3)) {
            (Some(Literal::Int(number)), _) => Some(number + self.below(2) as i128),
            (_, 0) => self.pick(&self.numbers.clone()),
            _ => None,
        };
        let known = known.filter(|it| (0..=MAX_PARTS as i128 * 2).contains(it));
        let longest = if self.below(8) == 0 { 30 } else { 7 };
        known.map_or_else(|| self.below(longest), |it| it as usize)
    }

    fn list(&mut self, element: &Type, depth: usize) -> Vec<Sample> {
        let length = self.length();
        let items = (0..length).map_while(|_| self.sample(element, depth - 1));
        let mut items: Vec<_> = items.collect();
        // A list of small numbers is often the only kind that a sum does not overflow on.
        if self.below(2) == 0 {
            for item in &mut items {
                if let Sample::Int(number) = item {
                    *number = number.rem_euclid(100);
                }
            }
        }
        if self.below(3) == 0 {
            items.sort_by_key(|item| {
                if let Sample::Int(number) = item {
                    *number
                } else {
                    0
                }
            });
        }
        // Lengths and indices are related more often than elements are.
        self.numbers.extend(vec![length as i128; length.max(1)]);
        items
    }
}

fn collect_literals(expr: &Expr, found: &mut Vec<Literal>) {
    match &expr.kind {
        ExprKind::Literal(Literal::String(text)) if text.starts_with("contract failed") => {}
        ExprKind::Literal(literal) if !found.contains(literal) => found.push(literal.clone()),
        _ => expr.for_each_child(&mut |child| collect_literals(child, found)),
    }
}
