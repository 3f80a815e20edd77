//! Cuts the IR that Tri's compiler writes into its functions and data. That IR has one line for
//! each instruction and each piece of data.

/// A function or a piece of data.
pub struct Global<'a> {
    /// With its `@`.
    pub symbol: &'a str,
    pub kind: Kind,
    /// Its text, without metadata.
    pub parts: Vec<Part<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Function,
    Constant,
    /// Data that may change, of which each thread may have its own.
    Variable {
        is_per_thread: bool,
        size: u64,
    },
    /// The runtime, LLVM or a C library has it.
    Declared {
        is_per_thread: bool,
    },
}

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Text(&'a str),
    Symbol(&'a str),
    LineEnd,
}

pub fn globals(ir: &str) -> Vec<Global<'_>> {
    let (mut globals, mut lines) = (Vec::new(), ir.lines());
    while let Some(line) = lines.next() {
        let mut parts = Vec::new();
        split_line(line, &mut parts);
        let Some(symbol) = parts.iter().find_map(Part::symbol) else {
            continue;
        };
        let kind = if line.starts_with("define ") {
            for line in lines.by_ref() {
                split_line(line, &mut parts);
                if line == "}" {
                    break;
                }
            }
            Kind::Function
        } else if line.starts_with('@') {
            kind_of_data(&line[symbol.len()..])
        } else {
            Kind::Declared {
                is_per_thread: false,
            }
        };
        globals.push(Global {
            symbol,
            kind,
            parts,
        });
    }
    globals
}

/// `rest` follows the symbol, as in ` = private global [8 x i8] zeroinitializer`.
fn kind_of_data(rest: &str) -> Kind {
    let (words, ty) = rest.split_once(['[', '<']).unwrap_or((rest, ""));
    let is_per_thread = words.contains(" thread_local");
    if words.contains(" external ") {
        Kind::Declared { is_per_thread }
    } else if words.contains(" global ") {
        let size = ty.split(' ').next().and_then(|it| it.parse().ok());
        let size = size.expect("a variable is an array of bytes");
        Kind::Variable {
            is_per_thread,
            size,
        }
    } else {
        Kind::Constant
    }
}

impl<'a> Part<'a> {
    pub fn symbol(&self) -> Option<&'a str> {
        match self {
            Part::Symbol(symbol) => Some(symbol),
            Part::Text(_) | Part::LineEnd => None,
        }
    }
}

/// Metadata only helps the optimiser, and is numbered anew in each module, so it is dropped.
fn split_line<'a>(mut line: &'a str, parts: &mut Vec<Part<'a>>) {
    // A quote inside quotes is written as `\22`.
    let quoted = |text: &str| text[1..].find('"').map_or(text.len(), |at| at + 2);
    let mut searched = 0;
    while let Some(found) = line[searched..].find(['@', '"', '!']) {
        let (before, rest) = line.split_at(searched + found);
        if rest.starts_with('"') {
            searched = before.len() + quoted(rest);
        } else if rest.starts_with('!') {
            line = before.trim_end_matches([',', ' ']);
            break;
        } else {
            let name = &rest[1..];
            let length = if name.starts_with('"') {
                quoted(name)
            } else {
                let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_';
                name.find(|c| !is_plain(c)).unwrap_or(name.len())
            };
            parts.extend([Part::Text(before), Part::Symbol(&rest[..=length])]);
            (line, searched) = (&rest[1 + length..], 0);
        }
    }
    parts.extend([Part::Text(line), Part::LineEnd]);
}
