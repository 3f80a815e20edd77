//! Lowers Tri's typed tree to monomorphic code with explicit reference counting.
