//! Turns the typed tree into blocks: one function for each instance that the program reaches.
//!
//! No counts are placed here, but every argument says whether it is lent, given or changed.

mod arrays;
mod body;
mod calls;
mod closures;
mod constants;
mod entry;
mod expressions;
mod instances;
mod keys;
mod patterns;
mod places;
mod release;

use trimaran_check as typed;

use crate::program::{FunctionId, Program};
use crate::{Goal, Start};
use instances::Instances;

pub(crate) fn build(checked: &typed::Program, start: Start, goal: Goal) -> Program {
    let mut instances = Instances::new(checked, goal);
    let starts = entry::Starts::find(&mut instances, start);
    let mut functions = Vec::new();
    while let Some((instance, role)) = instances.functions.get_index(functions.len()).cloned() {
        functions.push(body::lower_function(&mut instances, &instance, role));
    }
    // The entry function releases the constants at exit. It is built last, because only then are
    // all constants known.
    let entry = FunctionId::new(functions.len());
    functions.push(entry::lower_entry(&mut instances, starts));
    instances.into_program(functions, entry)
}
