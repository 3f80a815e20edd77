//! The words that are no names.

/// Tri's reserved words. A test holds this list and the editors' grammars to the lexer's.
pub const KEYWORDS: [&str; 28] = [
    "as", "break", "const", "continue", "else", "enum", "extern", "false", "fn", "for", "if",
    "impl", "in", "inout", "let", "loop", "match", "mod", "mut", "pub", "return", "struct",
    "trait", "true", "type", "use", "where", "while",
];
