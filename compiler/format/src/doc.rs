//! Documents: text with the places where its lines may break, after Wadler's "prettier printer".
//!
//! Each document is measured once, when it is made. So the printer decides without trying, and
//! takes linear time although the layouts of one construct share their parts.

use unicode_width::UnicodeWidthStr;

/// The width of what cannot stand on one line. Sums saturate, so they stay at it.
pub const ENDLESS: u32 = u32::MAX;

/// A document among its [`Docs`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Doc(u32);

pub enum Form<'a> {
    Text(&'a str),
    /// A comma, if its group is broken.
    LastComma,
    Space,
    /// A space before `{` or `else`. If a comment has ended the line, the next is not indented.
    Joint,
    /// Breaks if its group does, and otherwise is a space or nothing. It also holds while the line
    /// reaches no more than `overhang` columns past the indentation, as `self` or `})` does.
    Line {
        space: bool,
        overhang: Option<u32>,
    },
    /// So many line breaks, in any layout.
    Breaks(usize),
    Comment(&'a str, Placement),
    Concat(Vec<Doc>),
    Indent(Doc),
    /// Breaks no line, whether or not it fits.
    OneLine(Doc),
    /// `flat` on one line if it fits, else the first option that has room, else `broken`.
    Group {
        flat: Doc,
        options: Vec<(Room, Doc)>,
        broken: Doc,
    },
}

/// Where a comment stands on its line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Inline,
    Trailing,
    OwnLine,
}

/// What a layout needs.
#[derive(Clone, Copy)]
pub enum Room {
    /// So many columns on the current line.
    Here(u32),
    /// So many on a new, indented line.
    Below(u32),
    /// The same, and there also room for what must follow the group on its line.
    BelowWithRest(u32),
}

#[derive(Clone, Copy, Default)]
pub struct Measure {
    /// The width on one line.
    pub flat: u32,
    /// The width up to the first place where a line can break.
    pub head: u32,
    pub can_break: bool,
}

impl Measure {
    const BREAK: Measure = Measure {
        flat: ENDLESS,
        head: 0,
        can_break: true,
    };

    fn fixed(width: u32) -> Measure {
        Measure {
            flat: width,
            head: width,
            can_break: false,
        }
    }

    fn of_text(text: &str) -> Measure {
        match text.split_once('\n') {
            Some((first, _)) => Measure::fixed(width(first)).then(Measure::BREAK),
            None => Measure::fixed(width(text)),
        }
    }

    fn then(self, next: Measure) -> Measure {
        Measure {
            flat: self.flat.saturating_add(next.flat),
            head: self.head_before(next.head),
            can_break: self.can_break || next.can_break,
        }
    }

    /// The head of this together with what follows it, whose head is `rest`.
    pub fn head_before(self, rest: u32) -> u32 {
        if self.can_break {
            self.head
        } else {
            self.head.saturating_add(rest)
        }
    }
}

/// The columns that a terminal gives one line of text.
pub fn width(text: &str) -> u32 {
    let columns = if text.is_ascii() {
        text.len()
    } else {
        text.width()
    };
    columns as u32
}

pub const NOTHING: Doc = Doc(0);
pub const SPACE: Doc = Doc(1);
pub const JOINT: Doc = Doc(2);
/// A space or a line break.
pub const LINE: Doc = Doc(3);
/// Nothing or a line break.
pub const SOFT_LINE: Doc = Doc(4);
pub const HARD_LINE: Doc = Doc(5);
pub const BLANK_LINE: Doc = Doc(6);
pub const LAST_COMMA: Doc = Doc(7);

/// The documents of one file.
pub struct Docs<'a>(Vec<(Form<'a>, Measure)>);

