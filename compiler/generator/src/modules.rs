//! Programs of several files.
//!
//! Such a program is still one text, which parses as one file and can be shrunk as one. A comment
//! at the end of a module's first line marks where it starts, and goes if that line does.

use crate::Generator;

/// The first line of a module, up to the name of its file.
const MARK: &str = "use crate::*; // This is ";

const MODULES: [&str; 2] = ["first", "parts::second"];

/// One file of a program.
pub struct File<'p> {
    /// Its path in the project's folder.
    pub name: &'p str,
    /// Its source.
    pub text: &'p str,
}

/// Takes a [`program`](crate::program) apart into the text of its entry file, and its modules.
pub fn files(program: &str) -> (&str, Vec<File<'_>>) {
    let starts = program.match_indices(MARK).map(|(start, _)| start);
    let bounds: Vec<usize> = starts.chain([program.len()]).collect();
    let modules = bounds.windows(2).map(|pair| {
        let text = &program[pair[0]..pair[1]];
        let name = text[MARK.len()..].lines().next().unwrap_or_default();
        File { name, text }
    });
    (&program[..bounds[0]], modules.collect())
}

/// The same items in one file. That is a program too, unless two of them have the same name.
pub fn without_modules(program: &str) -> String {
    let is_item = |line: &&str| !line.starts_with("use ");
    let text: String = program.split_inclusive('\n').filter(is_item).collect();
    let paths = MODULES.iter().chain(&["crate"]).map(|it| last_name(it));
    paths.fold(text.trim_start().to_owned(), |text, name| {
        text.replace(&format!("{name}::"), "")
    })
}

fn last_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

impl Generator {
    pub fn visibility(&self) -> &'static str {
        if self.theme.modules { "pub " } else { "" }
    }

    /// Deals the items out to files that all use each other. Each file has private helpers of its
    /// own, so that equal names stand for different functions.
    pub fn spread_over_modules(&mut self, items: Vec<String>, main: String) -> String {
        let modules = &MODULES[..self.random.within(1..=2) as usize];
        let paths: Vec<&str> = ["crate"].iter().chain(modules).copied().collect();
        let mut bodies = vec![Vec::new(); paths.len()];
        let mut qualified = Vec::new();
        for item in items {
            let home = self.random.within(0..=modules.len() as u32) as usize;
            if let Some(name) = free_function_name(&item).filter(|_| self.random.percent(50)) {
                qualified.push((home, name.to_owned()));
            }
            bodies[home].push(item);
        }
        bodies[0].push(main);

        let mut program = String::new();
        for (index, (path, body)) in paths.iter().zip(bodies).enumerate() {
            let mut body = body.join("\n\n");
            for (home, name) in qualified.iter().filter(|(home, _)| *home != index) {
                let path = format!(" {}::{name}(", last_name(paths[*home]));
                body = body.replace(&format!(" {name}("), &path);
            }
            if index > 0 {
                program += &format!("\n{MARK}{}.tri\n", path.replace("::", "/"));
            }
            for other in modules.iter().filter(|other| *other != path) {
                program += &format!("use {other};\nuse {other}::*;\n");
            }
            program += &format!("\n{}", crate::with_helpers(&body));
        }
        program
    }
}

fn free_function_name(item: &str) -> Option<&str> {
    item.strip_prefix("pub fn ")?.split(['<', '(']).next()
}
