//! Mends the indentation and the blank lines that edits leave.

pub fn tidy(text: &str) -> String {
    let mut result = String::new();
    let mut depth = 0usize;
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let closes = line.starts_with('}');
        if closes && result.ends_with("{\n") {
            result.pop();
        } else if depth == 0 && !result.is_empty() {
            result.push('\n');
        } else {
            result += &"    ".repeat(depth.saturating_sub(closes.into()));
        }
        depth = depth.saturating_sub(closes.into()) + usize::from(line.ends_with('{'));
        result.extend([line, "\n"]);
    }
    result
}
