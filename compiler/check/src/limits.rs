//! Bounds on the work that a short program can ask for.

use trimaran_syntax::{Diagnostic, Span};

use crate::Type;

/// How many types one type may be written with: `[(i64, bool)]` has four.
pub const MAX_TYPE_SIZE: usize = 1000;

/// How many instances of generic functions, or of generic types, a program may need.
pub const MAX_INSTANCES: usize = 200_000;

/// How many scalars a struct or an enum may hold directly, without an array in between.
pub const MAX_VALUE_SIZE: u64 = 1 << 16;

/// How many patterns the check of one `match` may look at.
pub const MAX_MATCH_WORK: usize = 20_000_000;

/// How many steps the search for unreachable arms may take for each pattern of a `match`.
pub const REACH_WORK_PER_PATTERN: usize = 200;

/// How many expressions of one function may be copied for the alternatives of guarded arms.
pub const MAX_COPIED: usize = 100_000;

/// How many `inout` arguments a call may have. Each pair of them is tested for overlap.
pub const MAX_INOUT_ARGUMENTS: usize = 100;

/// How many variables of a function may be declared without a value. Each branch looks at all.
pub const MAX_UNSET: usize = 1000;

/// Takes time in proportion to the limit, however large the type is.
pub fn is_too_large(ty: &Type) -> bool {
    fn fits(ty: &Type, room: &mut usize) -> bool {
        *room > 0 && {
            *room -= 1;
            ty.parts().all(|part| fits(part, room))
        }
    }
    !fits(ty, &mut { MAX_TYPE_SIZE })
}

pub fn type_too_large(span: Span) -> Diagnostic {
    let message = format!("this type is made of more than {MAX_TYPE_SIZE} types");
    Diagnostic::new(span, message).help("give a part of it a name with a `struct`")
}
