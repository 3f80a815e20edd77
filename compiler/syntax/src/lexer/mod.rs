//! Text to tokens. The expressions inside a string are tokens like any others.

pub mod literal;
mod token;

use logos::Logos;
pub use token::Token;

use crate::{Diagnostic, FileId, Span};

#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub token: Token,
    pub start: u32,
    pub end: u32,
}

/// Each error may cost a search to the end of the text, so the lexer gives up after this many.
const MAX_ERRORS: usize = 100;

/// A text as the parser sees it.
pub struct Tokens {
    /// The last is `End`.
    pub lexemes: Vec<Lexeme>,
    pub comments: Vec<Span>,
    /// Only the first is reliable: what follows a broken quote cannot be told from code.
    pub errors: Vec<Diagnostic>,
}

/// The tokens in `span`. What is wrong becomes an `Invalid` token.
pub fn tokenize(text: &str, span: Span) -> Tokens {
    let tokens = Lexer::new(text, span, Strings::MaySpanLines).run();
    if tokens.errors.is_empty() {
        return tokens;
    }
    // A string that lacks its quote takes that of the next one, and turns the rest of the text
    // inside out. If that has happened, ending each string with its line does less harm.
    let by_line = Lexer::new(text, span, Strings::EndWithTheirLine).run();
    if (1..=tokens.errors.len()).contains(&by_line.errors.len()) {
        by_line
    } else {
        tokens
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Strings {
    MaySpanLines,
    EndWithTheirLine,
}

struct Lexer<'a> {
    file: FileId,
    inner: logos::Lexer<'a, Token>,
    strings: Strings,
    lexemes: Vec<Lexeme>,
    comments: Vec<Span>,
    /// Where the outermost string that is open starts.
    open_quote: Option<usize>,
    /// The `{…}` of strings that are open, innermost last.
    holes: Vec<Hole>,
}

struct Hole {
    quote: usize,
    brace: usize,
    open_brackets: u32,
}

type Lexed = Result<(), Box<Diagnostic>>;

impl<'a> Lexer<'a> {
    fn new(text: &'a str, span: Span, strings: Strings) -> Self {
        let mut inner = Token::lexer(&text[..span.end as usize]);
        inner.bump(match span.start {
            0 if text.starts_with("#!") => line_length(text),
            start => start as usize,
        });
        Lexer {
            file: span.file,
            inner,
            strings,
            lexemes: Vec::with_capacity(span.range().len() / 4),
            comments: Vec::new(),
            open_quote: None,
            holes: Vec::new(),
        }
    }

    fn run(mut self) -> Tokens {
        let mut errors = Vec::new();
        while errors.len() < MAX_ERRORS
            && let Err(error) = self.read_to_end()
        {
            self.skip(error.span);
            errors.push(*error);
        }
        let end = self.lexemes.last().map_or(0, |last| last.end);
        self.lexemes.push(Lexeme {
            token: Token::End,
            start: end,
            end,
        });
        Tokens {
            lexemes: self.lexemes,
            comments: self.comments,
            errors,
        }
    }

    fn read_to_end(&mut self) -> Lexed {
        while let Some(next) = self.inner.next() {
            let start = self.inner.span().start;
            match next {
                Ok(Token::LineComment) => {
                    self.keep_comment(start, line_length(self.inner.remainder()))
                }
                Ok(Token::BlockComment) => self.block_comment(start)?,
                Ok(Token::Number) => self.number(start),
                Ok(Token::Char) => self.char_or_label(start)?,
                Ok(Token::RawString) => self.raw_string(start)?,
                Ok(Token::ByteString) => self.byte_string(start)?,
                Ok(Token::OpenQuote) => {
                    self.open_quote.get_or_insert(start);
                    self.push(Token::OpenQuote, start);
                    self.string_text(start)?;
                }
                Ok(token) if self.holes.is_empty() => self.push(token, start),
                Ok(token) => self.token_in_hole(token, start)?,
                Err(()) => return Err(self.stray_character(start)),
            }
        }
        match self.holes.first() {
            Some(hole) => Err(self.unclosed_hole(hole)),
            None => Ok(()),
        }
    }

    /// Makes one `Invalid` token of what is `wrong` and of any string around it, up to the end of
    /// that line, and goes on after it.
    fn skip(&mut self, wrong: Span) {
        let text = self.inner.source();
        let start = self.open_quote.take().unwrap_or(wrong.start as usize);
        let is_quoted = text[start..]
            .trim_start_matches(['b', 'r', '#'])
            .starts_with(['"', '\'']);
        let end = if is_quoted {
            start + line_length(&text[start..])
        } else {
            wrong.end as usize
        };
        self.holes.clear();
        while self
            .lexemes
            .pop_if(|it| it.start as usize >= start)
            .is_some()
        {}
        while self
            .comments
            .pop_if(|it| it.start as usize >= start)
            .is_some()
        {}
        self.inner = Token::lexer(text);
        self.inner.bump(end);
        self.push(Token::Invalid, start);
    }

    /// Takes the `rest` of the comment that has opened at `start`.
    fn keep_comment(&mut self, start: usize, rest: usize) {
        self.inner.bump(rest);
        self.comments.push(Span {
            file: self.file,
            start: start as u32,
            end: self.position() as u32,
        });
    }

    fn block_comment(&mut self, start: usize) -> Lexed {
        let rest = self.inner.remainder().as_bytes();
        let (mut at, mut depth) = (0, 1);
        while depth > 0 {
            match rest[at..] {
                [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
                [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
                [] => return Err(self.error(start, 2, "this comment is never closed").into()),
                _ => at += 1,
            }
        }
        self.keep_comment(start, at);
        Ok(())
    }

    fn number(&mut self, start: usize) {
        // In `pair.0.1` the digits are two fields, not a float.
        let is_field = self.lexemes.last().is_some_and(|it| it.token == Token::Dot);
        let length = literal::number_length(&self.inner.source()[start..], !is_field);
        self.inner.bump(length - 1);
        self.push(Token::Number, start);
    }

    fn char_or_label(&mut self, start: usize) -> Lexed {
        let rest = self.inner.remainder();
        let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_');
        let word = word.unwrap_or(rest.len());
        let (token, length) = if word > 0 && !rest[word..].starts_with('\'') {
            (Token::Label, word)
        } else {
            match literal::closing_quote(rest, b'\'') {
                Some(end) if !rest[..end].contains('\n') => (Token::Char, end + 1),
                _ => return Err(self.error(start, 1, "this quote is never closed").into()),
            }
        };
        self.inner.bump(length);
        self.push(token, start);
        Ok(())
    }

    fn raw_string(&mut self, start: usize) -> Lexed {
        let closer = format!("\"{}", self.inner.slice().trim_matches(['b', 'r', '"']));
        let end = self.inner.remainder().find(&closer);
        let end = end.ok_or_else(|| self.unclosed_string(start))?;
        self.inner.bump(end + closer.len());
        self.push(Token::RawString, start);
        Ok(())
    }

    fn byte_string(&mut self, start: usize) -> Lexed {
        let end = literal::closing_quote(self.inner.remainder(), b'"');
        let end = end.ok_or_else(|| self.unclosed_string(start))?;
        self.inner.bump(end + 1);
        self.push(Token::ByteString, start);
        Ok(())
    }

    /// Reads on in the string that opened at `quote`, up to its end or its next hole.
    fn string_text(&mut self, quote: usize) -> Lexed {
        let start = self.position();
        let rest = self.inner.remainder().as_bytes();
        let mut at = 0;
        let closer = loop {
            match (&rest[at..], self.holes.last()) {
                ([b'\\', b'u', b'{', digits @ ..], _) => {
                    let length = digits.iter().take_while(|c| c.is_ascii_hexdigit()).count();
                    at += 3 + length + usize::from(digits.get(length) == Some(&b'}'));
                }
                ([b'\\', _, ..] | [b'{', b'{', ..] | [b'}', b'}', ..], _) => at += 2,
                ([b'"', ..], _) => break Token::CloseQuote,
                ([b'{', ..], _) => break Token::OpenHole,
                // This string is inside a hole and does not close. Most likely the hole lacks its
                // `}`, and what looked like an opening quote was the end of the outer string.
                ([] | [b'\n' | b'}', ..], Some(hole)) => return Err(self.unclosed_hole(hole)),
                ([b'}', ..], None) => {
                    let error = self.error(start + at, 1, "this `}` closes nothing");
                    return Err(error.help("write `}}` for a brace in a string").into());
                }
                ([], None) => return Err(self.unclosed_string(quote)),
                ([b'\n', ..], None) if self.strings == Strings::EndWithTheirLine => {
                    return Err(self.unclosed_string(quote));
                }
                _ => at += 1,
            }
        };
        if at > 0 {
            self.inner.bump(at);
            self.push(Token::Text, start);
        }
        self.inner.bump(1);
        self.push(closer, start + at);
        if closer == Token::OpenHole {
            self.holes.push(Hole {
                quote,
                brace: start + at,
                open_brackets: 0,
            });
        } else if self.holes.is_empty() {
            self.open_quote = None;
        }
        Ok(())
    }

    fn token_in_hole(&mut self, token: Token, start: usize) -> Lexed {
        let innermost = self.holes.len() - 1;
        let hole = &mut self.holes[innermost];
        match (token, hole.open_brackets) {
            (Token::CloseBrace, 0) => {
                let quote = hole.quote;
                self.holes.pop();
                self.push(Token::CloseHole, start);
                return self.string_text(quote);
            }
            (Token::Colon, 0) => {
                let Some(length) = self.inner.remainder().find(['}', '\n']) else {
                    return Err(self.unclosed_hole(&self.holes[innermost]));
                };
                self.inner.bump(length);
                self.push(Token::Format, start);
                return Ok(());
            }
            (Token::OpenBrace | Token::OpenBracket | Token::OpenParen, _) => {
                hole.open_brackets += 1;
            }
            (Token::CloseBrace | Token::CloseBracket | Token::CloseParen, 1..) => {
                hole.open_brackets -= 1;
            }
            _ => {}
        }
        self.push(token, start);
        Ok(())
    }

    fn position(&self) -> usize {
        self.inner.span().end
    }

    fn push(&mut self, token: Token, start: usize) {
        self.lexemes.push(Lexeme {
            token,
            start: start as u32,
            end: self.position() as u32,
        });
    }

    fn error(&self, start: usize, length: usize, message: impl Into<String>) -> Diagnostic {
        let span = Span {
            file: self.file,
            start: start as u32,
            end: (start + length) as u32,
        };
        Diagnostic::new(span, message)
    }

    fn stray_character(&self, start: usize) -> Box<Diagnostic> {
        let stray = self.inner.source()[start..].chars().next().unwrap_or('\0');
        let message = format!("unexpected character {stray:?}");
        let help = match stray {
            '\\' if !self.holes.is_empty() => Some(
                "`{` in a string opens an expression, where quotes need no backslash; \
                 write `{{` for a brace",
            ),
            '“' | '”' | '‘' | '’' | '`' => {
                Some("strings take plain double quotes: \"text\"")
            }
            _ => None,
        };
        let error = self.error(start, stray.len_utf8(), message);
        error.maybe_help(help).into()
    }

    fn unclosed_string(&self, quote: usize) -> Box<Diagnostic> {
        self.error(quote, 1, "this string is never closed").into()
    }

    fn unclosed_hole(&self, hole: &Hole) -> Box<Diagnostic> {
        let error = self.error(hole.brace, 1, "this `{` is never closed");
        let help = "`{` in a string opens an expression; write `{{` for a brace";
        error.help(help).into()
    }
}

fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}
