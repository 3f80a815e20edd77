//! The dependency file that a caller asks for with `-MD` and its like.

use std::path::Path;

use crate::dependencies::escape;
use crate::flags::Flag;

#[derive(Debug, Default)]
pub struct Rules {
    /// The flags as they were given.
    pub words: Vec<String>,
    pub is_wanted: bool,
    pub omits_system_headers: bool,
    has_empty_rules: bool,
    file: Option<String>,
    targets: Vec<String>,
}

impl Rules {
    /// Takes in the flag, and says so, if it is about the dependency file.
    pub fn take(&mut self, flag: Flag) -> bool {
        if ["-MD", "-MMD"].contains(&flag.name()) {
            self.is_wanted = true;
            self.omits_system_headers = flag.name() == "-MMD";
        } else if flag.name() == "-MP" {
            self.has_empty_rules = true;
        } else if let Some(file) = flag.value_of("-MF") {
            self.file = Some(file.into());
        } else if let Some(target) = flag.value_of("-MT") {
            self.targets.push(target.into());
        } else if let Some(target) = flag.value_of("-MQ") {
            self.targets.push(escape(target));
        } else {
            return false;
        }
        self.words.extend_from_slice(flag.0);
        true
    }

    /// Where the rules for an output go.
    pub fn file(&self, output: &str) -> String {
        let beside = || Path::new(output).with_extension("d").display().to_string();
        self.file.clone().unwrap_or_else(beside)
    }

    /// The flags that have the driver write them, where its own output is not `output`.
    pub fn words_for(&self, output: &str) -> Vec<String> {
        let mut words = self.words.clone();
        if self.is_wanted && self.file.is_none() {
            words.extend(["-MF".into(), self.file(output)]);
        }
        if self.is_wanted && self.targets.is_empty() {
            words.extend(["-MQ".into(), output.into()]);
        }
        words
    }

    /// `read` starts with the source.
    pub fn text(&self, output: &str, read: &[&str]) -> String {
        let mut text = if self.targets.is_empty() {
            escape(output)
        } else {
            self.targets.join(" ")
        };
        let read: Vec<String> = read.iter().map(|file| escape(file)).collect();
        text += &format!(": {}\n", read.join(" \\\n  "));
        if self.has_empty_rules {
            text.extend(read.iter().skip(1).map(|header| format!("{header}:\n")));
        }
        text
    }
}
