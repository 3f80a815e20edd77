//! The manual's walk-throughs, followed as a reader would, and its links.
//!
//! A fenced block with a file's name after its language is written to that file. In a `console`
//! block, each `$` line is run and must print what stands below it, where `…` is any text.

mod recipes;

use std::fs;

use crate::project::{Project, repository};

/// The folder that the pages pretend to be in.
const HOME: &str = "/src/demo";

/// Follows one page, or one section of it, in an empty folder. Gives the number of commands.
pub fn follow(text: &str) -> usize {
    follow_in(&Project::new(&[]), text)
}

/// The same among the files of a project.
fn follow_in(project: &Project, text: &str) -> usize {
    let mut commands = 0;
    for block in text.split("\n```").skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        if let Some((_, file)) = info.split_once(' ') {
            project.write(file, format!("{body}\n"));
        } else if info == "console" {
            for step in format!("\n{body}").split("\n$ ").skip(1) {
                let (line, wanted) = step.split_once('\n').unwrap_or((step, ""));
                let ran = project.shell(&format!("exec 2>&1; {line}"));
                let printed = ran.stdout.replace(project.root.to_str().unwrap(), HOME);
                let fits = fits(printed.trim(), wanted.trim());
                assert!(fits, "`{line}` printed:\n{printed}\nand not:\n{wanted}");
                commands += 1;
            }
        }
    }
    commands
}

fn fits(text: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('…') else {
        return text == pattern;
    };
    text.strip_prefix(start).is_some_and(|text| {
        let mut places = (0..=text.len()).filter(|&at| text.is_char_boundary(at));
        places.any(|at| fits(&text[at..], rest))
    })
}

pub fn page(name: &str) -> String {
    fs::read_to_string(repository().join(name)).unwrap()
}

#[test]
fn the_first_page_shows_what_really_happens() {
    assert!(follow(&page("docs/first-steps.md")) >= 4);
}

#[test]
fn every_link_leads_to_a_page_and_its_heading() {
    let anchor = |heading: &str| -> String {
        let words = heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-");
        words
            .chars()
            .filter(|c| c.is_alphanumeric() || "-_".contains(*c))
            .collect()
    };
    let pages = fs::read_dir(repository().join("docs")).unwrap();
    let pages = pages
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file());
    let mut broken = Vec::new();
    for page in pages.chain(["README.md", "CHANGELOG.md"].map(|name| repository().join(name))) {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        let links = prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let text = fs::read_to_string(&file).unwrap_or_default();
            let has_heading = text
                .lines()
                .any(|l| l.starts_with('#') && anchor(l) == heading);
            if !file.exists() || !heading.is_empty() && !has_heading {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_page_on_checks_shows_what_really_happens() {
    assert_eq!(follow(&page("docs/checks.md")), 2);
}
