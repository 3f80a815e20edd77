//! Splits what a tool said while it succeeded into its warnings.

use std::sync::LazyLock;

use regex::Regex;

/// One entry for each warning, with the lines that lead to it, the lines that it quotes and its
/// notes. Whatever comes before the first warning, such as a banner, is left out.
pub fn warnings_in(log: &str) -> Vec<String> {
    static START: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i-u)\bwarning(\[[\w:-]+\])?:"));
    static QUOTE: LazyLock<Regex> = LazyLock::new(|| regex(r"^ *[0-9]* \|"));
    static LEAD: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"^In file included from |^ +from .*[,:]$|: ([Ii]n function .*|At top level):$")
    });
    static COUNT: LazyLock<Regex> = LazyLock::new(|| regex(r"^[0-9]+ warnings? generated\.$"));

    let mut warnings: Vec<Vec<&str>> = Vec::new();
    let mut lead = Vec::new();
    for line in log.lines().filter(|line| !COUNT.is_match(line)) {
        lead.push(line);
        if START.is_match(line) && !QUOTE.is_match(line) {
            warnings.push(std::mem::take(&mut lead));
        } else if !LEAD.is_match(line) {
            let lines = std::mem::take(&mut lead);
            if let Some(warning) = warnings.last_mut() {
                warning.extend(lines);
            }
        }
    }
    let join = |lines: &Vec<&str>| lines.join("\n").trim_end().to_owned();
    warnings.iter().map(join).collect()
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_warning_keeps_its_lead_and_its_quotes() {
        let first = "a.c:1:2: warning: one\n    1 | puts(\"warning: no\");\n      | ^";
        let second = "In file included from a.c:2:\nb.h:1:1: warning: two\nb.h:1:1: note: here";
        let log = format!("mycc 1.0\n{first}\n{second}\n2 warnings generated.\n");
        assert_eq!(warnings_in(&log), [first, second]);
        assert!(warnings_in("compiled with 0 warnings\n").is_empty());
    }
}
