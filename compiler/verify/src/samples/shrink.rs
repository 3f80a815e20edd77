//! Simpler values than a given one, the boldest first.

use std::iter::successors;

use trimaran_check::Type;

use super::{Sample, Sampler};

impl Sampler<'_> {
    /// For the arguments of a call, or the fields of a value.
    pub fn simpler_parts(&self, parts: &[Sample], types: &[Type]) -> Vec<Vec<Sample>> {
        let simpler: Vec<_> = parts
            .iter()
            .zip(types)
            .map(|(it, ty)| self.simpler(it, ty))
            .collect();
        let with = |changes: &[(usize, &Sample)]| {
            let mut changed = parts.to_vec();
            for &(index, part) in changes {
                changed[index] = part.clone();
            }
            changed
        };
        let mut candidates = Vec::new();
        for (index, choices) in simpler.iter().enumerate() {
            candidates.extend(choices.iter().map(|it| with(&[(index, it)])));
        }
        // A `requires` may tie two parts together, by their values, their lengths or their sum.
        for (first, second) in (0..parts.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let both = simpler[first].iter().zip(&simpler[second]);
            candidates.extend(both.map(|(a, b)| with(&[(first, a), (second, b)])));
            if let (Sample::Int(a), Sample::Int(b), Type::Int(int)) =
                (&parts[first], &parts[second], &types[second])
            {
                let moved = nearer_to_zero(*a).map(|new| (new, b + a - new));
                let fitting = moved.filter(|(_, b)| ((*int).min()..=(*int).max()).contains(b));
                candidates
                    .extend(fitting.map(|(a, b)| {
                        with(&[(first, &Sample::Int(a)), (second, &Sample::Int(b))])
                    }));
            }
        }
        candidates
    }

    fn simpler(&self, sample: &Sample, ty: &Type) -> Vec<Sample> {
        match (sample, ty) {
            (Sample::Int(number), Type::Int(int)) => {
                let mirrored = Some(-number).filter(|it| (1..=(*int).max()).contains(it));
                nearer_to_zero(*number)
                    .chain(mirrored)
                    .map(Sample::Int)
                    .collect()
            }
            (Sample::Bool(true), _) => vec![Sample::Bool(false)],
            (Sample::Char(character), _) if *character != 'a' => vec![Sample::Char('a')],
            (Sample::Float(number), _) => {
                let rounder = [0.0, 1.0, -1.0, number.trunc(), (number / 2.0).trunc()];
                let others = rounder
                    .into_iter()
                    .take_while(|it| it.to_bits() != number.to_bits());
                others
                    .filter(|it| it.is_finite())
                    .map(Sample::Float)
                    .collect()
            }
            (Sample::Text(text), _) => {
                let plainer = |it: &char| Vec::from_iter(Some('a').filter(|plain| plain != it));
                simpler_lists(text, plainer)
                    .into_iter()
                    .map(Sample::Text)
                    .collect()
            }
            (Sample::List(items), _) => {
                let element = self.element_type(ty).expect("a list has elements");
                let lists = simpler_lists(items, |it| self.simpler(it, &element));
                lists.into_iter().map(Sample::List).collect()
            }
            (Sample::Variant(variant, fields), _) => {
                let types = self.variants(ty).swap_remove(*variant as usize);
                let mut simpler = Vec::from_iter(self.simplest(ty).filter(|it| it != sample));
                let subtrees = fields.iter().zip(&types).filter(|(_, it)| *it == ty);
                simpler.extend(subtrees.map(|(field, _)| field.clone()));
                let changed = self.simpler_parts(fields, &types).into_iter();
                simpler.extend(changed.map(|fields| Sample::Variant(*variant, fields)));
                simpler
            }
            _ => Vec::new(),
        }
    }
}

/// The smallest few, then ever closer to the number, as a binary search would try them.
fn nearer_to_zero(number: i128) -> impl Iterator<Item = i128> {
    let smallest = (0..number.abs().min(9)).map(move |it| it * number.signum());
    let distances = successors(Some(number / 2), |it| Some(it / 2)).take_while(|it| *it != 0);
    let closer = distances
        .map(move |it| number - it)
        .filter(|it| it.abs() >= 9);
    // A step of two keeps the parity.
    let same_parity = (number.abs() > 10).then_some(number - 2 * number.signum());
    smallest.chain(closer).chain(same_parity)
}

fn simpler_lists<T: Clone>(items: &[T], simpler: impl Fn(&T) -> Vec<T>) -> Vec<Vec<T>> {
    let mut lists = Vec::new();
    let sizes = successors(Some(items.len()), |it| Some(it / 2)).take_while(|it| *it > 0);
    for size in sizes {
        for start in (0..=items.len() - size).step_by(size) {
            lists.push([&items[..start], &items[start + size..]].concat());
        }
    }
    for (index, item) in items.iter().enumerate() {
        let with = |item| [&items[..index], &[item], &items[index + 1..]].concat();
        lists.extend(simpler(item).into_iter().map(with));
    }
    lists
}
