//! The C runtime and standard library of Tri.
