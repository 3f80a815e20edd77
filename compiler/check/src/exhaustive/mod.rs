//! Finds a value that no pattern of a list matches, after Maranget's "Warnings for pattern matching".

mod unreachable;

pub use unreachable::{ArmHead, unreachable_arms};

use crate::catalog::Catalog;
use crate::limits::MAX_MATCH_WORK;
use crate::{Literal, Pattern, Type};

/// The check is NP-hard, and these patterns ask for more work than the limit.
pub struct TooComplex;

/// A pattern, as Tri spells it, for values of type `ty` that none of `patterns` matches.
pub fn missing(
    catalog: &Catalog,
    ty: &Type,
    patterns: &[Pattern],
) -> Result<Option<String>, TooComplex> {
    let mut search = Search {
        catalog,
        budget: MAX_MATCH_WORK,
    };
    let rows = patterns.iter().map(|pattern| vec![pattern]).collect();
    Ok(search
        .witness(rows, vec![ty.clone()])?
        .and_then(|mut it| it.pop()))
}

/// Rows, the types of their columns and witnesses all have the next column last.
type Row<'p> = Vec<&'p Pattern>;
type Witness = Result<Option<Vec<String>>, TooComplex>;

/// A set of values that each pattern of a column either covers or misses as a whole.
#[derive(Clone, Copy)]
enum Case {
    Variant(u32),
    /// Of integers, characters or `bool`s.
    Interval(i128, i128),
    Length(usize),
    /// Any length from this one on.
    Longer(usize),
    /// Of a type with too many values to list.
    Other,
}

struct Search<'a> {
    catalog: &'a Catalog<'a>,
    budget: usize,
}

impl Search<'_> {
    fn witness(&mut self, rows: Vec<Row>, mut types: Vec<Type>) -> Witness {
        self.spend((rows.len() + 1) * (types.len() + 1))?;
        if rows.iter().any(|row| row.iter().all(|it| it.is_wildcard())) {
            return Ok(None);
        }
        let Some(ty) = types.pop() else {
            return Ok(Some(Vec::new()));
        };
        if ty == Type::ERROR {
            // The type of this field has been reported as wrong, so its values are unknown.
            return Ok(None);
        }
        let (open, specific) = self.split_first_column(rows)?;
        let heads: Vec<_> = specific.iter().map(|(head, _)| *head).collect();
        let cases = if specific.is_empty() {
            vec![Case::Other]
        } else {
            self.cases(&ty, &heads)
        };

        // Only the wildcard rows cover a case that no pattern names, and those rows cover every
        // other case too. So if any value is missing, one is missing in that case.
        let named = self.rows_by_case(&cases, &heads)?;
        if let Some(index) = named.iter().position(Vec::is_empty) {
            let blanks = vec!["_".to_owned(); self.fields(&ty, cases[index]).len()];
            return Ok(self.witness(open, types)?.map(|mut rest| {
                rest.push(self.spell(&ty, cases[index], blanks));
                rest
            }));
        }
        for (&case, named) in cases.iter().zip(named) {
            let fields = self.fields(&ty, case);
            let named = named
                .into_iter()
                .map(|index| (specific[index].0, &specific[index].1));
            let rows = named.chain(open.iter().map(|rest| (&Pattern::Wildcard, rest)));
            let rows = rows.map(|(head, rest)| with_fields(rest, head, fields.len()));
            let columns = types.iter().chain(fields.iter().rev()).cloned().collect();
            if let Some(mut rest) = self.witness(rows.collect(), columns)? {
                let parts = rest.drain(types.len()..).rev().collect();
                rest.push(self.spell(&ty, case, parts));
                return Ok(Some(rest));
            }
        }
        Ok(None)
    }

    fn spend(&mut self, work: usize) -> Result<(), TooComplex> {
        self.budget = self.budget.checked_sub(work).ok_or(TooComplex)?;
        Ok(())
    }

    /// The rest of each row that takes anything in its first column, and the other rows.
    fn split_first_column<'p>(&mut self, mut rows: Vec<Row<'p>>) -> Result<Split<'p>, TooComplex> {
        let (mut open, mut specific) = (Vec::new(), Vec::new());
        while let Some(mut row) = rows.pop() {
            match row.pop() {
                Some(Pattern::Bind(_, Some(inner))) => rows.push([&row[..], &[inner]].concat()),
                Some(Pattern::Or(choices)) => {
                    self.spend(choices.len() * (row.len() + 1))?;
                    rows.extend(choices.iter().map(|choice| [&row[..], &[choice]].concat()));
                }
                Some(head) if !head.is_wildcard() => specific.push((head, row)),
                _ => open.push(row),
            }
        }
        Ok((open, specific))
    }

    /// Together they are all values of `ty`, in order.
    fn cases(&self, ty: &Type, heads: &[&Pattern]) -> Vec<Case> {
        let heads = heads.iter().copied();
        let domain = match ty {
            Type::Adt(..) | Type::Tuple(_) => {
                return (0..self.catalog.variant_count(ty))
                    .map(Case::Variant)
                    .collect();
            }
            Type::Array(_) => return array_cases(heads),
            Type::Int(int) => vec![(int.min(), int.max())],
            Type::Bool => vec![(0, 1)],
            Type::Char => vec![(0, 0xd7ff), (0xe000, 0x10_ffff)],
            _ => return vec![Case::Other],
        };
        let bounds = heads.filter_map(interval).chain(domain.iter().copied());
        let mut cuts: Vec<_> = bounds.flat_map(|(low, high)| [low, high + 1]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let exists = |value| {
            domain
                .iter()
                .any(|&(low, high)| (low..=high).contains(&value))
        };
        let pieces = cuts.windows(2).filter(|pair| exists(pair[0]));
        pieces
            .map(|pair| Case::Interval(pair[0], pair[1] - 1))
            .collect()
    }

    /// For each case, the positions of the rows whose head covers it.
    fn rows_by_case(
        &mut self,
        cases: &[Case],
        heads: &[&Pattern],
    ) -> Result<Vec<Vec<usize>>, TooComplex> {
        self.spend(cases.len())?;
        let mut named = vec![Vec::new(); cases.len()];
        for (index, head) in heads.iter().enumerate() {
            let before = |value| {
                cases.partition_point(|it| matches!(*it, Case::Interval(low, _) if low < value))
            };
            let covered = match (head, interval(head)) {
                (Pattern::Construct { variant, .. }, _) => *variant as usize..*variant as usize + 1,
                (Pattern::Array { first, last: None }, _) => first.len()..first.len() + 1,
                (
                    Pattern::Array {
                        first,
                        last: Some(last),
                    },
                    _,
                ) => first.len() + last.len()..cases.len(),
                (_, Some((low, high))) => before(low)..before(high + 1),
                _ => 0..0,
            };
            self.spend(covered.len())?;
            named[covered].iter_mut().for_each(|rows| rows.push(index));
        }
        Ok(named)
    }

    fn fields(&self, ty: &Type, case: Case) -> Vec<Type> {
        match (case, ty) {
            (Case::Variant(variant), _) => self.catalog.field_types(ty, variant),
            (Case::Length(count) | Case::Longer(count), Type::Array(element)) => {
                vec![(**element).clone(); count]
            }
            _ => Vec::new(),
        }
    }

    fn spell(&self, ty: &Type, case: Case, mut parts: Vec<String>) -> String {
        match (case, ty) {
            (Case::Variant(index), Type::Adt(id, _)) => {
                let adt = self.catalog.adt(*id);
                let variant = &adt.variants[index as usize];
                let is_bare = !adt.is_enum
                    || [self.catalog.lang.option, self.catalog.lang.result].contains(id);
                let name = if is_bare {
                    variant.name.clone()
                } else {
                    format!("{}::{}", adt.name, variant.name)
                };
                match variant.fields.first() {
                    None => name,
                    Some(first) if first.name == "0" => format!("{name}({})", parts.join(", ")),
                    Some(_) => {
                        let fields = variant
                            .fields
                            .iter()
                            .zip(&parts)
                            .filter(|(_, it)| *it != "_");
                        let mut shown: Vec<_> = fields
                            .map(|(field, it)| format!("{}: {it}", field.name))
                            .collect();
                        if shown.len() < parts.len() {
                            shown.push("..".to_owned());
                        }
                        format!("{name} {{ {} }}", shown.join(", "))
                    }
                }
            }
            (Case::Variant(_), _) => format!("({})", parts.join(", ")),
            (Case::Length(_), _) => format!("[{}]", parts.join(", ")),
            (Case::Longer(_), _) => {
                parts.push("..".to_owned());
                format!("[{}]", parts.join(", "))
            }
            (Case::Interval(low, high), _) if low == high => spell_value(low, ty),
            (Case::Interval(low, high), _) => {
                format!("{}..={}", spell_value(low, ty), spell_value(high, ty))
            }
            (Case::Other, _) => "_".to_owned(),
        }
    }
}

