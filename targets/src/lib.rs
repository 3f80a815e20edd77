//! The table of targets that Trimaran knows.
