//! A compile error or warning, and how it is shown.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Sources, Span};

/// A message about a place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether it is an error or a warning.
    pub severity: Severity,
    /// What is wrong, in one line.
    pub message: String,
    /// Where it is wrong.
    pub span: Span,
    /// Stands under `span`.
    pub label: Option<String>,
    /// Other places that explain the error.
    pub related: Vec<(Span, String)>,
    /// How to mend it.
    pub help: Option<String>,
}

/// Whether a [`Diagnostic`] stops the program from being built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The program is refused.
    Error,
    /// The program is valid, but probably not what was meant.
    Warning,
}

/// Whether rendered text has a terminal's colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Styling {
    /// No escape sequences.
    Plain,
    /// With ANSI escape sequences.
    Colored,
}

impl Diagnostic {
    /// An error at `span`.
    pub fn new(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity: Severity::Error,
            message: message.into(),
            span,
            label: None,
            related: Vec::new(),
            help: None,
        }
    }

    /// A warning at `span`.
    pub fn warning(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity: Severity::Warning,
            ..Diagnostic::new(span, message)
        }
    }

    /// Sets the text that stands under the main place.
    pub fn label(mut self, label: impl Into<String>) -> Diagnostic {
        self.label = Some(label.into());
        self
    }

    /// Adds another place, with the text that stands under it.
    pub fn related(mut self, span: Span, label: impl Into<String>) -> Diagnostic {
        self.related.push((span, label.into()));
        self
    }

    /// Sets the advice on how to mend it.
    pub fn help(self, help: impl Into<String>) -> Diagnostic {
        self.maybe_help(Some(help))
    }

    /// Sets the advice if there is any, and otherwise keeps what was set before.
    pub fn maybe_help(mut self, help: Option<impl Into<String>>) -> Diagnostic {
        self.help = help.map(Into::into).or(self.help);
        self
    }

    /// The message with its excerpts, without a final newline.
    pub fn render(&self, sources: &Sources, styling: Styling) -> String {
        let excerpt = |span: Span| {
            let file = sources.file(span.file);
            Snippet::source(&file.text).path(&file.name)
        };
        let context = |(span, label): &'_ (Span, String)| {
            AnnotationKind::Context
                .span(span.range())
                .label(label.clone())
        };
        let (near, far): (Vec<_>, Vec<_>) = self
            .related
            .iter()
            .partition(|(span, _)| span.file == self.span.file);

        let primary = AnnotationKind::Primary
            .span(self.span.range())
            .label(self.label.as_deref());
        let main = excerpt(self.span)
            .annotation(primary)
            .annotations(near.into_iter().map(context));
        let others = far
            .into_iter()
            .map(|related| excerpt(related.0).annotation(context(related)));
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let report = Group::with_title(level.primary_title(&self.message))
            .element(main)
            .elements(others)
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));

        let renderer = match styling {
            Styling::Plain => Renderer::plain(),
            Styling::Colored => Renderer::styled(),
        };
        renderer.render(&[report])
    }
}
