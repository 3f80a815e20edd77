//! A compile error or warning, and how it is shown.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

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
        let (near, far): (Vec<_>, Vec<_>) = (self.related.iter())
            .map(|(span, label)| (AnnotationKind::Context, *span, Some(label.as_str())))
            .partition(|(_, span, _)| span.file == self.span.file);
        let primary = (AnnotationKind::Primary, self.span, self.label.as_deref());
        let main = excerpt(sources, &[&[primary], &near[..]].concat());
        let others = far.into_iter().map(|mark| excerpt(sources, &[mark]));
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

/// The lines of one file that hold these marks. The renderer takes time for each line that it is
/// given, even for those that it leaves out.
fn excerpt<'a>(
    sources: &'a Sources,
    marks: &[(AnnotationKind, Span, Option<&'a str>)],
) -> Snippet<'a, Annotation<'a>> {
    let spans = marks.iter().map(|&(_, span, _)| span);
    let file = sources.file(marks[0].1.file);
    let first = spans.clone().map(|span| span.start).min().unwrap_or(0);
    let last = spans.map(|span| span.end).max().unwrap_or(0) as usize;
    // A mark at the very end of a file is shown on the line before it.
    let (line, start) = file.line_of(first.saturating_sub(1));
    let line_break = file.text[last..].find('\n');
    let end = line_break.map_or(file.text.len(), |at| last + at + 1);
    let annotations = marks.iter().map(|&(kind, span, label)| {
        let range = span.range();
        kind.span(range.start - start..range.end - start)
            .label(label)
    });
    Snippet::source(&file.text[start..end])
        .line_start(line as usize)
        .path(&file.name)
        .annotations(annotations)
}
