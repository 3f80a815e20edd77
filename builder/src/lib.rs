//! The one build path from a source to an executable.
