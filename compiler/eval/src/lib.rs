//! The reference interpreter of Tri's typed tree.
