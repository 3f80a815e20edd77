//! Tokens to a tree, by recursive descent. After an error it resumes at the next statement or item.

mod attribute;
mod concrete;
mod control;
mod expr;
mod function;
mod item;
mod literal;
mod pattern;
mod recovery;
mod types;

pub use self::concrete::parse_concrete;
use crate::ast::{Expr, File, Item, Name};
use crate::concrete::Kind;
use crate::lexer::{Lexeme, Token, Tokens, tokenize};
use crate::{Diagnostic, FileId, Sources, Span};

/// How deep a tree may be. Every link of a chain such as `a + b + c`, `a.b().c()` or
/// `else if` counts, because the later phases recurse on those too.
pub const MAX_DEPTH: u32 = 2000;

/// As much of a tree as a text allows, and the syntax errors of the rest.
#[derive(Debug)]
pub struct Partial<T = File> {
    /// It has an [`Error`](crate::ast::ExprKind::Error) for each statement or expression that does
    /// not parse, and only the [name](File::broken) of each such item.
    pub tree: T,
    /// Empty if the tree is whole.
    pub errors: Vec<Diagnostic>,
}

impl<T> Partial<T> {
    fn whole(self) -> Result<T, Vec<Diagnostic>> {
        if self.errors.is_empty() {
            Ok(self.tree)
        } else {
            Err(self.errors)
        }
    }
}

/// Parses one file. The caller's stack must hold [`MAX_DEPTH`] levels of descent.
pub fn parse(sources: &Sources, file: FileId) -> Result<File, Vec<Diagnostic>> {
    parse_partial(sources, file).whole()
}

/// Like [`parse`], but gives a tree whatever the text is.
pub fn parse_partial(sources: &Sources, file: FileId) -> Partial {
    Parser::run(sources, sources.whole(file), Parser::file)
}

/// Like [`parse`], but leaves the bodies of most functions to [`parse_body`]. So those that are
/// never needed cost little, and no more than one body's tree need be in memory.
pub fn parse_outline(sources: &Sources, file: FileId) -> Result<File, Vec<Diagnostic>> {
    parse_outline_partial(sources, file).whole()
}

/// Like [`parse_outline`], but gives a tree whatever the text is.
pub fn parse_outline_partial(sources: &Sources, file: FileId) -> Partial {
    let outline = Parser::run(sources, sources.whole(file), |parser| {
        parser.skips_bodies = true;
        parser.file()
    });
    if outline.errors.is_empty() {
        return outline;
    }
    // An error in the outline may be caused by one in a skipped body, such as a missing brace. A
    // full parse reports that first cause.
    parse_partial(sources, file)
}

/// Parses the span of an [`Unparsed`](crate::ast::ExprKind::Unparsed) body.
pub fn parse_body(sources: &Sources, span: Span) -> Partial<Expr> {
    Parser::run(sources, span, |parser| {
        parser
            .block()
            .unwrap_or_else(|Reported| parser.broken(span))
    })
}

/// The error is in [`Parser::errors`].
struct Reported;

type Parsed<T> = Result<T, Reported>;

struct Parser<'a> {
    file: FileId,
    text: &'a str,
    lexemes: Vec<Lexeme>,
    position: usize,
    depth: u32,
    /// The depth of the lowest leaf of the subtree that is being read.
    deepest: u32,
    /// After `if`, `while` and their kin, where `{` opens the block and not a struct.
    in_header: bool,
    skips_bodies: bool,
    /// Of the innermost function, or else of the file.
    items: Vec<Item>,
    comments: Vec<Span>,
    errors: Vec<Diagnostic>,
    recovery: recovery::Recovery,
    /// What has been read, each after its parts, if a concrete tree is wanted.
    constructs: Option<Vec<(Kind, Span)>>,
}

impl<'a> Parser<'a> {
    fn run<T>(sources: &'a Sources, span: Span, parse: impl FnOnce(&mut Self) -> T) -> Partial<T> {
        let text = &sources.file(span.file).text;
        let Tokens {
            lexemes,
            comments,
            mut errors,
        } = tokenize(text, span);
        errors.truncate(1);
        let mut parser = Parser {
            file: span.file,
            text,
            recovery: recovery::Recovery::new(&lexemes, !errors.is_empty()),
            lexemes,
            position: 0,
            depth: 0,
            deepest: 0,
            in_header: false,
            skips_bodies: false,
            items: Vec::new(),
            comments,
            errors,
            constructs: None,
        };
        Partial {
            tree: parse(&mut parser),
            errors: parser.errors,
        }
    }

    fn peek(&self) -> Token {
        self.lexemes[self.position].token
    }

    fn peek_second(&self) -> Token {
        let second = self.lexemes.get(self.position + 1);
        second.map_or(Token::End, |lexeme| lexeme.token)
    }

    fn at(&self, token: Token) -> bool {
        self.peek() == token
    }

    /// Is the next token this word, which is not a keyword?
    fn at_word(&self, word: &str) -> bool {
        self.at(Token::Name) && self.slice(self.span()) == word
    }

    fn span(&self) -> Span {
        self.span_of(self.position)
    }

    fn previous_span(&self) -> Span {
        self.span_of(self.position.saturating_sub(1))
    }

