//! Places reference counting in code that has none.
//!
//! | Step | Job |
//! |---|---|
//! | `moves` | takes a value out of a place that is about to be overwritten |
//! | `parameters` | decides which parameters a function owns and which it borrows |
//! | `read_ahead` | reads a record's other fields before one of them is given away |
//! | `vacate` | empties a copied place as soon as it is sure to be overwritten |
//! | `counting` | inserts the retains and releases |
//! | `reuse` | builds new cells in the memory of dying ones |

mod counting;
mod dismantle;
mod liveness;
mod loans;
mod moves;
mod parameters;
mod read_ahead;
mod reuse;
mod vacate;

use crate::program::Function;
use crate::types::Types;
pub(crate) use liveness::Liveness;

/// The steps that need all functions at once.
pub(crate) fn choose_owned_parameters(functions: &mut [Function], types: &Types) {
    for function in functions.iter_mut() {
        moves::take_overwritten_values(function, types);
    }
    parameters::choose_modes(functions, types);
}

/// The other steps.
pub(crate) fn place_counts(function: &mut Function, types: &Types) {
    read_ahead::read_fields_ahead(function, types);
    vacate::vacate_overwritten_places(function, types);
    counting::insert_counts(function, types);
    reuse::reuse_cells(function, types);
}
