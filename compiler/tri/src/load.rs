//! Bytes to parsed modules.

use trimaran_check::{Intrinsic, Module};
use trimaran_syntax::{Diagnostic, Sources, Span, parse_outline};

/// The size of one source file.
pub const MAX_FILE_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Loader {
    pub sources: Sources,
    pub modules: Vec<Module>,
    pub errors: Vec<Diagnostic>,
}

impl Loader {
    pub fn with_library() -> Loader {
        let mut loader = Loader::default();
        let intrinsics = Intrinsic::declarations();
        let library = trimaran_runtime::LIBRARY.iter().copied();
        for (path, text) in library.chain([(Intrinsic::MODULE, &*intrinsics)]) {
            loader.add(
                path,
                &format!("{}.tri", path.replace("::", "/")),
                text.as_bytes(),
            );
        }
        loader
    }

    /// Adds the module at `path` from the file that messages call `name`, unless it has errors.
    pub fn add(&mut self, path: &str, name: &str, bytes: &[u8]) -> Option<&Module> {
        if bytes.len() > MAX_FILE_BYTES {
            let message = format!("this file is larger than {} MiB", MAX_FILE_BYTES >> 20);
            return self.refuse(name, "", &message, "split it into modules");
        }
        let first = bytes.utf8_chunks().next();
        let text = first.map_or("", |chunk| chunk.valid());
        if text.len() < bytes.len() {
            let message = match bytes {
                [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "this file is UTF-16, not UTF-8".to_owned(),
                _ => format!("the byte {:#04x} is not valid UTF-8", bytes[text.len()]),
            };
            return self.refuse(name, text, &message, "save the file as UTF-8");
        }
        let file = self.sources.add(name, text);
        let tree = parse_outline(&self.sources, file)
            .map_err(|errors| self.errors.extend(errors))
            .ok()?;
        let path = path.to_owned();
        self.modules.push(Module { path, file, tree });
        self.modules.last()
    }

    /// Reports an error at the end of `readable`, which is how the file starts.
    pub fn refuse(
        &mut self,
        name: &str,
        readable: &str,
        message: &str,
        help: &str,
    ) -> Option<&Module> {
        let file = self
            .sources
            .add(name, &format!("{readable}{}", char::REPLACEMENT_CHARACTER));
        let end = self.sources.file(file).text.len() as u32;
        let start = end - char::REPLACEMENT_CHARACTER.len_utf8() as u32;
        self.errors
            .push(Diagnostic::new(Span { file, start, end }, message).help(help));
        None
    }
}
