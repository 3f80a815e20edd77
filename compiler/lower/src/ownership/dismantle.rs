//! Releases an owner whose parts are still borrowed, by handing its counts to the borrowers.
//!
//! Retaining each borrower and then releasing the owner would also be right. But when nobody else
//! holds the owner, this way touches no count at all, and leaves its cell free for reuse.

use std::collections::BTreeMap;

use super::loans::{Loan, Loans};
use crate::operation::Operation;
use crate::program::{Argument, Local, LocalInfo, Place, Statement, Step};
use crate::types::{Field, Shape, TypeId, Types};

pub(super) struct Dismantler<'a> {
    pub types: &'a Types,
    pub locals: &'a mut Vec<LocalInfo>,
    pub loans: &'a mut Loans,
    pub output: &'a mut Vec<Statement>,
}

/// Borrowers, with their paths counted from the value being taken apart.
type Borrowers = Vec<(Local, Loan)>;

impl Dismantler<'_> {
    pub fn release(mut self, owner: Local) {
        let borrowers = self.loans.recall(&owner.into());
        self.hand_over(owner, borrowers);
    }

    fn hand_over(&mut self, owner: Local, mut borrowers: Borrowers) {
        let is_whole = |(_, loan): &(Local, Loan)| loan.exact && loan.path.is_empty();
        if let Some(position) = borrowers.iter().position(is_whole) {
            let (heir, _) = borrowers.remove(position);
            for (borrower, loan) in borrowers {
                let lender = heir;
                self.loans.lend(borrower, Loan { lender, ..loan });
            }
            return;
        }

        let (variant, by_field) = self.group_by_field(borrowers);
        if by_field.is_empty() {
            return self.output.push(Statement::release(owner));
        }
        let types = self.types;
        let shape = &types[self.locals[owner.index()].ty].shape;
        let (fields, is_cell): (&[Field], bool) = match (shape, variant) {
            (Shape::Enum(shape), Some(variant)) => (&shape.variants[variant].fields, shape.boxed),
            (Shape::Record(fields), None) => (fields, false),
            _ => unreachable!("a loan's path follows its lender's type"),
        };
        let place = |field| {
            Place::from(owner).then(match variant {
                Some(variant) => Step::Payload { variant, field },
                None => Step::Field(field),
            })
        };

        let kept: Vec<usize> = by_field.keys().copied().collect();
        let parts: Vec<Local> = (kept.iter())
            .map(|&field| self.read(place(field), fields[field].ty))
            .collect();
        if let Some(variant) = variant.filter(|_| is_cell) {
            let open = Operation::Open { variant, kept };
            (self.output).push(Statement::new(open, vec![Argument::give(owner)]));
        } else {
            let unwanted = (0..fields.len())
                .filter(|field| types[fields[*field].ty].counted && !by_field.contains_key(field));
            (self.output).extend(unwanted.map(|field| Statement::release(place(field))));
        }
        for (part, borrowers) in parts.into_iter().zip(by_field.into_values()) {
            self.hand_over(part, borrowers);
        }
    }

    /// Sorts borrowers by the field they are in, and retains those for which that is unknown.
    fn group_by_field(
        &mut self,
        borrowers: Borrowers,
    ) -> (Option<usize>, BTreeMap<usize, Borrowers>) {
        let mut known_variant = None;
        let mut by_field: BTreeMap<usize, Borrowers> = BTreeMap::new();
        for (borrower, mut loan) in borrowers {
            let field = match loan.path.first() {
                Some(&Step::Field(field)) => field,
                Some(&Step::Payload { variant, field })
                    if *known_variant.get_or_insert(variant) == variant =>
                {
                    field
                }
                _ => {
                    self.output.push(Statement::retain(borrower));
                    continue;
                }
            };
            loan.path.remove(0);
            by_field.entry(field).or_default().push((borrower, loan));
        }
        (known_variant, by_field)
    }

    fn read(&mut self, place: Place, ty: TypeId) -> Local {
        let part = Local::new(self.locals.len());
        self.locals.push(LocalInfo::temporary(ty));
        let read = Statement::new(Operation::Read, vec![Argument::lend(place)]);
        self.output.push(read.into_local(part));
        part
    }
}
