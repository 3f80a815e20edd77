//! Blocks, statements, branches and loops.

use super::{Parsed, Parser};
use crate::Diagnostic;
use crate::ast::*;
use crate::lexer::Token;

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parsed<Expr> {
        let open = self.expect(Token::OpenBrace)?;
        let mut statements = Vec::new();
        let mut tail = None;
        while !self.eat(Token::CloseBrace) {
            if self.at(Token::End) {
                let error = Diagnostic::new(open, "this `{` is never closed");
                self.report(error.related(self.span(), "the file ends here"));
                self.abandoned = true;
                return Err(super::Reported);
            }
            if self.eat(Token::Semicolon) {
                continue;
            }
            let start = self.position;
            let parsed = self.in_context(false, |p| {
                if p.at_item() {
                    p.nested(Self::item).map(|()| None)
                } else {
                    p.statement().map(Some)
                }
            });
            match parsed {
                Ok(Some(Statement::Braced(last))) if self.at(Token::CloseBrace) => {
                    tail = Some(Box::new(last));
                }
                Ok(statement) => statements.extend(statement),
                Err(_) => self.recover(start, Self::at_statement),
            }
        }
        statements.shrink_to_fit();
        Ok(self.finish(open, ExprKind::Block(statements, tail)))
    }

    /// A guess, for resuming after an error.
    fn at_statement(&self) -> bool {
        match self.lexemes[self.position - 1].token {
            Token::Semicolon => !self.at(Token::Number),
            Token::CloseBrace if self.at(Token::Name) || self.at_braced() => self.starts_line(),
            _ => self.at(Token::Let) && self.starts_line(),
        }
    }

    /// The last expression of a block comes as `Braced`, since it has no semicolon either.
    fn statement(&mut self) -> Parsed<Statement> {
        if self.at(Token::Let) {
            return self.let_statement();
        }
        let (expr, is_braced) = self.leading_expr()?;
        if (is_braced && !self.at(Token::Semicolon)) || self.at(Token::CloseBrace) {
            return Ok(Statement::Braced(expr));
        }
        self.semicolon()?;
        Ok(Statement::Expr(expr))
    }

    fn let_statement(&mut self) -> Parsed<Statement> {
        self.advance();
        let pattern = self.pattern()?;
        let ty = self.after(Token::Colon, Self::ty)?;
        let (mut value, mut otherwise) = (None, None);
        if !self.at(Token::Semicolon) {
            self.expect(Token::Assign)?;
            value = Some(self.expr()?);
            otherwise = self.after(Token::Else, |p| p.nested(Self::block))?;
        }
        self.semicolon()?;
        Ok(Statement::Let(Box::new(Let {
            pattern,
            ty,
            value,
            otherwise: otherwise.map(Box::new),
        })))
    }

    pub(super) fn at_braced(&self) -> bool {
        use Token::*;
        matches!(
            self.peek(),
            OpenBrace | If | Match | Loop | While | For | Label
        )
    }

    /// An expression that ends in a block.
    pub(super) fn braced(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = match self.peek() {
            Token::OpenBrace => return self.block(),
            Token::If => self.if_expr()?,
            Token::Match => self.match_expr()?,
            _ => self.loop_expr()?,
        };
        Ok(self.finish(start, kind))
    }

    fn if_expr(&mut self) -> Parsed<ExprKind> {
        self.advance();
        Ok(ExprKind::If(Box::new(If {
            condition: self.condition()?,
            then: self.block()?,
            otherwise: self.after(Token::Else, |p| match p.peek() {
                Token::If => p.nested(Self::braced),
                _ => p.block(),
            })?,
        })))
    }

    fn condition(&mut self) -> Parsed<Condition> {
        let pattern = self.after(Token::Let, Self::pattern)?;
        if pattern.is_some() {
            self.expect(Token::Assign)?;
        }
        let value = self.header_expr()?;
        if pattern.is_some() && matches!(value.kind, ExprKind::And(..)) {
            let error = Diagnostic::new(value.span, "`&&` cannot follow the value of a `let`");
            self.report(error.help("nest two `if`s, or use a `match` with a guard"));
        }
        Ok(Condition { pattern, value })
    }

    fn match_expr(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let subject = self.header_expr()?;
        self.expect(Token::OpenBrace)?;
        let mut arms = Vec::new();
        while !self.eat(Token::CloseBrace) {
            arms.push(self.in_context(false, Self::arm)?);
        }
        Ok(ExprKind::Match(Box::new(subject), arms))
    }

    fn arm(&mut self) -> Parsed<Arm> {
        let pattern = self.pattern()?;
        let guard = self.after(Token::If, Self::expr)?;
        self.expect(Token::FatArrow)?;
        let (body, is_braced) = self.leading_expr()?;
        if !self.eat(Token::Comma) && !is_braced && !self.at(Token::CloseBrace) {
            return self.unexpected("`,` or `}`");
        }
        Ok(Arm {
            pattern,
            guard,
            body,
        })
    }

    fn loop_expr(&mut self) -> Parsed<ExprKind> {
        let label = self.label();
        if let Some(name) = &label {
            self.expect(Token::Colon)?;
            if self.at(Token::OpenBrace) {
                return Ok(ExprKind::Labelled(name.clone(), Box::new(self.block()?)));
            }
        }
        let header = if self.eat(Token::Loop) {
            LoopHeader::Forever
        } else if self.eat(Token::While) {
            LoopHeader::While(self.condition()?)
        } else if self.eat(Token::For) {
            let pattern = self.pattern()?;
            self.expect(Token::In)?;
            LoopHeader::For(pattern, self.header_expr()?)
        } else {
            return self.unexpected("`loop`, `while`, `for` or `{`");
        };
        Ok(ExprKind::Loop(Box::new(Loop {
            label,
            header,
            body: self.block()?,
        })))
    }

    fn label(&mut self) -> Option<Name> {
        self.eat(Token::Label)
            .then(|| self.name_at(self.previous_span()))
    }

    pub(super) fn jump(&mut self) -> Parsed<ExprKind> {
        let keyword = self.peek();
        self.advance();
        let label = (keyword != Token::Return).then(|| self.label()).flatten();
        if keyword == Token::Continue {
            return Ok(ExprKind::Continue(label));
        }
        let value = self.at_expr().then(|| self.expr()).transpose()?;
        Ok(match keyword {
            Token::Break => ExprKind::Break(label.map(Box::new), value.map(Box::new)),
            _ => ExprKind::Return(value.map(Box::new)),
        })
    }
}
