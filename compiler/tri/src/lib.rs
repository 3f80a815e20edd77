//! Loads a Tri project and takes it through the phases.
