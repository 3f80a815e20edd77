//! Parses Tri text into a syntax tree.
