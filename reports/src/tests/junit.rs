//! The XML is read back with `roxmltree`, which shares no code with its writer.

use std::collections::HashSet;

use roxmltree::{Document, Node};

use super::*;

pub fn xml(results: &Results) -> String {
    rendered(crate::junit::write, results)
}

pub fn named<'a>(document: &'a Document, tag: &str) -> Vec<Node<'a, 'a>> {
    document
        .descendants()
        .filter(|node| node.has_tag_name(tag))
        .collect()
}

pub fn distinct_names(document: &Document) -> usize {
    let cases = named(document, "testcase");
    let names = cases
        .iter()
        .map(|case| (case.attribute("classname"), case.attribute("name")));
    names.collect::<HashSet<_>>().len()
}

#[test]
fn each_cell_is_a_test_case_with_its_status() {
    let results = fixture();
    let xml = xml(&results);
    let document = Document::parse(&xml).unwrap();
    assert_eq!(distinct_names(&document), results.cells.len());
    for cell in &results.cells {
        let class = format!("{}.{}.{}", cell.suite, cell.target, cell.profile);
        let is_it = |case: &Node| {
            case.attribute("name") == Some(&cell.case)
                && case.attribute("classname") == Some(&class)
        };
        let case = named(&document, "testcase")
            .into_iter()
            .find(is_it)
            .unwrap();
        let wanted = match cell.status {
            Status::Passed if cell.detail.build_only => Some("skipped"),
            Status::Passed => None,
            Status::Flaky => Some("system-out"),
            Status::Failed => Some("failure"),
            Status::Error => Some("error"),
            Status::Skipped | Status::Xfailed => Some("skipped"),
        };
        assert_eq!(
            case.first_child().map(|child| child.tag_name().name()),
            wanted
        );
        assert_eq!(
            case.attributes().len(),
            3,
            "Jenkins takes only name, classname and time"
        );
        if cell.status == Status::Failed {
            assert!(
                case.first_child()
                    .unwrap()
                    .text()
                    .unwrap()
                    .ends_with(&cell.detail.reproduce)
            );
        }
    }
}

#[test]
fn an_unfinished_run_is_never_green() {
    let green = || run(2, &THREE, &["release"], |_, _| {});
    let errors = |results| named(&Document::parse(&xml(&results)).unwrap(), "error").len();
    assert_eq!(errors(green()), 0);
    assert_eq!(
        errors(Results {
            interrupted: true,
            ..green()
        }),
        1
    );
    assert_eq!(
        errors(Results {
            error: Some("no driver".into()),
            ..green()
        }),
        1
    );
    assert_eq!(
        errors(run(2, &THREE, &["release"], |_, cell| cell.status =
            Status::Skipped)),
        1
    );
}

#[test]
fn names_that_escape_alike_stay_unique() {
    let results = run(2, &[X86], &["release"], |number, cell| {
        cell.case = ["a\nb", r"a\nb"][number].into()
    });
    assert_eq!(distinct_names(&Document::parse(&xml(&results)).unwrap()), 2);
}

#[test]
fn a_suites_time_has_at_most_three_decimals() {
    for milliseconds in 1000..1300 {
        let seconds = f64::from(milliseconds) / 1000.0;
        let xml = xml(&run(1, &[X86], &["release"], |_, cell| {
            cell.detail.timings.run = seconds
        }));
        let document = Document::parse(&xml).unwrap();
        let time = named(&document, "testsuite")[0].attribute("time").unwrap();
        assert!(
            time.len() <= 5 && (time.parse::<f64>().unwrap() - seconds).abs() < 0.01,
            "{time}"
        );
    }
}

#[test]
fn floods_keep_to_the_limits_of_a_case_and_of_the_file() {
    let flood = format!("first{}last", "\0\0\0\0\0\0\0\0\0]]>".repeat(900));
    for cases in [1, 700] {
        let xml = xml(&run(cases, &[X86], &["release"], |_, cell| {
            cell.status = Status::Failed;
            cell.detail.message = "\"".repeat(1000);
            [cell.detail.stdout, cell.detail.stderr, cell.detail.diff] =
                [0; 3].map(|_| flood.clone());
        }));
        let document = Document::parse(&xml).unwrap();
        assert!(xml.len() < 26_000_000, "{}", xml.len());
        assert!(
            named(&document, "testcase")
                .iter()
                .all(|case| case.range().len() < 64_000)
        );
        let stdout = named(&document, "system-out")[cases - 1].text().unwrap();
        assert!(
            stdout.starts_with("first") && stdout.contains("left out") && stdout.ends_with("last")
        );
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_bytes_give_well_formed_xml(bytes in awkward_bytes()) {
        let results = run_full_of(&bytes);
        let xml = xml(&results);
        let document = Document::parse(&xml).unwrap();
        prop_assert_eq!(distinct_names(&document), results.cells.len() * 3 + 1);
        prop_assert_eq!(named(&document, "failure").len(), 2 + 8);
    }
}
