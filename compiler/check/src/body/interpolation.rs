//! A string with values in it appends each of its pieces to one buffer.

use trimaran_syntax::{Diagnostic, Span, ast};

use super::{Checker, Demand};
use crate::build::Variable;
use crate::*;

impl Checker<'_> {
    pub(super) fn interpolation(&mut self, pieces: &[ast::Piece], span: Span) -> Expr {
        let (first, rest) = match pieces {
            [ast::Piece::Text(first), rest @ ..] => (&**first, rest),
            _ => ("", pieces),
        };
        let mut statements = Vec::new();
        let out = self
            .builder()
            .keep_mutable(Expr::string(first, span), &mut statements);
        for piece in rest {
            statements.push(Statement::Expr(match piece {
                ast::Piece::Text(text) => {
                    let push_str = self.catalog.lang_method(&Type::String, "push_str");
                    Expr::call(
                        push_str,
                        [out.inout(), Expr::string(text, span).into()],
                        Type::unit(),
                        span,
                    )
                }
                ast::Piece::Value(value, format) => self.hole(value, format.as_deref(), &out),
            }));
        }
        out.get().after(statements)
    }

    fn hole(&mut self, value: &ast::Expr, format: Option<&ast::Format>, out: &Variable) -> Expr {
        let (show, span) = (self.catalog.lang.show, value.span);
        let value = self.infer(value);
        let ty = value.ty.clone();
        self.demand(&ty, span, Demand::Trait(show));
        let mut arguments = vec![value.into()];
        let method = match format.map(|it| (it, self.catalog.sources.text(it.span))) {
            None | Some((_, "")) => "show_into",
            Some((_, "?")) => "show_quoted",
            Some((format, _)) => {
                arguments.push(self.format(format, &ty).into());
                "show_with"
            }
        };
        arguments.push(out.inout());
        Expr::call(
            self.catalog.lang_trait_method(show, method, &ty),
            arguments,
            Type::unit(),
            span,
        )
    }

    /// The library's `Format`.
    fn format(&mut self, format: &ast::Format, ty: &Type) -> Expr {
        let span = format.span;
        let is_radix = matches!(format.style, Some('x' | 'X' | 'b' | 'o'));
        if is_radix {
            self.demand(ty, span, Demand::Trait(self.catalog.lang.integer));
        } else if format.alternate {
            self.catalog
                .errors
                .at(span, "`#` goes only with `x`, `X`, `b` and `o`");
        }
        if format.style == Some('e') {
            self.unify(&Type::Float, ty, span);
        }
        if format.precision.is_some() {
            self.demand(ty, span, Demand::Precision);
        }
        let mut count = |written: &Option<ast::Expr>, absent| match written {
            Some(count) => self.check(count, &Type::I64),
            None => Expr::int(absent, &Type::I64, span),
        };
        let fields = [
            Expr::char(format.fill, span),
            Expr::char(format.align.unwrap_or(' '), span),
            Expr::bool(format.plus, span),
            Expr::bool(format.alternate, span),
            Expr::bool(format.zero, span),
            count(&format.width, 0),
            count(&format.precision, -1),
            Expr::char(format.style.unwrap_or(' '), span),
        ];
        Expr::construct(
            0,
            fields,
            Type::Adt(self.catalog.lang.format, [].into()),
            span,
        )
    }

    pub(super) fn require_precision(&self, ty: &Type, span: Span) {
        if !matches!(ty, Type::Float | Type::String | Type::Unknown(_)) {
            let error = Diagnostic::new(span, format!("`{}` has no precision", self.spell(ty)));
            self.report(error.help("only an `f64` or a `String` has one"));
        }
    }
}
