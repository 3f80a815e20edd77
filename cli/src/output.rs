//! Lines for people. They may hold users' text, and their reader may have gone away.

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use trimaran_model::terminal_text;

use crate::problem::Problem;

/// A line of a command's result.
pub fn say(line: impl Display) {
    let _ = writeln!(io::stdout(), "{}", terminal_text(&line.to_string()));
}

/// A line about what is going on.
pub fn remark(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", terminal_text(&line.to_string()));
}

pub fn error(message: &str) {
    let red = Style::new().bold().fg_color(Some(AnsiColor::Red.into()));
    let message = terminal_text(message);
    let _ = writeln!(anstream::stderr(), "{red}error{red:#}: {message}");
}

/// Bytes for another program, exactly as they are.
pub fn emit(bytes: &[u8]) -> Result<(), Problem> {
    let mut stdout = io::stdout();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Problem::new(format!("cannot write to stdout: {error}")))
        }
        _ => Ok(()),
    }
}

/// Rows in columns that are as wide as their widest cell.
pub fn table<const N: usize>(rows: &[[String; N]]) {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    for row in rows {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}"));
        say(cells.collect::<Vec<_>>().join("  ").trim_end());
    }
}
