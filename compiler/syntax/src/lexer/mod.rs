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

/// The tokens in `span`, of which the last is `End`. Stops at the first error, because what
/// follows a broken quote or comment cannot be told from code.
pub fn tokenize(text: &str, span: Span) -> Result<Vec<Lexeme>, Box<Diagnostic>> {
    let mut lexer = Lexer {
        file: span.file,
        inner: Token::lexer(&text[..span.end as usize]),
        lexemes: Vec::with_capacity(span.range().len() / 4),
        holes: Vec::new(),
    };
    lexer.inner.bump(match span.start {
        0 if text.starts_with("#!") => text.find('\n').unwrap_or(text.len()),
        start => start as usize,
    });
    lexer.run()?;
    Ok(lexer.lexemes)
}

struct Lexer<'a> {
    file: FileId,
    inner: logos::Lexer<'a, Token>,
    lexemes: Vec<Lexeme>,
    /// The `{…}` of strings that are open, innermost last.
    holes: Vec<Hole>,
}

struct Hole {
    quote: usize,
    brace: usize,
    open_brackets: u32,
}

type Lexed = Result<(), Box<Diagnostic>>;

impl Lexer<'_> {
    fn run(&mut self) -> Lexed {
        while let Some(next) = self.inner.next() {
            let start = self.inner.span().start;
            match next {
                Ok(Token::Comment) => self.comment(start)?,
                Ok(Token::Number) => self.number(start),
                Ok(Token::Char) => self.char_or_label(start)?,
                Ok(Token::RawString) => self.raw_string(start)?,
                Ok(Token::ByteString) => self.byte_string(start)?,
                Ok(Token::OpenQuote) => {
                    self.push(Token::OpenQuote, start);
                    self.string_text(start)?;
                }
                Ok(token) if self.holes.is_empty() => self.push(token, start),
                Ok(token) => self.token_in_hole(token, start)?,
                Err(()) => return Err(self.stray_character(start)),
            }
        }
        if let Some(hole) = self.holes.first() {
            return Err(self.unclosed_hole(hole));
        }
        let end = self.lexemes.last().map_or(0, |last| last.end);
        self.lexemes.push(Lexeme {
            token: Token::End,
            start: end,
            end,
        });
        Ok(())
    }

    fn comment(&mut self, start: usize) -> Lexed {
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
        self.inner.bump(at);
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
