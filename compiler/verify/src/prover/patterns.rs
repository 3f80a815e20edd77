//! Matches symbolic values against patterns.

use trimaran_check::{Pattern, Type};

use super::execution::{Execution, Obstacle};
use super::formula::Term;
use super::operators::integer_type;
use super::symbolic::{CODE, Symbolic};

impl Execution<'_> {
    /// Gives the condition under which `value` matches. Its names are bound where `binds` holds.
    pub(super) fn matches(
        &mut self,
        pattern: &Pattern,
        value: &Symbolic,
        ty: &Type,
        binds: &Term,
    ) -> Option<Term> {
        self.spend(1)?;
        match (pattern, value) {
            (Pattern::Wildcard, _) => Some(Term::TRUE),
            (Pattern::Bind(local, inner), _) => {
                self.store(*local, binds, value.clone());
                match inner {
                    Some(inner) => self.matches(inner, value, ty, binds),
                    None => Some(Term::TRUE),
                }
            }
            (Pattern::Literal(literal), Symbolic::Scalar(term)) => {
                let wanted = self.literal(literal, ty);
                let wanted = self.scalar(wanted)?;
                Some(self.formula.equal(term, &wanted))
            }
            (Pattern::Range(low, high), Symbolic::Scalar(term)) => match integer_type(ty) {
                Some(int) => {
                    // An open end may lie outside the type.
                    let (low, high) = (int.min().max(*low), int.max().min(*high));
                    if low > high {
                        return Some(Term::FALSE);
                    }
                    Some(self.integers(int).is_between(term, low, high))
                }
                None => self.give_up(Obstacle::Type),
            },
            (Pattern::Construct { variant, fields }, Symbolic::Variants(tag, _)) => {
                let Some(parts) = value.fields(*variant) else {
                    return Some(Term::FALSE);
                };
                let wanted = self.integers(CODE).constant((*variant).into());
                let mut fits = self.formula.equal(tag, &wanted);
                let types = self.program.field_types(ty, *variant);
                if types.len() != fields.len() {
                    return self.give_up(Obstacle::Type);
                }
                for ((pattern, part), ty) in fields.iter().zip(parts).zip(&types) {
                    let part_fits = self.matches(pattern, part, ty, binds)?;
                    fits = self.formula.and(&fits, &part_fits);
                }
                Some(fits)
            }
            (Pattern::Or(alternatives), _) => {
                // Each alternative binds anew, unless an earlier one has matched.
                let mut fits = Term::FALSE;
                for alternative in alternatives {
                    let is_open = self.formula.not(&fits);
                    let binds = self.formula.and(binds, &is_open);
                    let this_fits = self.matches(alternative, value, ty, &binds)?;
                    fits = self.formula.or(&fits, &this_fits);
                }
                Some(fits)
            }
            _ => self.give_up(Obstacle::Type),
        }
    }
}
