//! The page is opened in headless Chromium, where a script uses it as a reader would.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::*;

const PROBE: &str = include_str!("../../fixtures/probe.js");

/// What the probe's `scenario` sees in the page of `results`.
pub fn browse(results: &Results, scenario: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("report.html");
    let html = rendered(crate::html::write, results);
    fs::write(
        &page,
        format!("{html}<script>{PROBE}\ntell({scenario}());</script>"),
    )
    .unwrap();
    let output = Command::new("chromium")
        // The sandbox cannot start as root or in most containers, and the page is our own.
        .args([
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-dev-shm-usage",
        ])
        .args([
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ])
        .arg(format!(
            "--user-data-dir={}",
            folder.path().join("profile").display()
        ))
        .arg("--dump-dom")
        .arg(&page)
        .output()
        .expect("these tests need Debian's chromium package");
    let dom = String::from_utf8_lossy(&output.stdout);
    let told = dom
        .split_once("<output>")
        .and_then(|(_, rest)| rest.split_once("</output>"));
    let (told, _) = told.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    serde_json::from_str(
        &told
            .replace("&lt;", "<")
            .replace("&gt;", ">")
            .replace("&amp;", "&"),
    )
    .unwrap()
}

#[test]
fn ten_thousand_cells_can_be_filtered_and_walked_by_keyboard() {
    let results = run(2500, &[X86, ARM], &["debug", "release"], |number, cell| {
        if number % 10 == 9 && cell.target == ARM {
            misprint(cell, number.to_string().as_bytes(), b"?");
        }
    });
    let wanted = json!({
        "cells": 10_000,
        "first": { "rows": 200, "cards": 25, "top": "t/00009.c" },
        "slashFocuses": "filter",
        "byName": { "rows": 10, "cards": 1, "top": "t/02499.c" },
        "byLabel": "250 of 2500, the first 200 shown",
        "afterEscape": { "rows": 200, "cards": 25, "top": "t/00009.c" },
        "afterKeys": "failure-28",
        "linked": { "id": "failure-150", "open": true, "visible": true },
        "onlyFailures": { "rows": 250, "cards": 25, "top": "t/00009.c" },
        "themesDiffer": true,
    });
    assert_eq!(browse(&results, "usage"), wanted);
}

#[test]
fn a_diff_is_side_by_side_with_nothing_invisible_and_nothing_obeyed() {
    let results = run(1, &[X86], &["release"], |_, cell| {
        misprint(
            cell,
            b"same\nvalue 1\nend\n",
            b"same\nvalue 1 \r\n\x1b<img src=x>\nend",
        );
        cell.case = "<img src=x>\"'.c".into();
    });
    let wanted = json!({
        "case": "<img src=x>\"'.c",
        "foreign": 0,
        "marked": ["·\\r", "end", "\\x1b<img src=x>"],
        "rows": [
            ["1", "same", "1", "same"],
            ["2", "value 1", "2", "value 1·\\r"],
            ["3", "end", "3", "\\x1b<img src=x>"],
            ["", "", "4", "end"],
            ["", "", "", "No newline at end of file"],
        ],
    });
    assert_eq!(browse(&results, "evidence"), wanted);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn users_text_adds_no_markup(bytes in awkward_bytes()) {
        let html = rendered(crate::html::write, &run_full_of(&bytes));
        prop_assert_eq!(html.matches("<script>").count(), 1);
        prop_assert!(!html.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
    }
}
