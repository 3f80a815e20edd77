//! The errors and warnings of the open documents' programs, as the editor shows them.

use std::collections::BTreeMap;

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Position,
    PublishDiagnosticsParams, Range, Url,
};
use trimaran_syntax::Severity;
use trimaran_tri::Diagnostics;

use crate::view::View;
use crate::workspace::Workspace;

/// What the editor was last told of each file that is open or has diagnostics.
#[derive(Default)]
pub struct Published(BTreeMap<Url, Report>);

#[derive(Clone, Default, PartialEq)]
struct Report {
    version: Option<i32>,
    diagnostics: Vec<Diagnostic>,
}

impl Published {
    /// Checks what has changed, and gives what the editor must be told.
    pub fn update(&mut self, workspace: &mut Workspace) -> Vec<PublishDiagnosticsParams> {
        let reports = reports(workspace);
        let earlier = std::mem::replace(&mut self.0, reports);
        let gone = earlier.keys().filter(|uri| !self.0.contains_key(uri));
        let changed = self
            .0
            .iter()
            .filter(|(uri, report)| earlier.get(uri) != Some(report));
        (gone.map(|uri| (uri, Report::default())))
            .chain(changed.map(|(uri, report)| (uri, report.clone())))
            .map(|(uri, it)| PublishDiagnosticsParams::new(uri.clone(), it.diagnostics, it.version))
            .collect()
    }
}

fn reports(workspace: &mut Workspace) -> BTreeMap<Url, Report> {
    let mut reports = BTreeMap::<Url, Report>::new();
    for document in workspace.documents.values() {
        reports.entry(document.uri.clone()).or_default().version = Some(document.version);
    }
    for entry in workspace.open_programs() {
        let documents = workspace.documents.values().filter(|it| it.owner == entry);
        let documents: Vec<_> = documents.map(|it| it.uri.clone()).collect();
        let found = match workspace.view(&entry) {
            Ok(view) => of_program(&view, &documents),
            Err(failure) => of_failure(failure, &documents),
        };
        // Several programs may hold one file. The first that has something to say of it is heard.
        let mut by_file = BTreeMap::<Url, Vec<Diagnostic>>::new();
        for (uri, diagnostic) in found {
            by_file.entry(uri).or_default().push(diagnostic);
        }
        for (uri, diagnostics) in by_file {
            let report = reports.entry(uri.clone()).or_default();
            let is_own = documents.contains(&uri);
            if report.diagnostics.is_empty() || (is_own && is_error(&diagnostics[0])) {
                report.diagnostics = diagnostics;
            }
        }
    }
    reports
}

fn is_error(diagnostic: &Diagnostic) -> bool {
    diagnostic.severity == Some(DiagnosticSeverity::ERROR)
}

fn of_program(view: &View, documents: &[Url]) -> Vec<(Url, Diagnostic)> {
    let convert = |found: &trimaran_syntax::Diagnostic| {
        let related = found.related.iter().filter_map(|(span, message)| {
            Some(DiagnosticRelatedInformation {
                location: view.location(*span)?,
                message: message.clone(),
            })
        });
        let mut message = found.message.clone();
        if let Some(label) = &found.label {
            message += &format!(": {label}");
        }
        if let Some(help) = &found.help {
            message += &format!("\nhelp: {help}");
        }
        let (uri, range) = match view.location(found.span) {
            Some(location) => (location.uri, location.range),
            None => (documents[0].clone(), Range::default()),
        };
        let diagnostic = Diagnostic {
            related_information: Some(related.collect()),
            ..diagnostic(range, found.severity, message)
        };
        (uri, diagnostic)
    };
    view.snapshot.diagnostics().iter().map(convert).collect()
}

/// The file at fault is often not open, so each document also says why it is not checked.
fn of_failure(failure: &Diagnostics, documents: &[Url]) -> Vec<(Url, Diagnostic)> {
    let notice = diagnostic(Range::default(), Severity::Error, failure.to_string());
    let mut found: Vec<_> = documents
        .iter()
        .map(|uri| (uri.clone(), notice.clone()))
        .collect();
    if let Some((path, line, column)) = failure.place()
        && let Ok(uri) = Url::from_file_path(&path)
    {
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        let before = text
            .lines()
            .nth(line - 1)
            .unwrap_or_default()
            .chars()
            .take(column - 1);
        let units: usize = before.map(char::len_utf16).sum();
        let position = Position::new(line as u32 - 1, units as u32);
        let range = Range::new(position, position);
        found.push((uri, Diagnostic { range, ..notice }));
    }
    found
}

fn diagnostic(range: Range, severity: Severity, message: String) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(match severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
        }),
        source: Some("tri".to_owned()),
        message,
        ..Diagnostic::default()
    }
}
