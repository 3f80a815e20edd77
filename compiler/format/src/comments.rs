//! The comments of a file, each with how it stands to the code around it.
//!
//! They are attached to no node. The layout goes through the tokens in order and takes the comments
//! before each, so none can be lost, repeated or moved past another.

use trimaran_syntax::Span;

use crate::source::Source;

/// One comment, or several that stand side by side on a line.
#[derive(Clone, Copy)]
pub struct Comment<'a> {
    pub text: &'a str,
    pub start: u32,
    pub starts_line: bool,
    pub ends_line: bool,
    pub follows_blank_line: bool,
}

impl Comment<'_> {
    /// Whether it has code on both sides.
    pub fn is_inline(&self) -> bool {
        !self.starts_line && !self.ends_line
    }
}

/// The comments that have yet to be laid out.
pub struct Comments<'a> {
    all: Vec<Comment<'a>>,
    next: usize,
}

impl<'a> Comments<'a> {
    pub fn new(source: &Source<'a>, spans: &[Span]) -> Comments<'a> {
        let mut all: Vec<Comment> = Vec::new();
        for span in spans {
            let text = &source.text[span.range()];
            // A case's setting is found by a look at its line alone, which code before it could
            // mislead once that has moved. So it gets a line of its own.
            let is_setting = text.starts_with("//@ ") || text.starts_with("//@\t");
            let breaks = source.breaks_before(span.start);
            let mut comment = Comment {
                text,
                start: span.start,
                starts_line: is_setting || breaks > 0 || source.is_at_start(span.start),
                ends_line: text.starts_with("//") || source.breaks_after(span.end) > 0,
                follows_blank_line: breaks > 1,
            };
            let is_neighbour = |last: &mut Comment| {
                let end = last.start as usize + last.text.len();
                let mut between = source.text[end..span.start as usize].bytes();
                !comment.starts_line && between.all(|byte| byte.is_ascii_whitespace())
            };
            if let Some(last) = all.pop_if(is_neighbour) {
                comment = Comment {
                    text: &source.text[last.start as usize..span.end as usize],
                    ends_line: comment.ends_line,
                    ..last
                };
            }
            all.push(comment);
        }
        Comments { all, next: 0 }
    }

    /// Those that start before `offset`.
    pub fn before(&self, offset: u32) -> &[Comment<'a>] {
        let rest = &self.all[self.next..];
        &rest[..rest.partition_point(|it| it.start < offset)]
    }

    pub fn take_before(&mut self, offset: u32) -> Vec<Comment<'a>> {
        let taken = self.before(offset).to_vec();
        self.next += taken.len();
        taken
    }
}
