//! Takes a cell apart into items and statements.

use std::ops::Range;

use trimaran_syntax::ast::{self, ExprKind, ItemKind, PatternKind};
use trimaran_syntax::concrete::{Kind, Tree};
use trimaran_syntax::{Diagnostic, FileId, Sources, Span, Styling, parse, parse_concrete};

use crate::item::Item;
use crate::messages;

/// A cell is parsed as the body of this function, since a body may hold both.
const OPENING: &str = "fn cell() {\n";

/// One input that parses. All ranges are of its text.
pub struct Cell {
    /// From 1.
    pub number: usize,
    /// With the `;` that a final `let` may have lacked.
    pub text: String,
    pub items: Vec<Item>,
    pub has_statements: bool,
    /// The final expression, whose value is shown.
    pub value: Option<Value>,
    /// The variables that its outermost `let`s bind, each with whether it is `mut`.
    pub bindings: Vec<(String, bool)>,
}

pub struct Value {
    /// The end of the item or statement before it.
    pub after: usize,
    pub range: Range<usize>,
}

/// Whether more lines could make a cell of `text`, which is none as it is.
pub fn is_incomplete(text: &str) -> bool {
    let text = normalised(text);
    let errors = match Wrapped::parse(&text) {
        // With the `;` that was added, a header parses. Its clauses and body are yet to come.
        Ok(wrapped) => return wrapped.text != text && wrapped.ends_in_header(),
        Err(errors) => errors,
    };
    let is_open = |error: &Diagnostic| {
        error.message.ends_with("is never closed") && !error.message.contains("quote")
    };
    let is_at_end = errors[0].span.start as usize >= OPENING.len() + text.len();
    errors.iter().any(is_open) || is_at_end
}

impl Cell {
    pub fn parse(number: usize, text: &str, styling: Styling) -> Result<Cell, String> {
        let text = normalised(text);
        let Wrapped {
            text,
            sources,
            tree,
        } = Wrapped::parse(&text).map_err(|errors| {
            let place = |offset: usize| offset.saturating_sub(OPENING.len());
            messages::of_syntax(&name_of(number), &text, errors, &place, styling)
        })?;
        let file = parse(&sources, FileId(0)).expect("it has parsed before");
        let (statements, has_value) = match &file.items[0].kind {
            ItemKind::Function(ast::Function {
                body:
                    Some(ast::Expr {
                        kind: ExprKind::Block(statements, value),
                        ..
                    }),
                ..
            }) => (statements, value.is_some()),
            _ => unreachable!("the cell is a function's body"),
        };
        let body = tree.root.children[0]
            .children
            .last()
            .expect("a function ends in its body");
        let parts = &body.children[1..body.children.len() - 1];
        let items = parts.iter().filter(|part| part.kind == Kind::Item);
        let last = parts.iter().rposition(|part| part.kind != Kind::Item);
        let value = last.filter(|_| has_value).map(|last| Value {
            after: last
                .checked_sub(1)
                .map_or(0, |before| range_of(parts[before].span).end),
            range: range_of(parts[last].span),
        });
        let mut bindings = Vec::new();
        for statement in statements {
            if let ast::Statement::Let(it) = statement {
                collect_bindings(&it.pattern, it.otherwise.is_some(), &mut bindings);
            }
        }
        Ok(Cell {
            number,
            text,
            items: items.map(|it| Item::of(it, &sources)).collect(),
            has_statements: last.is_some(),
            value,
            bindings,
        })
    }

    /// Its text with spaces in place of its items.
    pub fn statements(&self) -> String {
        let mut text = self.text.clone();
        self.items
            .iter()
            .for_each(|item| blank(&mut text, item.range.clone()));
        text
    }
}

/// The `FILE` of the cell with this number.
pub fn name_of(number: usize) -> String {
    format!("<{number}>")
}

/// Puts a space in place of each byte, but for line feeds, so that the rest keeps its place.
pub fn blank(text: &mut String, range: Range<usize>) {
    let spaces = text[range.clone()]
        .bytes()
        .map(|it| if it == b'\n' { '\n' } else { ' ' });
    text.replace_range(range, &spaces.collect::<String>());
}

