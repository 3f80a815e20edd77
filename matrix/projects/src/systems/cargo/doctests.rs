//! Doctests, each built once and kept as a program of its own.
//!
//! rustdoc builds a doctest and runs it in one step, and cannot be asked for exactly one. So it gets
//! a runner that keeps each program, marks the doctest's line in rustdoc's log, and fails. rustdoc's
//! verdict on that failure tells whether the doctest should panic. A line without a mark is that of
//! a doctest which is not to be run, and there rustdoc's verdict stands.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::{fs, thread};

use regex::Regex;

use super::arguments::Arguments;
use super::artifacts::Artifact;
use crate::systems::recorder::{RECORD, Record, Recorder, make_empty};
use crate::{Error, Site, Step, Test};

/// The first word of a record of rustdoc.
pub const RUSTDOC: &str = "rustdoc";

/// What Cargo's runner does after recording, when it is rustdoc that has started it.
pub const RUNNER_END: &str = r#"[ "$TRIMARAN_DOCTEST_LOG" ] || exit 0
cp "$1" "$record/program"
printf '[%s] ' "${record##*/}" >>"$TRIMARAN_DOCTEST_LOG"
exit 101"#;

static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?<name>.*\(line \d+\))(?: - [a-z ]+)?";
    let pattern =
        format!(r"^test {name} \.\.\. (?:\[(?<record>\w+)\] )?(?<verdict>ok|FAILED|ignored)");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// A script for `RUSTDOC` that records a run for doctests, and passes any other on.
pub fn recording_rustdoc(real: &str) -> String {
    format!(
        "case \" $* \" in *' --test '*) ;; *) exec {real} \"$@\" ;; esac\n\
         set -- {RUSTDOC} \"$@\"\n{RECORD}"
    )
}

/// Builds the doctests of each recorded run of rustdoc.
pub fn build(
    site: &Site,
    arguments: &Arguments,
    recorder: &Recorder,
    rustdoc: &str,
    runs: &[Record],
) -> Result<Vec<Test>, Error> {
    let programs = site.build.join("doctests");
    make_empty(&programs)?;
    let mut tests = Vec::new();
    for run in runs {
        let package = run.variable("CARGO_PKG_NAME").unwrap_or_default();
        let logs = logs(site, arguments, recorder, rustdoc, run)?;
        let mut results = BTreeMap::new();
        for log in &logs {
            let parsed = parse(log).ok_or_else(|| Error::unreadable("rustdoc's results", log))?;
            // A macro can give several doctests one name, and a name can be in several logs.
            let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
            for outcome in parsed {
                let count = counts.entry(outcome.name).or_default();
                *count += 1;
                results.insert((outcome.name, *count), outcome);
            }
        }
        for (index, result) in results.into_values().enumerate() {
            let name = format!("{package}/doc/{}", result.name);
            let mut test = Test {
                name: name.clone(),
                ..Test::default()
            };
            match (result.record, result.verdict) {
                (Some(record), verdict) => {
                    let mut record = recorder.read(recorder.folder().join(record))?;
                    let file = format!("{package}-{index}{}", site.target.executable_suffix());
                    record.move_program(&programs.join(file))?;
                    record
                        .env
                        .retain(|(name, _)| name != "TRIMARAN_DOCTEST_LOG");
                    test = record.test(name, &[]);
                    test.passing.inverted = verdict == "ok";
                }
                (None, "ignored") => test.disabled = Some("it is marked `ignore`".to_owned()),
                (None, "ok") => test.settled = Some(Ok(())),
                (None, _) => test.settled = Some(Err(result.output.trim().to_owned())),
            }
            tests.push(test);
        }
    }
    Ok(tests)
}

