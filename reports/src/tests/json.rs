use serde_json::Value;

use super::*;
use trimaran_model::json::ReadError;

/// Whether `new` has everything that `old` has. It may have more fields.
fn keeps(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => old
            .iter()
            .all(|(key, old)| new.get(key).is_some_and(|new| keeps(new, old))),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| keeps(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn the_stored_schema_1_file_opens_whole() {
    let written = rendered(trimaran_model::json::write, &fixture());
    assert!(keeps(
        &serde_json::from_str(&written).unwrap(),
        &serde_json::from_str(FIXTURE).unwrap()
    ));
}

#[test]
fn unknown_fields_and_a_byte_order_mark_are_accepted() {
    let text = format!(
        "\u{feff}{}",
        FIXTURE.replace("\"suite\"", "\"later\": [1],\r\n\"suite\"")
    );
    assert_eq!(Results::from_json(text.as_bytes()).unwrap(), fixture());
}

#[test]
fn other_files_are_refused() {
    let newer = Results::from_json(br#"{"schema": 2, "cells": 7}"#);
    assert!(matches!(newer, Err(ReadError::OtherSchema(2))));
    for text in [
        "",
        "{}",
        "<xml/>",
        r#"{"schema": 1}"#,
        &FIXTURE[..500],
        &"[".repeat(100_000),
    ] {
        assert!(matches!(
            Results::from_json(text.as_bytes()),
            Err(ReadError::NotResults(_))
        ));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_reads_back(bytes in awkward_bytes()) {
        let results = run_full_of(&bytes);
        let written = rendered(trimaran_model::json::write, &results);
        prop_assert_eq!(Results::from_json(written.as_bytes()).unwrap(), results);
    }
}
