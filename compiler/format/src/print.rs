//! Chooses a document's line breaks, and writes its text.

use crate::doc::{Doc, Docs, Form, Placement, Room, width};

const LINE_WIDTH: u32 = 100;
const INDENT: u32 = 4;
/// Code that is nested more deeply is indented no further, so that no file grows without bound.
const DEEPEST_INDENT: u32 = 120;

pub fn print(docs: &Docs, root: Doc) -> String {
    let mut printer = Printer {
        docs,
        text: String::new(),
        column: 0,
        pending: Pending::Breaks {
            count: 0,
            indent: 0,
        },
    };
    let context = Context {
        indent: 0,
        is_flat: false,
        rest: 0,
    };
    printer.print(root, context);
    if !printer.text.is_empty() {
        printer.text.push('\n');
    }
    printer.text
}

struct Printer<'d> {
    docs: &'d Docs<'d>,
    text: String,
    column: u32,
    pending: Pending,
}

/// White space waits for the next text. So no line ends in a space, and a break that a comment
/// needs is the same one as the break that the layout wants there.
#[derive(Clone, Copy)]
enum Pending {
    Nothing,
    Space,
    Joint,
    Breaks { count: usize, indent: u32 },
}

#[derive(Clone, Copy)]
struct Context {
    indent: u32,
    is_flat: bool,
    /// The width of what follows, up to the next place where a line can break.
    rest: u32,
}

impl Context {
    fn flat(self) -> Context {
        Context {
            is_flat: true,
            ..self
        }
    }
}

impl Printer<'_> {
    fn print(&mut self, doc: Doc, context: Context) {
        match *self.docs.form(doc) {
            Form::Text(text) => self.write(text),
            Form::LastComma if context.is_flat => {}
            Form::LastComma => self.write(","),
            Form::Space => self.space(),
            Form::Joint => match self.pending {
                Pending::Breaks { .. } => self.break_lines(1, context.indent),
                _ => self.pending = Pending::Joint,
            },
            Form::Line { space, overhang } => {
                let is_short = overhang.is_some_and(|most| self.column <= context.indent + most);
                let is_ended = matches!(self.pending, Pending::Breaks { .. });
                if is_ended || !(context.is_flat || is_short) {
                    self.break_lines(1, context.indent);
                } else if space {
                    self.space();
                }
            }
            Form::Breaks(count) => self.break_lines(count, context.indent),
            Form::Comment(text, placement) => self.comment(text, placement, context),
            Form::Concat(ref parts) => self.concat(parts, context),
            Form::Indent(inner) => {
                let indent = DEEPEST_INDENT.min(context.indent + INDENT);
                self.print(inner, Context { indent, ..context });
            }
            Form::OneLine(inner) => self.print(inner, context.flat()),
            Form::Group {
                flat,
                ref options,
                broken,
            } => {
                let needed = self.docs.measure(flat).flat.saturating_add(context.rest);
                if context.is_flat || self.has(Room::Here(needed), context) {
                    return self.print(flat, context.flat());
                }
                let option = options.iter().find(|(room, _)| self.has(*room, context));
                self.print(option.map_or(broken, |(_, layout)| *layout), context);
            }
        }
    }

    fn concat(&mut self, parts: &[Doc], context: Context) {
        if context.is_flat {
            return parts.iter().for_each(|&part| self.print(part, context));
        }
        let mut rests = vec![context.rest; parts.len()];
        for index in (1..parts.len()).rev() {
            rests[index - 1] = self.docs.measure(parts[index]).head_before(rests[index]);
        }
        for (&part, rest) in parts.iter().zip(rests) {
            self.print(part, Context { rest, ..context });
        }
    }

    fn has(&self, room: Room, context: Context) -> bool {
        let here = match self.pending {
            Pending::Nothing => self.column,
            Pending::Space | Pending::Joint => self.column + 1,
            Pending::Breaks { indent, .. } => indent,
        };
        let below = context.indent + INDENT;
        let end = match room {
            Room::Here(width) => here.saturating_add(width),
            Room::Below(width) => below.saturating_add(width),
            Room::BelowWithRest(width) => below.saturating_add(width).saturating_add(context.rest),
        };
        end <= LINE_WIDTH
    }

    /// Where the layout has no break of its own, what follows a comment is a continuation line.
    fn comment(&mut self, text: &str, placement: Placement, context: Context) {
        let indent = match self.pending {
            Pending::Breaks { indent, .. } => indent,
            Pending::Joint => context.indent,
            _ => context.indent + INDENT,
        };
        match placement {
            Placement::Inline if self.text.ends_with(['(', '[']) => {}
            Placement::Inline | Placement::Trailing => self.space(),
            Placement::OwnLine => self.break_lines(1, indent),
        }
        self.write(text);
        if placement != Placement::Inline {
            self.break_lines(1, indent);
        }
    }

    fn space(&mut self) {
        if let Pending::Nothing = self.pending {
            self.pending = Pending::Space;
        }
    }

    fn break_lines(&mut self, count: usize, indent: u32) {
        let count = match self.pending {
            Pending::Breaks { count: earlier, .. } => count.max(earlier),
            _ => count,
        };
        self.pending = Pending::Breaks { count, indent };
    }

    fn write(&mut self, text: &str) {
        match std::mem::replace(&mut self.pending, Pending::Nothing) {
            _ if self.text.is_empty() => {}
            Pending::Nothing => {}
            Pending::Space | Pending::Joint => {
                self.text.push(' ');
                self.column += 1;
            }
            Pending::Breaks { count, indent } => {
                self.text.extend(std::iter::repeat_n('\n', count));
                self.text.extend(std::iter::repeat_n(' ', indent as usize));
                self.column = indent;
            }
        }
        self.text.push_str(text);
        self.column = match text.rsplit_once('\n') {
            Some((_, last)) => width(last),
            None => self.column + width(text),
        };
    }
}
