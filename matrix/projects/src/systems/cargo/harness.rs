//! The tests in one of Cargo's test programs.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use trimaran_config::ResultsFormat;

use super::arguments::Arguments;
use super::artifacts::Artifact;
use crate::systems::recorder::{Record, answer};
use crate::{Error, Site, Test};

/// A test may end its process with code 0, and a name may match no test. Neither prints this.
static ONE_PASSED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"test result: ok\. 1 passed; 0 failed").expect("the pattern is valid")
});

/// The tests of the program that Cargo would have run as in `record`.
pub fn list(
    site: &Site,
    arguments: &Arguments,
    record: &Record,
    artifacts: &[Artifact],
) -> Result<Vec<Test>, Error> {
    let program = &record.words[0];
    let is_it = |artifact: &&Artifact| artifact.executable.as_deref() == Some(Path::new(program));
    let unknown = || Error::unreadable("Cargo's messages", format!("none is about {program}"));
    let artifact = artifacts.iter().find(is_it).ok_or_else(unknown)?;
    let (package, has_harness) = artifact.package_and_harness()?;
    let name = match artifact.section() {
        "lib" => format!("{package}/lib"),
        section => format!("{package}/{section}/{}", artifact.target.name),
    };
    let users: Vec<&str> = arguments.for_harness.iter().map(String::as_str).collect();
    let mut whole = record.test(name.clone(), &users);
    let mut tests = if !has_harness {
        vec![whole]
    } else if let Some(tests) = each_test(site, arguments, record, &name)? {
        tests
    } else {
        // A program that cannot even list its tests is run whole, and so shows what is wrong.
        whole.passing.results = Some(ResultsFormat::Libtest);
        vec![whole]
    };
    let threads = record.variable("RUST_TEST_THREADS").map(String::from);
    let threads = threads.or_else(|| std::env::var("RUST_TEST_THREADS").ok());
    if arguments.is_serial || threads.as_deref() == Some("1") {
        for test in &mut tests {
            test.order.locks.push("--test-threads=1".to_owned());
        }
    }
    Ok(tests)
}

fn each_test(
    site: &Site,
    arguments: &Arguments,
    record: &Record,
    prefix: &str,
) -> Result<Option<Vec<Test>>, Error> {
    let Some(all) = names(site, record, "--include-ignored")? else {
        return Ok(None);
    };
    if all.is_empty() {
        return Ok(Some(Vec::new()));
    }
    let Some(ignored) = names(site, record, "--ignored")? else {
        return Ok(None);
    };
    let ignored: HashSet<String> = ignored.into_iter().collect();
    let test = |name: &String| {
        // Without capture, what a test printed is not lost when it crashes or hangs.
        let args = ["--exact", name, "--include-ignored", "--nocapture"];
        let mut test = record.test(format!("{prefix}/{name}"), &args);
        test.passing.must_print = Some(ONE_PASSED.clone());
        test.disabled = match (ignored.contains(name), arguments.ignored) {
            (true, None) => Some("it has #[ignore]".to_owned()),
            (false, Some("--ignored")) => Some("only ignored tests are asked for".to_owned()),
            _ => None,
        };
        test
    };
    Ok(Some(all.iter().map(test).collect()))
}

/// The names that the program lists for a choice of tests. `cargo test` runs a benchmark once, as
/// a test.
fn names(site: &Site, record: &Record, choice: &str) -> Result<Option<Vec<String>>, Error> {
    let args = ["--list", choice];
    let program = &record.words[0];
    let for_target = site.build.join("target").join(site.target.rust_triple());
    let listing = if Path::new(program).starts_with(for_target) {
        record.ask(site, &args)?
    } else {
        let command = record.on_host(site, program).args(args);
        answer(site.supervisors.run(&command)?)
    };
    let name = |line: &str| {
        let (name, kind) = line.rsplit_once(": ")?;
        matches!(kind, "test" | "benchmark").then(|| name.to_owned())
    };
    // A whole list ends in its counts.
    let is_whole = |text: &String| text.contains(" benchmark");
    let listing = listing.filter(is_whole);
    Ok(listing.map(|text| text.lines().filter_map(name).collect()))
}
