//! The kinds of token.

use logos::Logos;

use crate::BinaryOp;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\n\r\x0c]+")]
pub enum Token {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Name,

    // These match only the start of a token, and the lexer finds the end.
    #[regex("[0-9]")]
    Number,
    #[regex("b?'")]
    Char,
    #[regex("b?r#*\"")]
    RawString,
    #[token("b\"")]
    ByteString,
    #[token("/*")]
    BlockComment,
    #[token("//")]
    LineComment,

    /// Opens a string: `Text`s and holes follow, up to a `CloseQuote`.
    #[token("\"")]
    OpenQuote,
    Text,
    OpenHole,
    /// From the colon to the end of a hole.
    Format,
    CloseHole,
    CloseQuote,
    /// `'outer`
    Label,
    /// Text that is no token, such as a string that is never closed.
    Invalid,
    End,

    #[token("as")]
    As,
    #[token("break")]
    Break,
    #[token("const")]
    Const,
    #[token("continue")]
    Continue,
    #[token("else")]
    Else,
    #[token("enum")]
    Enum,
    #[token("extern")]
    Extern,
    #[token("false")]
    False,
    #[token("fn")]
    Fn,
    #[token("for")]
    For,
    #[token("if")]
    If,
    #[token("impl")]
    Impl,
    #[token("in")]
    In,
    #[token("inout")]
    Inout,
    #[token("let")]
    Let,
    #[token("loop")]
    Loop,
    #[token("match")]
    Match,
    #[token("mod")]
    Mod,
    #[token("mut")]
    Mut,
    #[token("pub")]
    Pub,
    #[token("return")]
    Return,
    #[token("struct")]
    Struct,
    #[token("trait")]
    Trait,
    #[token("true")]
    True,
    #[token("type")]
    Type,
    #[token("use")]
    Use,
    #[token("where")]
    Where,
    #[token("while")]
    While,

    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token("::")]
    ColonColon,
    #[token(".")]
    Dot,
    #[token("..")]
    DotDot,
    #[token("..=")]
    DotDotEq,
    #[token("->")]
    Arrow,
    #[token("=>")]
    FatArrow,
    #[token("#")]
    Hash,
    #[token("?")]
    Question,
    #[token("@")]
    At,
    #[token("!")]
    Bang,
    #[token("=")]
    Assign,
    #[token("&&")]
    AndAnd,
    #[token("||")]
    OrOr,

    #[token("+", |_| BinaryOp::Add)]
    #[token("-", |_| BinaryOp::Sub)]
    #[token("*", |_| BinaryOp::Mul)]
    #[token("/", |_| BinaryOp::Div)]
    #[token("%", |_| BinaryOp::Rem)]
    #[token("&", |_| BinaryOp::And)]
    #[token("|", |_| BinaryOp::Or)]
    #[token("^", |_| BinaryOp::Xor)]
    #[token("<<", |_| BinaryOp::Shl)]
    #[token(">>", |_| BinaryOp::Shr)]
    #[token("==", |_| BinaryOp::Eq)]
    #[token("!=", |_| BinaryOp::Ne)]
    #[token("<", |_| BinaryOp::Lt)]
    #[token("<=", |_| BinaryOp::Le)]
    #[token(">", |_| BinaryOp::Gt)]
    #[token(">=", |_| BinaryOp::Ge)]
    Operator(BinaryOp),
    #[token("+=", |_| BinaryOp::Add)]
    #[token("-=", |_| BinaryOp::Sub)]
    #[token("*=", |_| BinaryOp::Mul)]
    #[token("/=", |_| BinaryOp::Div)]
    #[token("%=", |_| BinaryOp::Rem)]
    #[token("&=", |_| BinaryOp::And)]
    #[token("|=", |_| BinaryOp::Or)]
    #[token("^=", |_| BinaryOp::Xor)]
    #[token("<<=", |_| BinaryOp::Shl)]
    #[token(">>=", |_| BinaryOp::Shr)]
    OperatorAssign(BinaryOp),
}

impl Token {
    pub const AMPERSAND: Token = Token::Operator(BinaryOp::And);
    pub const BAR: Token = Token::Operator(BinaryOp::Or);
    pub const MINUS: Token = Token::Operator(BinaryOp::Sub);
    pub const PLUS: Token = Token::Operator(BinaryOp::Add);
    pub const STAR: Token = Token::Operator(BinaryOp::Mul);
    pub const LESS: Token = Token::Operator(BinaryOp::Lt);
    pub const GREATER: Token = Token::Operator(BinaryOp::Gt);

    /// How a message names a token that the parser wanted.
    pub fn describe(self) -> String {
        let spelling = match self {
            Token::OpenParen => "(",
            Token::CloseParen => ")",
            Token::OpenBracket => "[",
            Token::CloseBracket => "]",
            Token::OpenBrace => "{",
            Token::CloseBrace => "}",
            Token::Comma => ",",
            Token::Semicolon => ";",
            Token::Colon => ":",
            Token::FatArrow => "=>",
            Token::Assign => "=",
            Token::CloseHole => "}",
            Token::Operator(op) => op.symbol(),
            keyword => &format!("{keyword:?}").to_lowercase(),
        };
        format!("`{spelling}`")
    }
}
