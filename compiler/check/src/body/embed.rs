//! `embed("path")`, which gives the bytes of a file at compile time.

use trimaran_syntax::{Diagnostic, Span, ast};

use super::Checker;
use crate::*;

impl Checker<'_> {
    pub(super) fn embed(&mut self, path: &ast::Expr, span: Span) -> Expr {
        let ty = Type::array(Type::Int(IntType::U8));
        let ast::ExprKind::Literal(ast::Literal::String(text)) = &path.kind else {
            self.check_for_errors([path]);
            return self.fail(needs_literal(path.span));
        };
        match self.catalog.names.embedded(span.file, text) {
            Ok(bytes) => Expr::new(ExprKind::Bytes(bytes), ty, span),
            Err(message) => self.fail(Diagnostic::new(path.span, message)),
        }
    }
}

pub(super) fn needs_literal(span: Span) -> Diagnostic {
    Diagnostic::new(
        span,
        "`embed` must be called with a path that is written out",
    )
    .help("it reads at compile time; `std::fs::read` reads when the program runs")
}
