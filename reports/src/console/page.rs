//! Styled lines. All console text passes through here, and is made harmless on the way.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use trimaran_model::terminal_text;

use crate::grid::Mark;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = GREEN.bold();
pub const BAD: Style = RED.bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();

/// Lines with their colour codes, ready to be printed at once.
#[derive(Default)]
pub struct Page(String);

impl Page {
    /// Adds a line of spans. A space parts them, so two harmless ones cannot add up to a command.
    pub fn line(&mut self, indent: usize, spans: &[(Style, &str)]) {
        self.0.push_str(&" ".repeat(indent));
        for (style, text) in spans {
            let _ = write!(self.0, "{style}{}{style:#} ", terminal_text(text));
        }
        self.0.pop();
        self.0.push('\n');
    }

    /// Starts a paragraph.
    pub fn gap(&mut self) {
        if self.0 != "\n" && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    pub fn into_text(self) -> String {
        self.0
    }
}

pub fn style_of(mark: Mark) -> Style {
    match mark {
        Mark::Error | Mark::Failed => BAD,
        Mark::Flaky | Mark::Xfailed => WARNING,
        Mark::Passed | Mark::Unchanged | Mark::Built => GREEN,
        Mark::Skipped | Mark::Absent => FAINT,
    }
}
