//! The checksum that ends a document of Trimaran's, and shows that nobody has edited it.
//!
//! It is part of the text, so it outlasts the copies that CI systems make between jobs.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Stands before the hash, which covers the whole text but for itself.
const LABEL: &str = "trimaran-blake3:";

/// A format of text in which Trimaran writes, such as the JUnit report.
#[derive(Debug, Clone, Copy)]
pub struct Document {
    /// How the checksum is written.
    pub syntax: Syntax,
    /// How every such document starts. Any other file is turned down without being read whole.
    pub signature: &'static str,
    /// Whether a text with the signature and no checksum is one that Trimaran 0.1 wrote.
    pub predates_checksums: fn(&str) -> bool,
}

/// The language of a document.
#[derive(Debug, Clone, Copy)]
pub enum Syntax {
    /// A JSON object that has fields. The checksum becomes the last of them.
    Json,
    /// XML or HTML. The checksum is a comment after the last element.
    Markup,
}

impl Document {
    /// The document's `text`, ended by its checksum.
    pub fn with_checksum(&self, text: &[u8]) -> Vec<u8> {
        let text = text.trim_ascii_end();
        let (body, opening, closing) = match self.syntax {
            Syntax::Json => {
                let fields = text.strip_suffix(b"}").expect("it is a JSON object");
                (fields.trim_ascii_end(), ",\n  \"checksum\": \"", "\"\n}\n")
            }
            Syntax::Markup => (text, "\n<!-- ", " -->\n"),
        };
        let mut document = [body, opening.as_bytes(), LABEL.as_bytes()].concat();
        let hash = hash(&document, closing.as_bytes());
        document.extend_from_slice(format!("{hash}{closing}").as_bytes());
        document
    }

    /// The text of the regular file at `path`, if it is such a document just as Trimaran wrote it.
    pub fn read_unedited(&self, path: &Path) -> Option<String> {
        let (mut file, mut text) = (File::open(path).ok()?, String::new());
        let mut start = file.by_ref().take(self.signature.len() as u64);
        start.read_to_string(&mut text).ok()?;
        if text != self.signature {
            return None;
        }
        file.read_to_string(&mut text).ok()?;
        let is_unedited = match text.rfind(LABEL) {
            Some(label) => {
                let (before, rest) = text.as_bytes().split_at(label + LABEL.len());
                let (stated, after) = rest.split_at_checked(2 * blake3::OUT_LEN)?;
                stated == hash(before, after).as_bytes()
            }
            None => (self.predates_checksums)(&text),
        };
        is_unedited.then_some(text)
    }
}

fn hash(before: &[u8], after: &[u8]) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(before).update(after).finalize().to_string()
}
