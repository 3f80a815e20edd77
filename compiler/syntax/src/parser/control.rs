//! Blocks, statements, branches and loops.

use super::{Parsed, Parser};
use crate::Diagnostic;
use crate::ast::*;
use crate::concrete::Kind;
use crate::lexer::Token;

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parsed<Expr> {
        let open = self.expect(Token::OpenBrace)?;
        let mut statements = Vec::new();
        let mut tail = None;
        while !self.at_block_end() {
            if self.eat(Token::Semicolon) {
                continue;
            }
            let start = self.position;
            let parsed = self.in_context(false, |p| {
                if p.at_item() {
                    p.nested(|p| p.in_item(|p| p.noted(Kind::Item, Self::item)))
                        .map(|()| None)
                } else {
                    p.noted(Kind::Statement, Self::statement).map(Some)
                }
            });
            match parsed {
                Ok(Some(Statement::Braced(last))) if self.at_block_end() => {
                    tail = Some(Box::new(last));
                }
                Ok(statement) if self.position > start => statements.extend(statement),
                _ => statements.push(Statement::Expr(self.skip_statement(start))),
            }
        }
        if !self.close_brace(open) {
            statements.extend(tail.take().map(|last| Statement::Expr(*last)));
            statements.push(Statement::Expr(self.gap()));
        }
        statements.shrink_to_fit();
        Ok(self.finish(open, ExprKind::Block(statements, tail)))
    }

    /// Skips the rest of the statement that began at token `start`, and stands for all of it.
    fn skip_statement(&mut self, start: usize) -> Expr {
        self.recover(start, Self::at_statement);
        self.broken(self.since(self.span_of(start)))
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
        if (is_braced && !self.at(Token::Semicolon)) || self.at_block_end() {
            return Ok(Statement::Braced(expr));
        }
        self.semicolon()?;
        Ok(Statement::Expr(expr))
    }

    fn let_statement(&mut self) -> Parsed<Statement> {
        let start = self.position;
        self.advance();
        let mut declaration = Let {
            pattern: self.pattern()?,
            ty: None,
            value: None,
            otherwise: None,
        };
        if self.rest_of_let(&mut declaration).is_err() {
            // Its variables are declared all the same.
            declaration.value = Some(self.skip_statement(start));
        }
        Ok(Statement::Let(Box::new(declaration)))
    }

    fn rest_of_let(&mut self, declaration: &mut Let) -> Parsed<()> {
        declaration.ty = self.after(Token::Colon, Self::ty)?;
        if !self.at(Token::Semicolon) {
            self.expect(Token::Assign)?;
            declaration.value = Some(self.expr()?);
            let otherwise = self.after(Token::Else, |p| p.nested(Self::block))?;
            declaration.otherwise = otherwise.map(Box::new);
        }
        self.semicolon()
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
        let (conditions, then) = self.conditional_block()?;
        Ok(ExprKind::If(Box::new(If {
            conditions,
            then,
            otherwise: self.after(Token::Else, |p| match p.peek() {
                Token::If => p.nested(Self::braced),
                _ => p.block(),
            })?,
        })))
    }

    /// The conditions of an `if` or a `while`, and its block.
    fn conditional_block(&mut self) -> Parsed<(Vec<Condition>, Expr)> {
        let (depth, mut conditions) = (self.depth, Vec::new());
        let block = self.chain(&mut conditions).and_then(|()| self.block());
        self.depth = depth;
        Ok((conditions, block?))
    }

    /// Goes one level down for each condition after the first, as nested `if`s would.
    fn chain(&mut self, conditions: &mut Vec<Condition>) -> Parsed<()> {
        let depth = self.depth;
        loop {
            let pattern = self.after(Token::Let, Self::pattern)?;
            if pattern.is_some() {
                self.expect(Token::Assign)?;
            }
            let mut value = self.header_expr()?;
            let is_chained = self.at(Token::AndAnd) || !conditions.is_empty();
            if is_chained && matches!(value.kind, ExprKind::Or(..)) {
                let error = Diagnostic::new(
                    value.span,
                    "`||` cannot join the conditions of a `let` chain",
                );
                self.report(error.help("put it in parentheses: `(a || b) && let …`"));
            }
            // The value of a `let` ends at its first `&&`.
            let mut later = Vec::new();
            while pattern.is_some()
                && let ExprKind::And(left, right) = value.kind
            {
                later.push(Condition {
                    pattern: None,
                    value: *right,
                });
                value = *left;
            }
            conditions.push(Condition { pattern, value });
            conditions.extend(later.into_iter().rev());
            self.depth = depth + conditions.len() as u32 - 1;
            if !self.eat(Token::AndAnd) {
                return Ok(());
            }
        }
    }

    fn match_expr(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let subject = self.header_expr()?;
        let open = self.expect(Token::OpenBrace)?;
        let mut arms = Vec::new();
        while !self.at_block_end() {
            let start = self.position;
            let arm = self.in_context(false, |p| p.noted(Kind::Arm, Self::arm));
            arms.push(arm.unwrap_or_else(|_| self.skip_arm(start)));
        }
        if !self.close_brace(open) {
            arms.push(catch_all(self.gap()));
        }
        Ok(ExprKind::Match(Box::new(subject), arms))
    }

    /// Skips the rest of the arm that began at token `start`, up to a line that has another's `=>`.
    fn skip_arm(&mut self, start: usize) -> Arm {
        self.recover(start, |p| {
            let line = || p.text[p.span().start as usize..].lines().next();
            p.starts_line() && line().is_some_and(|it| it.contains("=>"))
        });
        catch_all(self.broken(self.since(self.span_of(start))))
    }

    fn arm(&mut self) -> Parsed<Arm> {
        let pattern = self.pattern()?;
        let guard = self.after(Token::If, Self::expr)?;
        self.expect(Token::FatArrow)?;
        let (body, is_braced) = self.leading_expr()?;
        if !self.eat(Token::Comma) && !is_braced && !self.at_block_end() {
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
        let (header, body) = if self.eat(Token::Loop) {
            (LoopHeader::Forever, self.block()?)
        } else if self.eat(Token::While) {
            let (conditions, body) = self.conditional_block()?;
            (LoopHeader::While(conditions), body)
        } else if self.eat(Token::For) {
            let pattern = self.pattern()?;
            self.expect(Token::In)?;
            (LoopHeader::For(pattern, self.header_expr()?), self.block()?)
        } else {
            return self.unexpected("`loop`, `while`, `for` or `{`");
        };
        Ok(ExprKind::Loop(Box::new(Loop {
            label,
            header,
            body,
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

/// `_ => body`
fn catch_all(body: Expr) -> Arm {
    Arm {
        pattern: Pattern {
            kind: PatternKind::Wildcard,
            span: body.span,
        },
        guard: None,
        body,
    }
}