type Split<'p> = (Vec<Row<'p>>, Vec<(&'p Pattern, Row<'p>)>);

fn interval(pattern: &Pattern) -> Option<(i128, i128)> {
    let value = match *pattern {
        Pattern::Range(low, high) => return Some((low, high)),
        Pattern::Literal(Literal::Int(value)) => value,
        Pattern::Literal(Literal::Bool(value)) => value.into(),
        Pattern::Literal(Literal::Char(value)) => u32::from(value).into(),
        _ => return None,
    };
    Some((value, value))
}

/// Each length up to one past which no pattern can tell arrays apart.
fn array_cases<'p>(heads: impl Iterator<Item = &'p Pattern>) -> Vec<Case> {
    let (mut past_exact, mut front, mut back) = (0, 0, 0);
    for head in heads {
        match head {
            Pattern::Array { first, last: None } => past_exact = past_exact.max(first.len() + 1),
            Pattern::Array {
                first,
                last: Some(last),
            } => {
                (front, back) = (front.max(first.len()), back.max(last.len()));
            }
            _ => {}
        }
    }
    let longer = past_exact.max(front + back);
    (0..longer)
        .map(Case::Length)
        .chain([Case::Longer(longer)])
        .collect()
}

/// `rest` with a column for each of the `count` fields of `head`.
fn with_fields<'p>(rest: &Row<'p>, head: &'p Pattern, count: usize) -> Row<'p> {
    let (first, last): (&[Pattern], &[Pattern]) = match head {
        Pattern::Construct { fields, .. } => (fields, &[]),
        Pattern::Array { first, last } => (first, last.as_deref().unwrap_or_default()),
        _ => (&[], &[]),
    };
    let between = std::iter::repeat_n(&Pattern::Wildcard, count - first.len() - last.len());
    let fields = first.iter().chain(between).chain(last);
    rest.iter().copied().chain(fields.rev()).collect()
}

fn spell_value(value: i128, ty: &Type) -> String {
    match ty {
        Type::Bool => (value == 1).to_string(),
        Type::Char => format!("{:?}", char::from_u32(value as u32).unwrap_or_default()),
        Type::Int(int) if value == int.max() => format!("{}::MAX", int.name()),
        Type::Int(int) if value == int.min() && value != 0 => format!("{}::MIN", int.name()),
        _ => value.to_string(),
    }
}
