//! A session for modules that are never on disk, such as the cells of a prompt.

use crate::Snapshot;
use crate::load::{Loader, Origin};
use crate::session::check_loaded;

/// Like a [`Session`](crate::Session), for a program that is given as texts.
pub struct TextSession {
    loader: Loader,
    checker: trimaran_check::Session,
    errors: Vec<trimaran_syntax::Diagnostic>,
}

/// One source text.
pub struct Text {
    /// What tells it from the others, from one check to the next.
    pub key: String,
    /// The path of its module, which is empty for the entry. Several texts may share one.
    pub module: String,
    /// Its `FILE` in messages.
    pub name: String,
    /// The code.
    pub text: String,
}

impl Default for TextSession {
    fn default() -> TextSession {
        let mut loader = Loader::new();
        loader.add_whole_library();
        TextSession {
            loader,
            checker: trimaran_check::Session::default(),
            errors: Vec::new(),
        }
    }
}

impl TextSession {
    /// Checks the program that consists of these texts. Their modules keep this order.
    pub fn check(&mut self, texts: Vec<Text>) -> Snapshot<'_> {
        self.loader.clear();
        for Text {
            key,
            module,
            name,
            text,
        } in texts
        {
            let origin = Origin {
                key,
                ..Origin::of_text(&name)
            };
            self.loader.add(0, &module, origin, text.into_bytes());
        }
        self.errors = check_loaded(&mut self.checker, &self.loader);
        Snapshot {
            loader: &self.loader,
            checker: &self.checker,
            errors: &self.errors,
        }
    }
}