/// Runs rustdoc once for each job. The marks need each to take one doctest at a time, so they
/// share the doctests by the last digit of their line numbers.
fn logs(
    site: &Site,
    arguments: &Arguments,
    recorder: &Recorder,
    rustdoc: &str,
    run: &Record,
) -> Result<Vec<String>, Error> {
    let shares = site.jobs.share().min(10);
    let log_of = |share: usize| {
        let log = recorder.folder().join(format!("{share}.log"));
        fs::write(&log, "").map_err(|error| Error::file(&log, error))?;
        // `--show-output` keeps rustdoc from merging doctests into one program.
        let mut options =
            vec!["--test-threads=1 --show-output --format=pretty --color=never".into()];
        options.extend(arguments.ignored.map(String::from));
        options.extend((share..10).step_by(shares).map(|digit| format!("{digit})")));
        let command = run
            .on_host(site, "/bin/sh")
            .args(["-c", r#"exec "$0" "$@" >>"$TRIMARAN_DOCTEST_LOG""#, rustdoc])
            .args(&run.words[1..])
            .args(["-Cstrip=debuginfo", "--test-args", &options.join(" ")])
            .variables([("TRIMARAN_DOCTEST_LOG", &log)])
            .without_variable("RUST_TEST_NOCAPTURE");
        let finished = site.supervisors.run(&recorder.attach(command))?;
        let text = fs::read(&log).map_err(|error| Error::file(&log, error))?;
        let text = String::from_utf8_lossy(&text).into_owned();
        if text.contains("\ntest result: ") {
            return Ok(text);
        }
        Err(Error::Failed {
            step: Step::Build,
            tool: "rustdoc".to_owned(),
            ending: finished.ending,
            log: finished.said(),
        })
    };
    thread::scope(|scope| {
        let threads = Vec::from_iter((0..shares).map(|share| scope.spawn(move || log_of(share))));
        let logs = threads.into_iter().map(|thread| thread.join());
        logs.map(|log| log.expect("no thread panics")).collect()
    })
}

/// One doctest in rustdoc's log.
#[derive(Debug, PartialEq)]
struct Outcome<'a> {
    name: &'a str,
    record: Option<&'a str>,
    verdict: &'a str,
    output: &'a str,
}

/// Gives nothing unless every doctest that the log announces has its line.
fn parse(log: &str) -> Option<Vec<Outcome<'_>>> {
    let (_, rest) = log.split_once("running ")?;
    let (count, rest) = rest.split_once(' ')?;
    let (lines, outputs) = rest.split_once("\n\n")?;
    let outputs: BTreeMap<&str, &str> = (outputs.split("\n---- "))
        .filter_map(|part| part.split_once(" stdout ----\n"))
        .collect();
    let mut outcomes = Vec::new();
    for line in lines.lines().skip(1) {
        let found = RESULT.captures(line)?;
        let group = |name| found.name(name).map(|group| group.as_str());
        let name = group("name")?;
        let output = outputs.get(name).copied().unwrap_or_default();
        outcomes.push(Outcome {
            name,
            record: group("record"),
            verdict: group("verdict")?,
            output: output.split("\nfailures:\n").next()?,
        });
    }
    (count.parse() == Ok(outcomes.len())).then_some(outcomes)
}

/// Stands for the doctests of a tested library, which a Cargo that is too old has left out.
pub fn left_out(artifact: &Artifact) -> Option<Test> {
    if !(artifact.profile.test && artifact.target.doctest) {
        return None;
    }
    let (package, _) = artifact.package_and_harness().ok()?;
    let reason =
        "Cargo runs doctests for another target from 1.89 on: `rustup update` installs that";
    Some(Test {
        name: format!("{package}/doc"),
        refused: Some(reason.to_owned()),
        ..Test::default()
    })
}

#[cfg(test)]
mod tests {
    use super::parse;

    const LOG: &str = "\nrunning 2 tests
test src/a b.rs - f (line 3) ... [Ab12] ok
test src/lib.rs - (line 9) - compile fail ... FAILED

failures:

---- src/lib.rs - (line 9) stdout ----
It compiled.

failures:
    src/lib.rs - (line 9)

test result: FAILED.";

    #[test]
    fn a_log_gives_each_doctest_its_record_and_output() {
        let outcomes = parse(LOG).unwrap();
        let fields = outcomes
            .iter()
            .map(|o| (o.name, o.record, o.verdict, o.output));
        assert_eq!(
            Vec::from_iter(fields),
            [
                ("src/a b.rs - f (line 3)", Some("Ab12"), "ok", ""),
                ("src/lib.rs - (line 9)", None, "FAILED", "It compiled.\n"),
            ]
        );
    }

    #[test]
    fn a_log_that_lacks_a_doctest_is_refused() {
        assert_eq!(parse(&LOG.replace("running 2", "running 3")), None);
        assert_eq!(parse(&LOG.replace("] ok", "] who knows")), None);
    }
}
