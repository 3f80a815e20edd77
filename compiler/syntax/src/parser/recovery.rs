//! Going on after a syntax error, so that the rest of the function and of the file get their trees.

use super::{Parsed, Parser};
use crate::ast::{Broken, Expr, ExprKind, Name};
use crate::concrete::Kind;
use crate::lexer::{Lexeme, Token};
use crate::{Diagnostic, Span};

pub(super) struct Recovery {
    /// Set once further errors would only be echoes.
    is_silent: bool,
    /// Set once the rest of the text is not worth reading.
    is_abandoned: bool,
    /// The token at which the latest error was found.
    error_position: Option<usize>,
    /// How many more `{` than `}` the text has, less those that have been reported.
    missing_braces: usize,
    /// The first token of the innermost item that is being read.
    item_start: Option<usize>,
}

impl Recovery {
    pub fn new(lexemes: &[Lexeme], has_invalid_tokens: bool) -> Recovery {
        let count = |token| lexemes.iter().filter(|it| it.token == token).count();
        Recovery {
            is_silent: has_invalid_tokens,
            is_abandoned: false,
            error_position: None,
            missing_braces: count(Token::OpenBrace).saturating_sub(count(Token::CloseBrace)),
            item_start: None,
        }
    }
}

impl Parser<'_> {
    pub(super) fn report(&mut self, error: Diagnostic) {
        let is_echo = self.errors.last().is_some_and(|it| it.span == error.span);
        if !self.recovery.is_silent && !is_echo {
            self.errors.push(error);
        }
    }

    pub(super) fn abandon(&mut self) {
        self.recovery.is_silent = true;
        self.recovery.is_abandoned = true;
    }

    /// Has something been taken as read since the last token?
    pub(super) fn is_at_error(&self) -> bool {
        self.recovery.error_position == Some(self.position)
    }

    /// Stands for the text in `span`, in which the latest error lies.
    pub(super) fn broken(&self, span: Span) -> Expr {
        let kind = self.broken_after(None);
        Expr { kind, span }
    }

    pub(super) fn broken_after(&self, before: Option<Expr>) -> ExprKind {
        let error = self.errors.last().expect("an error was reported").clone();
        ExprKind::Error(Box::new(Broken { error, before }))
    }

    /// Reports that something is missing before the next token, and goes on as if it were there.
    pub(super) fn assume(&mut self, error: Diagnostic) {
        if !self.is_at_error() {
            self.report(error);
        }
        self.recovery.error_position = Some(self.position);
    }

    /// Stands for an expression that is missing before the next token.
    pub(super) fn gap(&self) -> Expr {
        let last = self.previous_span();
        self.broken(Span {
            start: last.end,
            ..last
        })
    }

    /// Does the next token end an expression, whatever came before it?
    pub(super) fn at_expr_end(&self) -> bool {
        use Token::*;
        let is_closer = matches!(self.peek(), CloseParen | CloseBracket | CloseHole | Format);
        is_closer
            || matches!(self.peek(), Semicolon | Comma)
            || self.at_block_end()
            || (self.at(Let) && self.starts_line())
    }

    /// Takes a `)` or a `]` as read where the statement seems to end without it.
    pub(super) fn assume_closer(&mut self, closer: Token, wanted: &str) -> Parsed<()> {
        let is_bracket = matches!(closer, Token::CloseParen | Token::CloseBracket);
        let may_end = self.at(Token::Semicolon) || self.at_block_end() || self.starts_line();
        if !is_bracket || !may_end || self.closes_later() {
            return self.unexpected(wanted);
        }
        self.assume(self.expected(wanted));
        Ok(())
    }

    /// Is the innermost open bracket closed before its statement or block ends?
    fn closes_later(&self) -> bool {
        use Token::*;
        let mut open = 0u32;
        for lexeme in &self.lexemes[self.position..] {
            match (lexeme.token, open) {
                (CloseParen | CloseBracket, 0) => return true,
                (CloseBrace | Semicolon, 0) => return false,
                (OpenParen | OpenBracket | OpenBrace, _) => open += 1,
                (CloseParen | CloseBracket | CloseBrace, _) => open -= 1,
                _ => {}
            }
        }
        false
    }

    /// Reads an item or a member, whose indentation tells where it ends if its `}` is missing.
    pub(super) fn in_item<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.recovery.item_start.replace(self.position);
        let result = parse(self);
        self.recovery.item_start = outer;
        result
    }

    /// Is the next token a `}`, or one before which a `}` is missing?
    pub(super) fn at_block_end(&self) -> bool {
        matches!(self.peek(), Token::CloseBrace | Token::End) || self.at_next_item()
    }

    /// In a text that lacks a `}`: does an item start here that is not indented under the open one?
    fn at_next_item(&self) -> bool {
        let Some(open) = self.recovery.item_start else {
            return false;
        };
        self.recovery.missing_braces > 0
            && self.at_item()
            && self.starts_line()
            && self.column(self.position) <= self.column(open)
    }

    fn column(&self, position: usize) -> usize {
        let before = self.text[..self.lexemes[position].start as usize].bytes();
        before
            .rev()
            .take_while(|byte| matches!(byte, b' ' | b'\t'))
            .count()
    }

    /// Takes the `}` for the `{` at `open`, once [`at_block_end`](Self::at_block_end) holds. Says
    /// whether it is there.
    pub(super) fn close_brace(&mut self, open: Span) -> bool {
        if self.eat(Token::CloseBrace) {
            return true;
        }
        let label = if self.at(Token::End) {
            "the file ends here"
        } else {
            "the next item starts here"
        };
        self.assume(Diagnostic::new(open, "this `{` is never closed").related(self.span(), label));
        self.recovery.missing_braces = self.recovery.missing_braces.saturating_sub(1);
        false
    }

    /// After an error in what began at token `start`: skips to the first later token, outside
    /// the braces opened since `start`, that `resumes`, or to the end of the block.
    pub(super) fn recover(&mut self, start: usize, resumes: impl Fn(&Self) -> bool) {
        if self.recovery.is_abandoned {
            self.position = self.lexemes.len() - 1;
            return;
        }
        let failed = std::mem::replace(&mut self.position, start);
        let mut open_braces = 0u32;
        while !self.at(Token::End) {
            let is_past = self.position >= failed && self.position > start;
            match self.peek() {
                _ if is_past && (self.at_next_item() || open_braces == 0 && resumes(self)) => {
                    return;
                }
                Token::CloseBrace if open_braces == 0 && self.position >= failed => return,
                Token::CloseBrace => open_braces = open_braces.saturating_sub(1),
                Token::OpenBrace => open_braces += 1,
                _ => {}
            }
            self.advance();
        }
        self.abandon();
    }

    /// Reads an item or a member. If it does not parse, skips it and adds its name to `broken`.
    pub(super) fn item_or_skip<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
        broken: &mut Vec<Name>,
    ) -> Parsed<T> {
        let start = self.position;
        self.in_item(|p| {
            let parsed = p.noted(Kind::Item, parse);
            if parsed.is_err() {
                p.recover(start, |p| p.at_item() && p.starts_line());
                p.add_declared_names(start, broken);
            }
            parsed
        })
    }

    /// The names that the skipped tokens from `start` on seem to declare.
    fn add_declared_names(&mut self, start: usize, names: &mut Vec<Name>) {
        use Token::*;
        let is_import = matches!(self.lexemes[start].token, Use | Mod);
        for position in start + 1..self.position {
            let [before, token] = [position - 1, position].map(|it| self.lexemes[it].token);
            let is_declared = if is_import {
                self.lexemes[position + 1].token != ColonColon
            } else {
                matches!(before, Fn | Const | Struct | Enum | Trait | Type)
            };
            if token == Name && is_declared {
                names.push(self.name_at(self.span_of(position)));
            }
        }
    }
}
