//! `trimaran test`: a matrix whose cases are Tri's `#[test]` functions.

use super::matrix::{self, Args};
use crate::problem::Outcome;

pub fn run(args: &Args) -> Outcome {
    matrix::run_cases(args, "test", |session, search| {
        Ok(session
            .engine
            .tests(matrix::find_tested(session, search)?)?)
    })
}
