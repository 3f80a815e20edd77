//! Any bytes give settings, or an error that names its place.

#![no_main]

use trimaran_config::{TargetTable, layers_in};

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    if let Err(error) = layers_in("fuzz.c", source, &TargetTable::default()) {
        assert!(error.to_string().starts_with("fuzz.c:"), "{error}");
    }
});