    /// From `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.previous_span())
    }

    fn span_of(&self, position: usize) -> Span {
        let Lexeme { start, end, .. } = self.lexemes[position];
        Span {
            file: self.file,
            start,
            end,
        }
    }

    fn slice(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    fn advance(&mut self) -> Span {
        let span = self.span();
        self.position += usize::from(!self.at(Token::End));
        span
    }

    fn eat(&mut self, token: Token) -> bool {
        let found = self.at(token);
        if found {
            self.advance();
        }
        found
    }

    /// Runs `parse` if the next token is `token`.
    fn after<T>(
        &mut self,
        token: Token,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.eat(token).then(|| parse(self)).transpose()
    }

    fn expect(&mut self, token: Token) -> Parsed<Span> {
        if self.at(token) {
            Ok(self.advance())
        } else {
            self.unexpected(&token.describe())
        }
    }

    /// A semicolon that is missing at the end of a line is reported there and taken as read.
    fn semicolon(&mut self) -> Parsed<()> {
        let last = self.previous_span();
        if self.eat(Token::Semicolon) {
            return Ok(());
        }
        if self.is_at_error() && (self.starts_line() || self.at_block_end()) {
            return Ok(());
        }
        if !self.starts_line() {
            return self.unexpected("`;`");
        }
        let start = last.end;
        self.report(Diagnostic::new(Span { start, ..last }, "expected `;`").label("add it here"));
        Ok(())
    }

    fn name(&mut self) -> Parsed<Name> {
        if self.at(Token::Name) {
            let span = self.advance();
            return Ok(self.name_at(span));
        }
        let word = self.slice(self.span());
        let is_keyword = word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase());
        let help = is_keyword.then(|| format!("`{word}` is a keyword; choose another name"));
        self.fail(self.expected("a name").maybe_help(help))
    }

    fn name_at(&self, span: Span) -> Name {
        let text = self.slice(span).into();
        Name { text, span }
    }

    /// Elements between commas, up to and with `closer`.
    fn list<T>(
        &mut self,
        closer: Token,
        mut element: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let opener = self.previous_span();
        let mut elements = Vec::new();
        while !self.eat_closer(closer) {
            elements.push(self.in_context(false, &mut element)?);
            if self.eat_closer(closer) {
                break;
            }
            if !self.eat(Token::Comma) {
                self.assume_closer(closer, &format!("`,` or {}", closer.describe()))?;
                break;
            }
        }
        self.note(Kind::List, opener);
        elements.shrink_to_fit();
        Ok(elements)
    }

    /// Like `eat`, but takes a `>` off the front of `>>`, `>=` and `>>=`.
    fn eat_closer(&mut self, closer: Token) -> bool {
        use crate::BinaryOp::{Ge, Shr};
        let rest = match (closer, self.peek()) {
            (Token::GREATER, Token::Operator(Shr)) => Token::GREATER,
            (Token::GREATER, Token::Operator(Ge)) => Token::Assign,
            (Token::GREATER, Token::OperatorAssign(Shr)) => Token::Operator(Ge),
            _ => return self.eat(closer),
        };
        let lexeme = &mut self.lexemes[self.position];
        lexeme.token = rest;
        lexeme.start += 1;
        // Spans end where the last token taken does.
        self.lexemes[self.position - 1].end = self.lexemes[self.position].start;
        true
    }

    /// Was the list that has just closed `(x)` and not `(x,)`?
    fn closed_without_comma(&self) -> bool {
        self.lexemes[self.position - 2].token != Token::Comma
    }

    fn in_context<T>(&mut self, in_header: bool, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_header, in_header);
        let result = parse(self);
        self.in_header = outer;
        result
    }

    /// Reads a subtree one level down.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let siblings = std::mem::replace(&mut self.deepest, self.depth);
        self.depth += 1;
        let result = self.deepen().and_then(|()| parse(self));
        self.depth -= 1;
        self.deepest = self.deepest.max(siblings);
        result
    }

    /// Accounts for a new node above all that the current subtree holds.
    fn deepen(&mut self) -> Parsed<()> {
        self.deepest += 1;
        if self.deepest <= MAX_DEPTH {
            return Ok(());
        }
        let message = format!("this is nested more than {MAX_DEPTH} levels deep");
        let help = "each link of a chain of operators, calls or `else if`s is a level; \
                    move a part into a variable or a function";
        self.report(Diagnostic::new(self.span(), message).help(help));
        self.abandon();
        Err(Reported)
    }

    fn fail<T>(&mut self, error: Diagnostic) -> Parsed<T> {
        self.report(error);
        Err(Reported)
    }

    fn expected(&self, wanted: &str) -> Diagnostic {
        let found = match self.peek() {
            Token::End => "the end of the file".to_owned(),
            Token::OpenQuote | Token::RawString | Token::ByteString => "a string".to_owned(),
            _ => format!("`{}`", self.slice(self.span())),
        };
        Diagnostic::new(self.span(), format!("expected {wanted}, found {found}"))
    }

    fn unexpected<T>(&mut self, wanted: &str) -> Parsed<T> {
        self.fail(self.expected(wanted))
    }

    fn starts_line(&self) -> bool {
        let gap = self.previous_span().end as usize..self.span().start as usize;
        self.text.get(gap).is_some_and(|gap| gap.contains('\n'))
    }
}
