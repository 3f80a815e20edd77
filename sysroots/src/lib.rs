//! Finds C drivers and sysroots, compiles C and links.
