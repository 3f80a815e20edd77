//! `trimaran test`: a matrix whose cases are Tri's `#[test]` functions.

use std::path::PathBuf;
use std::sync::Arc;

use trimaran_files::extension_of;
use trimaran_producers::Case;

use super::matrix;
use super::matrix::Args;
use crate::problem::{Outcome, Problem};
use crate::session::Session;
use crate::tri;

pub fn run(args: &Args) -> Outcome {
    matrix::run_cases(args, "test", find_tests)
}

fn find_tests(session: &Session, paths: &[PathBuf]) -> Result<Vec<Case>, Problem> {
    let mut tests = Vec::new();
    for program in matrix::find_cases(session, paths)? {
        if extension_of(&program.source) != tri::EXTENSION {
            continue;
        }
        let front_end = Arc::new(tri::Tests::default());
        match trimaran_tri::check(&session.config.root.join(&program.source)) {
            Ok(checked) => {
                let names = checked.tests().iter().map(|test| &test.name);
                tests.extend(names.map(|name| program.test(name, front_end.clone())));
            }
            Err(_) if program.is_meant_not_to_compile() => {}
            // Its tests are unknown. As a case, it fails with the compiler's errors.
            Err(_) => tests.push(program),
        }
    }
    tests.sort_by(|a, b| a.id().cmp(&b.id()));
    if tests.is_empty() {
        Err(Problem::new(
            "no `#[test]` function found in any .tri program here",
        ))
    } else {
        Ok(tests)
    }
}
