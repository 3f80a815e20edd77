//! JUnit XML, as GoogleTest, Catch2 and most other frameworks write it.

use roxmltree::{Document, Node};
use trimaran_model::{Status, TestResult};

use super::test;

pub fn read(text: &str, tests: &mut Vec<TestResult>) -> Result<(), String> {
    let document = Document::parse(text).map_err(|error| format!("is not whole XML: {error}"))?;
    for node in document.descendants() {
        let problem = child(node, "failure").or(child(node, "error"));
        // A suite that fails outside its tests, in its set-up say, holds the failure itself.
        if !node.has_tag_name("testcase") && problem.is_none() {
            continue;
        }
        let is_disabled = matches!(node.attribute("status"), Some("notrun" | "disabled"));
        let (status, cause) = match (problem, child(node, "skipped")) {
            (Some(problem), _) => (Status::Failed, Some(problem)),
            (None, skipped) if skipped.is_some() || is_disabled => (Status::Skipped, skipped),
            (None, _) => (Status::Passed, None),
        };
        let names = ["classname", "name"]
            .into_iter()
            .filter_map(|a| node.attribute(a));
        let name = names.filter(|name| !name.is_empty()).collect::<Vec<_>>();
        let message = cause.and_then(|cause| {
            let text = cause.text().filter(|text| !text.trim().is_empty());
            text.or(cause.attribute("message"))
        });
        let seconds = node.attribute("time").and_then(|time| time.parse().ok());
        tests.push(TestResult {
            seconds: seconds.filter(|s| (0.0..1e9).contains(s)).unwrap_or(0.0),
            ..test(&name.join("."), status, message.unwrap_or_default())
        });
    }
    Ok(())
}

fn child<'a>(node: Node<'a, 'a>, tag: &str) -> Option<Node<'a, 'a>> {
    node.children().find(|child| child.has_tag_name(tag))
}
