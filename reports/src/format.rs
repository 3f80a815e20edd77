//! The formats of the report files, and how to know a report of each.

use std::io;

use trimaran_files::{Document, OutputKind, Proof, Syntax};
use trimaran_model::{Results, json};

use crate::{html, junit};

/// One kind of report file.
#[derive(Debug)]
pub(crate) struct Format {
    pub name: &'static str,
    extension: &'static str,
    pub document: Document,
    pub write: fn(&Results, &mut dyn io::Write) -> io::Result<()>,
}

pub(crate) const JUNIT: Format = Format {
    name: "the JUnit report",
    extension: "xml",
    document: Document {
        syntax: Syntax::Markup,
        signature: junit::SIGNATURE,
        // Other test runners' reports start with the same words, but name no such package.
        predates_checksums: |text| {
            let rest = &text[junit::SIGNATURE.len()..];
            let first_suite = rest.split('>').nth(1).unwrap_or_default();
            rest == "/>\n"
                || first_suite.contains(r#" package="trimaran" "#)
                    && rest.ends_with("</testsuites>\n")
        },
    },
    write: junit::write,
};

pub(crate) const JSON: Format = Format {
    name: "the JSON report",
    extension: "json",
    document: Document {
        syntax: Syntax::Json,
        signature: "{\n  \"schema\": 1,\n  \"trimaran\": ",
        // Results got their `left_out` when they got their checksum.
        predates_checksums: |text| {
            !text.contains("\n  \"left_out\": ") && Results::from_json(text.as_bytes()).is_ok()
        },
    },
    write: json::write,
};

pub(crate) const HTML: Format = Format {
    name: "the HTML report",
    extension: "html",
    document: Document {
        syntax: Syntax::Markup,
        signature: html::SIGNATURE,
        predates_checksums: |text| text.ends_with("</html>"),
    },
    write: html::write,
};

impl Format {
    pub fn output_kind(&self) -> OutputKind {
        OutputKind {
            name: self.name,
            extension: self.extension,
            proof: Proof::Checksum(self.document),
        }
    }

    pub fn render(&self, results: &Results) -> Vec<u8> {
        let mut bytes = Vec::new();
        (self.write)(results, &mut bytes).expect("writing to memory does not fail");
        bytes
    }
}
