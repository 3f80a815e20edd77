//! The standard library's source.

macro_rules! modules {
    ($($name:literal,)*) => {
        &[$((concat!("std::", $name), include_str!(concat!("../std/", $name, ".tri"))),)*]
    };
}

/// Each module's path, such as `std::io`, and its text.
pub const LIBRARY: &[(&str, &str)] = modules![
    "angle",
    "array",
    "boolean",
    "char",
    "cmp",
    "collections",
    "decimal",
    "env",
    "exponential",
    "float",
    "float_parse",
    "float_print",
    "fs",
    "hash",
    "hyperbolic",
    "integer",
    "integer_text",
    "io",
    "lang",
    "logarithm",
    "logarithm_table",
    "map",
    "natural",
    "needle",
    "ops",
    "option",
    "os",
    "powers_of_ten",
    "prelude",
    "process",
    "result",
    "search",
    "set",
    "show",
    "slot_order",
    "slot_table",
    "sort",
    "string",
    "time",
    "transform",
    "trigonometry",
    "unicode",
    "unicode_tables",
    "utf8",
    "wide",
];
