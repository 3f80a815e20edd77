//! What stands between two tokens: the comments, and the blank lines that are kept.

use trimaran_syntax::concrete::Node;

use super::Layout;
use crate::comments::Comment;
use crate::doc::{BLANK_LINE, Doc, ENDLESS, Form, HARD_LINE, NOTHING, Placement, SPACE};

/// The comments before a token, on either side of the space or line break that the layout puts there.
#[derive(Clone, Copy)]
pub struct Gap {
    /// At the end of the previous token's line.
    pub trailing: Doc,
    pub leading: Doc,
}

impl Gap {
    pub fn is_empty(self) -> bool {
        self.trailing == NOTHING && self.leading == NOTHING
    }
}

impl<'a> Layout<'a> {
    /// `separator`, with the comments before `next` around it.
    pub(super) fn separate(&mut self, separator: Doc, next: &Node) -> Doc {
        let gap = self.gap(next, false);
        self.fill_gap(gap, separator)
    }

    pub(super) fn fill_gap(&mut self, gap: Gap, separator: Doc) -> Doc {
        self.docs.concat(&[gap.trailing, separator, gap.leading])
    }

    /// Whether a comment in the gap ends a line.
    pub(super) fn is_broken(&self, gap: Gap) -> bool {
        self.docs.flat(&[gap.trailing, gap.leading]) == ENDLESS
    }

    /// A blank line is kept after a comment. At the start of the gap, `keeps_blank_line` decides.
    pub(super) fn gap(&mut self, next: &Node, mut keeps_blank_line: bool) -> Gap {
        let (trailing, comments) = self.take_comments(next.span.start);
        let mut leading = Vec::new();
        for comment in comments {
            if keeps_blank_line && comment.follows_blank_line {
                leading.push(BLANK_LINE);
            }
            if comment.ends_line {
                leading.push(self.comment(comment, Placement::OwnLine));
            } else {
                leading.extend([self.comment(comment, Placement::Inline), SPACE]);
            }
            keeps_blank_line = comment.ends_line;
        }
        if keeps_blank_line && self.source.breaks_before(next.span.start) > 1 {
            leading.push(BLANK_LINE);
        }
        let leading = self.docs.concat(&leading);
        Gap { trailing, leading }
    }

    /// The comments before a closing bracket or the end of the file, which is at `offset`.
    pub(super) fn closing(&mut self, offset: u32) -> Doc {
        let (trailing, comments) = self.take_comments(offset);
        let mut parts = vec![trailing];
        for comment in comments {
            if comment.is_inline() {
                parts.push(self.comment(comment, Placement::Inline));
                continue;
            }
            let before = self.source.text[..comment.start as usize].trim_ascii_end();
            if comment.follows_blank_line && !before.ends_with(['{', '(', '[']) {
                parts.push(BLANK_LINE);
            }
            parts.extend([HARD_LINE, self.comment(comment, Placement::OwnLine)]);
        }
        self.docs.concat(&parts)
    }

    /// The comments before a comma or a semicolon, if none needs a line break. Otherwise they are
    /// left for the next gap, so that the punctuation stays with its code.
    pub(super) fn before_punctuation(&mut self, token: &Node) -> Doc {
        let comments = self.comments.before(token.span.start);
        if comments.iter().all(Comment::is_inline) {
            self.closing(token.span.start)
        } else {
            NOTHING
        }
    }

    /// The comment that ends the line of the previous token, and the others before `offset`.
    fn take_comments(&mut self, offset: u32) -> (Doc, Vec<Comment<'a>>) {
        let mut comments = self.comments.take_before(offset);
        match comments.first() {
            Some(first) if !first.starts_line && first.ends_line => {
                let first = comments.remove(0);
                (self.comment(first, Placement::Trailing), comments)
            }
            _ => (NOTHING, comments),
        }
    }

    fn comment(&mut self, comment: Comment<'a>, placement: Placement) -> Doc {
        self.docs.add(Form::Comment(comment.text, placement))
    }
}