/// A cell's text inside a function.
struct Wrapped {
    text: String,
    sources: Sources,
    tree: Tree,
}

impl Wrapped {
    /// Whether its last item is a function without a body.
    fn ends_in_header(&self) -> bool {
        let file = parse(&self.sources, FileId(0)).expect("it has parsed before");
        let ItemKind::Function(cell) = &file.items[0].kind else {
            unreachable!("the cell is a function's body");
        };
        let last = cell.items.last().map(|item| &item.kind);
        matches!(last, Some(ItemKind::Function(it)) if it.body.is_none())
    }

    fn parse(text: &str) -> Result<Wrapped, Vec<Diagnostic>> {
        let attempt = |text: String| -> Result<Wrapped, Vec<Diagnostic>> {
            let (sources, tree) = parse_text(&format!("{OPENING}{text}\n}}"));
            Ok(Wrapped {
                text,
                sources,
                tree: tree?,
            })
        };
        let ends_early =
            |tree: &Tree| tree.root.children[0].span.end as usize <= OPENING.len() + text.len();
        let stray_brace = |tree: &Tree| {
            let function = tree.root.children[0].span;
            let brace = Span {
                start: function.end - 1,
                ..function
            };
            vec![Diagnostic::new(brace, "this `}` closes nothing")]
        };
        match attempt(text.to_owned()) {
            Ok(wrapped) if ends_early(&wrapped.tree) => Err(stray_brace(&wrapped.tree)),
            Ok(wrapped) => Ok(wrapped),
            Err(errors) => match parse_text(&format!("{OPENING}{text}")).1 {
                Ok(tree) => Err(stray_brace(&tree)),
                Err(unclosed) => {
                    let ended = attempt(format!("{text}\n;")).ok();
                    let ended = ended.filter(|it| !ends_early(&it.tree));
                    ended.ok_or_else(|| blame_the_cell(errors, unclosed))
                }
            },
        }
    }
}

/// A `{` that the cell leaves open takes the function's `}`, and the function's `{` is blamed. The
/// errors of the function that is left `unclosed` have the cell's own.
fn blame_the_cell(errors: Vec<Diagnostic>, unclosed: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let is_in_cell = |error: &Diagnostic| error.span.start as usize >= OPENING.len();
    let own = (unclosed.into_iter()).find(|it| is_in_cell(it) && it.message == errors[0].message);
    match own {
        Some(own) if !is_in_cell(&errors[0]) => vec![own],
        _ => errors,
    }
}

fn parse_text(text: &str) -> (Sources, Result<Tree, Vec<Diagnostic>>) {
    let mut sources = Sources::default();
    let file = sources.add("", text);
    let tree = parse_concrete(&sources, file);
    (sources, tree)
}

/// The text as the compiler reads a file, so that offsets agree.
fn normalised(text: &str) -> String {
    let mut sources = Sources::default();
    let file = sources.add("", text);
    sources.file(file).text.trim_end().replace('\r', " ")
}

/// Where a span of the function that a cell is parsed as lies in the cell.
pub fn range_of(span: Span) -> Range<usize> {
    span.start as usize - OPENING.len()..span.end as usize - OPENING.len()
}

/// In a pattern that `may_fail`, a name with a capital is a constant or a variant.
fn collect_bindings(pattern: &ast::Pattern, may_fail: bool, found: &mut Vec<(String, bool)>) {
    let parts: Vec<&ast::Pattern> = match &pattern.kind {
        PatternKind::Name {
            name,
            mutable,
            inner,
        } => {
            if !(may_fail && name.text.starts_with(char::is_uppercase)) {
                found.retain(|(other, _)| !name.is(other));
                found.push((name.to_string(), *mutable));
            }
            inner.as_deref().into_iter().collect()
        }
        PatternKind::Tuple(parts)
        | PatternKind::Array(parts)
        | PatternKind::Positional(_, parts)
        | PatternKind::Or(parts) => parts.iter().collect(),
        PatternKind::Named { fields, .. } => fields.iter().map(|(_, part)| part).collect(),
        _ => Vec::new(),
    };
    parts
        .into_iter()
        .for_each(|part| collect_bindings(part, may_fail, found));
}
