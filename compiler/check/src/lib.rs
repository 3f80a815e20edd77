//! Checks a Tri syntax tree and gives a typed tree.
