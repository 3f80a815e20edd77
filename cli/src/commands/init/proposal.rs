//! The config that fits the tests of a project.

use std::path::Path;

use trimaran_projects::SYSTEMS;

use super::clues::{self, Clue, Source};
use super::survey::{Group, Survey};

const TEMPLATE: &str = include_str!("../../../templates/trimaran.toml");

/// The part of the template that a proposed suite takes the place of starts and ends before these.
const EXAMPLE_SUITE: [&str; 2] = ["# With no suite", "# An override"];

/// The sources that need no front end.
const KNOWN_KINDS: &[&str] = &["tri", "ll", "bc", "c", "cc", "cpp", "cxx"];

/// The expected files that are found without a setting.
const USUAL_FILES: &[&str] = &["{dir}/{stem}.expected", "{file}.expected"];

/// The languages in which a project's own test scripts are written.
const SCRIPT_KINDS: &[&str] = &["py", "rs", "go", "pl", "rb", "js"];

/// A config, and what its user should know of it.
#[derive(Default)]
pub struct Proposal {
    pub config: String,
    /// What each suite is made of.
    pub found: Vec<String>,
    /// What only the user can fill in. The config says so too.
    pub to_do: Vec<String>,
}

impl Proposal {
    /// Looks at the project in `root`. A compiler has a build system too, so its tests come first.
    pub fn for_project(root: &Path) -> Proposal {
        let survey = Survey::of(root);
        let mut groups = Vec::new();
        for group in survey.groups() {
            groups.push((clues::find(root, &survey, &group), group));
        }
        let system = SYSTEMS.iter().find_map(|s| Some((s, s.marker_in(root)?)));
        if system.is_some() || groups.iter().any(|(clues, _)| !clues.is_empty()) {
            groups.retain(|(clues, _)| !clues.is_empty());
        } else {
            groups.retain(|(_, group)| !SCRIPT_KINDS.contains(&&*group.extension));
        }

        let mut proposal = Proposal::default();
        let mut suites = String::new();
        if let Some((system, marker)) = system.filter(|_| groups.is_empty()) {
            suites = format!("[[suite]]\nproject = {}\n\n", quoted(system.name()));
            proposal.found.push(marker.to_owned());
        } else if groups
            .iter()
            .any(|(clues, group)| needs_suite(group, clues))
        {
            for (clues, group) in &groups {
                suites += &proposal.suite(group, clues);
            }
        }
        proposal.config = TEMPLATE.to_owned();
        if !suites.is_empty() {
            let [start, end] = EXAMPLE_SUITE.map(|line| TEMPLATE.find(line).expect("it is there"));
            proposal.config.replace_range(start..end, &suites);
        }
        proposal
    }

    fn suite(&mut self, group: &Group, clues: &[Clue]) -> String {
        let folder = group.folder.to_string_lossy();
        let stem = if group.has_folder_cases() {
            "main"
        } else {
            "*"
        };
        let [start, extension] = [&*folder, &group.extension].map(globset::escape);
        let glob = format!("{start}/**/{stem}.{extension}");
        let total = group.cases().len();
        self.found.push(format!("{total} of {glob}"));
        let mut lines = vec![
            "[[suite]]".to_owned(),
            format!("name = {}", quoted(&folder.replace('/', "-"))),
            format!("cases = [{}]", quoted(&glob)),
        ];
        if !is_known(group) {
            lines.push(self.remind(format!(
                "in `frontend`, give the command that compiles a .{} file to \"ll\", \"bc\" or \"c\", and list its runtime in `sources`",
                group.extension
            )));
            lines.push(
                r#"frontend = { command = ["./your-compiler", "{file}"], emits = "ll" }"#.into(),
            );
            lines.push(r#"#sources = ["runtime/*.c"]"#.into());
        }
        for clue in clues {
            lines.push(format!("# {} of the {total} cases have this.", clue.cases));
            lines.push(format!("{} = {}", clue.key, value_of(clue, total)));
        }
        let judged: usize = clues.iter().map(|clue| clue.cases).sum();
        if judged < total {
            lines.push(self.remind(format!(
                "some files in {folder} say nothing of what they must do: `exclude` those that are no tests"
            )));
        }
        lines.join("\n") + "\n\n"
    }

    /// Notes what is left to do, and gives the comment that says so.
    fn remind(&mut self, task: String) -> String {
        let comment = format!("# To do: {}.", task.replace(char::is_control, " "));
        if !self.to_do.contains(&task) {
            self.to_do.push(task);
        }
        comment
    }
}

fn is_known(group: &Group) -> bool {
    KNOWN_KINDS.contains(&group.extension.to_lowercase().as_str())
}

fn needs_suite(group: &Group, clues: &[Clue]) -> bool {
    let is_usual =
        |clue: &Clue| matches!(clue.source, Source::File(name) if USUAL_FILES.contains(&name));
    !is_known(group) || !clues.iter().all(is_usual)
}

/// A case with no output in its comments or in the results must print nothing.
fn value_of(clue: &Clue, total: usize) -> String {
    let mut fields = match &clue.source {
        Source::Directives => return quoted("CHECK"),
        Source::File(name) => return quoted(name),
        Source::Pattern(pattern) => format!("pattern = {}", quoted(pattern)),
        Source::Json {
            file,
            pointer,
            relative_to,
        } => {
            let folder = relative_to.as_deref().map(quoted);
            let folder = folder.map_or(String::new(), |folder| format!(", relative-to = {folder}"));
            format!(
                "file = {}, pointer = {}{folder}",
                quoted(file),
                quoted(pointer)
            )
        }
    };
    if clue.cases < total {
        fields += match (clue.key, &clue.source) {
            ("expected", _) => r#", default = """#,
            // A case that a file of results does not list has an unknown exit code, not 0.
            ("exit", Source::Json { .. }) => "",
            _ => ", optional = true",
        };
    }
    format!("{{ {fields} }}")
}

/// JSON's strings are TOML's too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
