//! The standard library against Rust's, through the interpreter.

/// The values as Tri shows them inside another value, with spaces between.
macro_rules! shown {
    ($($value:expr),* $(,)?) => {
        [$(format!("{:?}", $value)),*].join(" ")
    };
}

mod arrays;
mod floats;
mod harness;
mod integers;
mod maps;
mod maths;
mod reference;
mod small_methods;
mod strings;
