//! One self-contained page.

use std::io::{self, Write};

use askama::Template;

use crate::Results;

/// How every page starts.
pub(crate) const SIGNATURE: &str = "<!doctype html>\n<!-- A Trimaran report -->";

#[derive(Template)]
#[template(path = "report.html")]
struct Page {
    text: String,
}

pub(crate) fn write(results: &Results, sink: &mut dyn Write) -> io::Result<()> {
    let text = anstream::adapter::strip_str(&crate::console::render(results, true)).to_string();
    Page { text }.write_into(sink)
}
