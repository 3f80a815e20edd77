//! The tests in the test program of one Go package.

use std::time::Duration;

use regex::bytes::Regex;
use trimaran_config::ResultsFormat;
use trimaran_files::paths;

use super::duration;
use crate::systems::recorder::Record;
use crate::test::timeout_of;
use crate::{Error, Site, Test};

/// The tests of the program that `go test` would have run as in `record`.
pub fn list(site: &Site, mut record: Record) -> Result<Vec<Test>, Error> {
    let source = site.source.canonicalize();
    let source = source.map_err(|error| Error::file(site.source, error))?;
    let package = paths::relative(&source, &record.dir).display().to_string();
    let file = record.words[0].rsplit('/').next().unwrap_or_default();
    let file = file.to_owned();
    let folder = site.build.join("tests").join(package.replace("..", "__"));
    record.move_program(&folder.join(&file))?;
    let timeout = take_timeout(&mut record);

    let test = |name: &str, args: &[&str]| {
        let name = format!("{package}/{name}");
        let mut test = record.test(name.trim_start_matches('/').to_owned(), &[]);
        // The program takes no flag after a word that is none, such as one that follows `-args`.
        let args = args.iter().chain(&["-test.v=true"]);
        test.command.splice(1..1, args.map(|&arg| arg.to_owned()));
        test.timeout = timeout;
        test.merge_stderr = true;
        test.passing.results = Some(ResultsFormat::Go);
        // Go runs a package's tests one after the other, so they may share files in its folder.
        test.order.locks.push(format!("package {package}"));
        test
    };
    let Some(listing) = ask(site, &record, ".")? else {
        // A program that cannot even list its tests is run whole, and so shows what is wrong.
        return Ok(vec![test(&file, &[])]);
    };
    let mut tests = Vec::new();
    for name in names_in(&listing, site, &record)? {
        let mut test = test(name, &[&format!("-test.run=^{name}$")]);
        let skipped = format!(r"(?s)--- SKIP: {name} \(.*\nPASS\r?\n");
        let skipped = Regex::new(&skipped).map_err(|error| Error::unreadable(name, error))?;
        test.passing.skip_patterns.push(skipped);
        tests.push(test);
    }
    if listing.lines().all(|line| !line.starts_with("Benchmark")) && tests.is_empty() {
        // `TestMain` may run no test, or keep the tests' output to itself.
        let mut whole = test(&file, &[]);
        whole.passing.results = None;
        tests.push(whole);
    }
    Ok(tests)
}

/// Go's limit, which the program is no longer told: it would not stretch it for an emulator.
fn take_timeout(record: &mut Record) -> Option<Duration> {
    const FLAG: &str = "-test.timeout=";
    let mut values = record.words.iter().filter_map(|it| it.strip_prefix(FLAG));
    let seconds = duration::seconds(values.next_back()?)?;
    record.words.retain(|word| !word.starts_with(FLAG));
    Some(timeout_of(seconds))
}

/// What the program prints when it lists the tests that match `pattern`.
fn ask(site: &Site, record: &Record, pattern: &str) -> Result<Option<String>, Error> {
    let mut asking = record.clone();
    asking.words.insert(1, format!("-test.list={pattern}"));
    asking.ask(site, &[])
}

/// A name may follow a line that `TestMain` or `init` left unfinished. Such a one is a test's if
/// the program prints it once more when asked for it.
fn names_in<'a>(listing: &'a str, site: &Site, record: &Record) -> Result<Vec<&'a str>, Error> {
    let mut names = Vec::new();
    for line in listing.lines() {
        let starts = line.char_indices().map(|(start, _)| start);
        for name in starts.map(|it| &line[it..]).filter(|it| is_test_name(it)) {
            let times_printed = |pattern: &str| {
                let printed = ask(site, record, pattern)?.unwrap_or_default();
                Ok::<_, Error>(printed.matches(name).count())
            };
            if name == line || times_printed(&format!("^{name}$"))? > times_printed("^$")? {
                names.push(name);
                break;
            }
        }
    }
    Ok(names)
}

/// Go's rule for the name of a test. The list may hold other lines, from `TestMain` or `init`.
fn is_test_name(line: &str) -> bool {
    let mut rests = ["Test", "Example", "Fuzz"]
        .map(|it| line.strip_prefix(it))
        .into_iter();
    rests.any(|rest| rest.is_some_and(|it| !it.starts_with(char::is_lowercase)))
        && line.chars().all(|c| c.is_alphanumeric() || c == '_')
}
