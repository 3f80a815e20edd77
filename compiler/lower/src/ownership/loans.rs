//! Which locals hold a value without holding a reference count for it.

use std::collections::{BTreeMap, BTreeSet};

use crate::program::{Local, Place, Step, paths_overlap};

/// Each block copies the loans, so there must be few. A read beyond these takes a count.
const MAX_LOANS: usize = 64;

/// The live locals that borrow. Every other live local owns its value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Loans {
    /// Borrowers of what outlives the call: a borrowed parameter or a constant.
    lasting: BTreeSet<Local>,
    local: BTreeMap<Local, Loan>,
}

/// The part of another local that a borrower is a copy of.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Loan {
    /// Always a local that owns its value.
    pub lender: Local,
    pub path: Vec<Step>,
    /// False if the value is only known to be somewhere below `path`.
    pub exact: bool,
}

impl Loans {
    pub fn is_borrower(&self, local: Local) -> bool {
        self.lasting.contains(&local) || self.local.contains_key(&local)
    }

    pub fn is_full(&self) -> bool {
        self.lasting.len() + self.local.len() >= MAX_LOANS
    }

    pub fn borrowers(&self) -> impl Iterator<Item = Local> + '_ {
        self.lasting.iter().chain(self.local.keys()).copied()
    }

    pub fn lend_for_the_call(&mut self, borrower: Local) {
        self.lasting.insert(borrower);
    }

    pub fn lend(&mut self, borrower: Local, loan: Loan) {
        self.local.insert(borrower, loan);
    }

    /// Records that `borrower` is a copy of `place`.
    pub fn lend_place(&mut self, borrower: Local, place: &Place) {
        if self.lasting.contains(&place.local) {
            return self.lend_for_the_call(borrower);
        }
        let mut loan = self.local.get(&place.local).cloned().unwrap_or(Loan {
            lender: place.local,
            path: Vec::new(),
            exact: true,
        });
        if loan.exact {
            loan.path.extend_from_slice(&place.path);
        }
        self.lend(borrower, loan);
    }

    /// Ends the loan to `borrower`, and says whether there was one.
    pub fn end(&mut self, borrower: Local) -> bool {
        self.lasting.remove(&borrower) || self.local.remove(&borrower).is_some()
    }

    /// Ends and returns the loans that a change to `place` would spoil.
    pub fn recall(&mut self, place: &Place) -> Vec<(Local, Loan)> {
        let spoilt = |_: &Local, loan: &mut Loan| {
            loan.lender == place.local && paths_overlap(&loan.path, &place.path)
        };
        self.local.extract_if(.., spoilt).collect()
    }

    /// Forgets dead locals without releasing them, so what they lent is there for good.
    pub fn leak(&mut self, is_dead: impl Fn(Local) -> bool) {
        let orphans = self.local.extract_if(.., |_, loan| is_dead(loan.lender));
        self.lasting.extend(orphans.map(|(borrower, _)| borrower));
        self.lasting.retain(|&borrower| !is_dead(borrower));
        self.local.retain(|&borrower, _| !is_dead(borrower));
    }

    /// Keeps the loans that also hold on another way into the same block.
    pub fn merge(&mut self, other: &Self) {
        self.lasting
            .retain(|borrower| other.lasting.contains(borrower));
        self.local.retain(|borrower, loan| {
            let Some(theirs) = other.local.get(borrower) else {
                return false;
            };
            if theirs != loan {
                let steps = loan.path.iter().zip(&theirs.path);
                let shared = steps.take_while(|(ours, theirs)| ours == theirs).count();
                loan.path.truncate(shared);
                loan.exact = false;
            }
            theirs.lender == loan.lender
        });
    }
}
