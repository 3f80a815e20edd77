//! A string with values in it evaluates them all, then appends each piece to one buffer.

use trimaran_syntax::{Diagnostic, Span, ast};

use super::{Checker, Demand};
use crate::*;

impl Checker<'_> {
    pub(super) fn interpolation(&mut self, pieces: &[ast::Piece], span: Span) -> Expr {
        let (first, rest) = match pieces {
            [ast::Piece::Text(first), rest @ ..] => (&**first, rest),
            _ => ("", pieces),
        };
        let out = self.builder().local("", Type::String, Mode::Mutable, span);
        let mut statements = Vec::new();
        let mut appends = self.pieces(rest, "push_piece", &out.place(), &mut statements);
        let mut start = Expr::string(first, span);
        // The buffer starts as a leading string itself, so `text = "{text}…"` appends in place.
        if let [ast::Piece::Value(_, None), _, ..] = pieces
            && let Statement::Expr(Expr {
                kind: ExprKind::Call(_, arguments),
                ..
            }) = &mut appends[0]
            && let Argument::Value(leading) = &mut arguments[0]
            && self.shallow(&leading.ty) == Type::String
        {
            start = leading.take();
            appends.remove(0);
        }
        statements.push(Statement::Let(out.pattern(), start));
        statements.extend(appends);
        out.get().after(statements)
    }

    /// `target += "…{x}…"` and `target.push_str("…{x}…")` need no buffer of their own.
    pub(super) fn append_in_place(
        &mut self,
        target: &Expr,
        text: &ast::Expr,
        span: Span,
    ) -> Option<Expr> {
        let ast::ExprKind::Interpolation(pieces) = &text.kind else {
            return None;
        };
        if self.shallow(&target.ty) != Type::String {
            return None;
        }
        let out = self.plain_place(target)?;
        let mut statements = Vec::new();
        let appends = self.pieces(pieces, "push_str", &out, &mut statements);
        statements.extend(appends);
        Some(Expr::unit(span).after(statements))
    }

    /// Evaluates the values in `setup`, and gives the statements that then append to `out`.
    fn pieces(
        &mut self,
        pieces: &[ast::Piece],
        text_method: &str,
        out: &Place,
        setup: &mut Vec<Statement>,
    ) -> Vec<Statement> {
        let appends = pieces.iter().map(|piece| match piece {
            ast::Piece::Text(text) => {
                let push = self.catalog.lang_method(&Type::String, text_method);
                let arguments = [
                    Argument::Inout(out.clone()),
                    Expr::string(text, out.span).into(),
                ];
                Expr::call(push, arguments, Type::unit(), out.span)
            }
            ast::Piece::Value(value, format) => self.hole(value, format.as_deref(), out, setup),
        });
        appends.map(Statement::Expr).collect()
    }

    fn hole(
        &mut self,
        value: &ast::Expr,
        format: Option<&ast::Format>,
        out: &Place,
        setup: &mut Vec<Statement>,
    ) -> Expr {
        let (show, span) = (self.catalog.lang.show, value.span);
        let value = self.infer(value);
        let ty = value.ty.clone();
        self.demand(&ty, span, Demand::Trait(show.into()));
        let mut arguments = vec![self.steady(value, setup).into()];
        let method = match format.map(|it| (it, self.catalog.sources.text(it.span))) {
            None | Some((_, "")) => "show_into",
            Some((_, "?")) => "show_quoted",
            Some((_, "#?")) => {
                arguments.push(Expr::int(0, &Type::I64, span).into());
                "show_pretty"
            }
            Some((format, _)) => {
                let format = self.format(format, &ty);
                arguments.push(self.steady(format, setup).into());
                "show_with"
            }
        };
        arguments.push(Argument::Inout(out.clone()));
        Expr::call(
            self.catalog.lang_trait_method(show, method, &ty),
            arguments,
            Type::unit(),
            span,
        )
    }

    /// An expression that gives later what `value` gives now.
    fn steady(&mut self, value: Expr, setup: &mut Vec<Statement>) -> Expr {
        match value.kind {
            ExprKind::Local(id) if self.scopes.original(id).0.mode == Mode::Immutable => value,
            _ => self.builder().keep(value, setup).get(),
        }
    }

    /// The library's `Format`.
    fn format(&mut self, format: &ast::Format, ty: &Type) -> Expr {
        let span = format.span;
        let is_radix = matches!(format.style, Some('x' | 'X' | 'b' | 'o'));
        if is_radix {
            self.demand(ty, span, Demand::Trait(self.catalog.lang.integer.into()));
        } else if format.alternate {
            self.catalog.errors.at(
                span,
                "`#` goes only with `x`, `X`, `b` and `o`, or alone with `?`",
            );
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