impl<'a> Docs<'a> {
    pub fn new() -> Docs<'a> {
        let mut docs = Docs(Vec::new());
        let line = |space| Form::Line {
            space,
            overhang: None,
        };
        let constants = [
            (NOTHING, Form::Concat(Vec::new())),
            (SPACE, Form::Space),
            (JOINT, Form::Joint),
            (LINE, line(true)),
            (SOFT_LINE, line(false)),
            (HARD_LINE, Form::Breaks(1)),
            (BLANK_LINE, Form::Breaks(2)),
            (LAST_COMMA, Form::LastComma),
        ];
        for (constant, form) in constants {
            let added = docs.add(form);
            debug_assert!(added == constant);
        }
        docs
    }

    pub fn form(&self, doc: Doc) -> &Form<'a> {
        &self.0[doc.0 as usize].0
    }

    pub fn measure(&self, doc: Doc) -> Measure {
        self.0[doc.0 as usize].1
    }

    /// The width of `docs` on one line.
    pub fn flat(&self, docs: &[Doc]) -> u32 {
        let widths = docs.iter().map(|&doc| self.measure(doc).flat);
        widths.fold(0, u32::saturating_add)
    }

    /// The columns that `flat` on one line and then the head of `last` take.
    pub fn reach(&self, flat: &[Doc], last: Doc) -> u32 {
        self.flat(flat).saturating_add(self.measure(last).head)
    }

    pub fn add(&mut self, form: Form<'a>) -> Doc {
        let measure = match form {
            Form::Text(text) => Measure::of_text(text),
            Form::LastComma => Measure {
                flat: 0,
                ..Measure::fixed(1)
            },
            Form::Space | Form::Joint => Measure::fixed(1),
            Form::Line { space, overhang } => Measure {
                flat: space.into(),
                head: (space && overhang.is_some()).into(),
                // What stands before a brace breaks rather than send the brace to the next line.
                can_break: !space || overhang.is_none(),
            },
            Form::Comment(text, Placement::Inline) => {
                Measure::fixed(1).then(Measure::of_text(text))
            }
            Form::Breaks(_) | Form::Comment(..) => Measure::BREAK,
            Form::Concat(ref parts) => {
                let measures = parts.iter().map(|&part| self.measure(part));
                measures.fold(Measure::default(), Measure::then)
            }
            Form::Indent(inner) => self.measure(inner),
            Form::OneLine(inner) => Measure::fixed(self.measure(inner).flat),
            Form::Group { flat, broken, .. } => Measure {
                flat: self.measure(flat).flat,
                ..self.measure(broken)
            },
        };
        self.push(form, measure)
    }

    fn push(&mut self, form: Form<'a>, measure: Measure) -> Doc {
        self.0.push((form, measure));
        Doc(self.0.len() as u32 - 1)
    }

    pub fn text(&mut self, text: &'a str) -> Doc {
        self.add(Form::Text(text))
    }

    pub fn concat(&mut self, parts: &[Doc]) -> Doc {
        let parts: Vec<_> = parts.iter().copied().filter(|&it| it != NOTHING).collect();
        match parts[..] {
            [] => NOTHING,
            [only] => only,
            _ => self.add(Form::Concat(parts)),
        }
    }

    pub fn indent(&mut self, parts: &[Doc]) -> Doc {
        let inner = self.concat(parts);
        self.add(Form::Indent(inner))
    }

    /// For an option whose [`Room`] says that `parts` fit.
    pub fn one_line(&mut self, parts: &[Doc]) -> Doc {
        let inner = self.concat(parts);
        if self.measure(inner).flat == ENDLESS {
            return inner;
        }
        self.add(Form::OneLine(inner))
    }

    /// Breaks either none of the lines among `parts`, or all.
    pub fn group(&mut self, parts: &[Doc]) -> Doc {
        let inner = self.concat(parts);
        self.choice(inner, Vec::new(), inner)
    }

    pub fn choice(&mut self, flat: Doc, options: Vec<(Room, Doc)>, broken: Doc) -> Doc {
        self.add(Form::Group {
            flat,
            options,
            broken,
        })
    }

    /// Like `doc`, but what stands before it breaks first.
    pub fn reluctant(&mut self, doc: Doc) -> Doc {
        let flat = self.measure(doc).flat;
        if flat == ENDLESS {
            return doc;
        }
        self.push(Form::Concat(vec![doc]), Measure::fixed(flat))
    }

    /// Like `doc`, but what stands before it can count on a break at its start.
    pub fn breakable(&mut self, doc: Doc) -> Doc {
        let measure = Measure {
            flat: self.measure(doc).flat,
            ..Measure::BREAK
        };
        self.push(Form::Concat(vec![doc]), measure)
    }
}
