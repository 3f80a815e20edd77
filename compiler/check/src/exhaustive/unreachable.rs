//! Finds the arms of a `match` that no value gets to.
//!
//! It splits the values into the same cases as the search for a missing pattern, but keeps the
//! rows in order, and marks each arm that comes first for some value.

use rustc_hash::FxHashMap;

use super::{Case, Row, Search, TooComplex, with_fields};
use crate::catalog::Catalog;
use crate::limits::REACH_WORK_PER_PATTERN;
use crate::{Literal, Pattern, Type};

/// What decides whether an arm is taken.
pub struct ArmHead {
    pub pattern: Pattern,
    pub has_guard: bool,
}

impl ArmHead {
    pub fn takes_all(&self) -> bool {
        !self.has_guard && self.pattern.is_wildcard()
    }
}

/// The positions of the arms that can never be taken.
///
/// The work is bounded in proportion to the patterns. Past that bound, only the arms after one
/// that takes every value are given.
pub fn unreachable_arms(catalog: &Catalog, ty: &Type, arms: &[ArmHead]) -> Vec<usize> {
    let size: usize = arms.iter().map(|arm| arm.pattern.size()).sum();
    let mut marker = Marker {
        search: Search {
            catalog,
            budget: size * REACH_WORK_PER_PATTERN,
        },
        arms,
        is_reached: vec![false; arms.len()],
    };
    let rows = arms.iter().map(|arm| vec![&arm.pattern]).enumerate();
    if marker.mark(rows.collect(), vec![ty.clone()]).is_err() {
        let last = arms
            .iter()
            .position(ArmHead::takes_all)
            .unwrap_or(arms.len());
        return (last + 1..arms.len()).collect();
    }
    (0..arms.len())
        .filter(|&arm| !marker.is_reached[arm])
        .collect()
}

/// A row, with the position of the arm that it comes from.
type ArmRow<'p> = (usize, Row<'p>);

/// Values that each pattern of a column covers or misses as a whole.
struct Group {
    fields: Vec<Type>,
    /// The positions of the patterns that cover them.
    covering: Vec<usize>,
}

struct Marker<'a> {
    search: Search<'a>,
    arms: &'a [ArmHead],
    is_reached: Vec<bool>,
}

impl Marker<'_> {
    fn mark(&mut self, mut rows: Vec<ArmRow>, mut types: Vec<Type>) -> Result<(), TooComplex> {
        self.search.spend((rows.len() + 1) * (types.len() + 1))?;
        let takes_all = |(arm, row): &ArmRow| {
            !self.arms[*arm].has_guard && row.iter().all(|it| it.is_wildcard())
        };
        if let Some(last) = rows.iter().position(takes_all) {
            rows.truncate(last + 1);
        }
        if rows.iter().all(|(arm, _)| self.is_reached[*arm]) {
            return Ok(());
        }
        // A row that nothing comes before is reached by any value that it matches.
        let Some(ty) = types.pop().filter(|_| rows.len() > 1) else {
            rows.iter()
                .for_each(|(arm, _)| self.is_reached[*arm] = true);
            return Ok(());
        };
        if ty == Type::ERROR {
            // This type has been reported as wrong, so its values are unknown.
            return Err(TooComplex);
        }

        let rows = self.take_heads(rows)?;
        let (open, specific): (Vec<_>, Vec<_>) =
            (0..rows.len()).partition(|&index| rows[index].0.is_wildcard());
        let heads: Vec<_> = specific.iter().map(|&index| rows[index].0).collect();
        for Group { fields, covering } in self.groups(&ty, &heads)? {
            let mut chosen = open.clone();
            chosen.extend(covering.into_iter().map(|head| specific[head]));
            chosen.sort();
            let chosen = chosen.into_iter().map(|index| {
                let (head, (arm, rest)) = &rows[index];
                (*arm, with_fields(rest, head, fields.len()))
            });
            let columns = types.iter().chain(fields.iter().rev()).cloned();
            self.mark(chosen.collect(), columns.collect())?;
        }
        Ok(())
    }

    /// Splits off the first pattern of each row. Each alternative of an `|` gets a row of its own.
    fn take_heads<'p>(
        &mut self,
        mut rows: Vec<ArmRow<'p>>,
    ) -> Result<Vec<(&'p Pattern, ArmRow<'p>)>, TooComplex> {
        let mut split = Vec::new();
        while let Some((arm, mut row)) = rows.pop() {
            match row.pop().expect("each row has a pattern for each column") {
                head @ (Pattern::Or(_) | Pattern::Bind(_, Some(_))) => {
                    for part in head.parts() {
                        self.search.spend(row.len() + 1)?;
                        rows.push((arm, [&row[..], &[part]].concat()));
                    }
                }
                head => split.push((head, (arm, row))),
            }
        }
        split.reverse();
        Ok(split)
    }

    /// Together they are all values of `ty`. Those that no head covers form one group.
    fn groups(&mut self, ty: &Type, heads: &[&Pattern]) -> Result<Vec<Group>, TooComplex> {
        // The literals of a `T: Integer` leave room in every integer type, as they do in `i64`.
        let ty = if matches!(ty, Type::Param(_)) {
            &Type::I64
        } else {
            ty
        };
        let by_case: Vec<(Case, Vec<usize>)> = if heads.is_empty() {
            vec![(Case::Other, Vec::new())]
        } else if matches!(ty, Type::String | Type::Float) {
            let lists = by_literal(heads).chain([Vec::new()]);
            lists.map(|covering| (Case::Other, covering)).collect()
        } else {
            let cases = self.search.cases(ty, heads);
            let lists = self.search.rows_by_case(&cases, heads)?;
            cases.into_iter().zip(lists).collect()
        };
        let (uncovered, covered): (Vec<_>, Vec<_>) =
            by_case.into_iter().partition(|(_, it)| it.is_empty());
        let rest = uncovered.first().map(|_| (Case::Other, Vec::new()));
        let groups = rest
            .into_iter()
            .chain(covered)
            .map(|(case, covering)| Group {
                fields: self.search.fields(ty, case),
                covering,
            });
        Ok(groups.collect())
    }
}

/// For each string or float among `heads`, the positions of the heads that are equal to it.
fn by_literal(heads: &[&Pattern]) -> impl Iterator<Item = Vec<usize>> + use<> {
    let mut lists: FxHashMap<Vec<u8>, Vec<usize>> = FxHashMap::default();
    for (position, head) in heads.iter().enumerate() {
        let bytes = match head {
            Pattern::Literal(Literal::String(text)) => text.as_bytes().to_vec(),
            // Adding zero turns `-0.0` into `0.0`, which it equals.
            Pattern::Literal(Literal::Float(value)) => (value + 0.0).to_le_bytes().to_vec(),
            _ => unreachable!("a string or a float is only matched by a literal"),
        };
        lists.entry(bytes).or_default().push(position);
    }
    lists.into_values()
}
