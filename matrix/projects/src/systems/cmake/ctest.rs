//! The tests that CTest lists, and what their properties mean.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{environment, pattern};
use crate::test::timeout_of;
use crate::{Error, Site, Step, Test};

/// What the CTest module gives a test that has no `TIMEOUT`.
const USUAL_SECONDS: f64 = 1500.0;

/// These say how a test is shown, reported or placed, and nothing about its verdict.
const WITHOUT_EFFECT: &[&str] = &[
    "ATTACHED_FILES",
    "ATTACHED_FILES_ON_FAIL",
    "DEF_SOURCE_LINE",
    "LABELS",
    "MEASUREMENT",
    "PROCESSOR_AFFINITY",
];

#[derive(Deserialize)]
struct Listing {
    #[serde(default)]
    tests: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    name: String,
    /// There is none if CTest did not find the program.
    #[serde(default)]
    command: Vec<String>,
    #[serde(default)]
    properties: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    value: Value,
}

pub fn list(site: &Site, configuration: &str) -> Result<Vec<Test>, Error> {
    refuse_custom_commands(site.build)?;
    let command = site.command("ctest").dir(site.build);
    let answer = site.run(
        Step::List,
        command.args(["--show-only=json-v1", "-C", configuration]),
    )?;
    // The scripts that discover tests may print before the list starts.
    let text = String::from_utf8_lossy(&answer.stdout);
    let start = text.rfind("\n{\n").unwrap_or(0);
    let listing: Listing = serde_json::from_str(&text[start..])
        .map_err(|error| Error::unreadable("CTest's list of tests", error))?;

    let emulator = site
        .runner
        .and_then(|runner| runner.prefix())
        .unwrap_or_default();
    let timeout = usual_timeout(site.build);
    let mut tests = Vec::new();
    for listed in listing.tests {
        let command = listed.command.strip_prefix(&emulator[..]);
        let mut test = Test {
            command: command.unwrap_or(&listed.command).to_vec(),
            name: listed.name,
            dir: site.build.to_owned(),
            timeout: Some(timeout),
            merge_stderr: true,
            ..Test::default()
        };
        for Property { name, value } in listed.properties {
            if let Err(why) = apply(&mut test, &name, value, site) {
                test.refused = Some(format!("its property {name} {why}"));
            }
        }
        tests.push(test);
    }
    drop_dependencies_of_cleanups(&mut tests);
    Ok(tests)
}

/// CTest lists `ENVIRONMENT` before `ENVIRONMENT_MODIFICATION`, which is their order of effect.
fn apply(test: &mut Test, name: &str, value: Value, site: &Site) -> Result<(), String> {
    let (passing, order) = (&mut test.passing, &mut test.order);
    match name {
        "WORKING_DIRECTORY" => test.dir = site.build.join(parse::<PathBuf>(value)?),
        "TIMEOUT" => test.timeout = Some(timeout_of(parse(value)?)),
        "DISABLED" => test.disabled = parse::<bool>(value)?.then(|| "it is DISABLED".into()),
        "REQUIRED_FILES" => test.required_files = parse(value)?,
        "ENVIRONMENT" => environment::set(&mut test.env, &parse::<Vec<String>>(value)?)?,
        "ENVIRONMENT_MODIFICATION" => {
            let inherited = |name: &str| site.variable(name);
            environment::modify(&mut test.env, &parse::<Vec<String>>(value)?, inherited)?;
        }
        "WILL_FAIL" => passing.inverted = parse(value)?,
        "SKIP_RETURN_CODE" => passing.skip_code = Some(parse(value)?),
        "PASS_REGULAR_EXPRESSION" => {
            passing.pass_patterns = pattern::all(&parse::<Vec<_>>(value)?)?
        }
        "FAIL_REGULAR_EXPRESSION" => {
            passing.fail_patterns = pattern::all(&parse::<Vec<_>>(value)?)?
        }
        "SKIP_REGULAR_EXPRESSION" => {
            passing.skip_patterns = pattern::all(&parse::<Vec<_>>(value)?)?
        }
        "DEPENDS" => order.after = parse(value)?,
        "FIXTURES_REQUIRED" => order.fixtures = parse(value)?,
        "FIXTURES_SETUP" => order.sets_up = parse(value)?,
        "FIXTURES_CLEANUP" => order.cleans_up = parse(value)?,
        "RESOURCE_LOCK" => order.locks = parse(value)?,
        "RUN_SERIAL" => order.serial |= parse::<bool>(value)?,
        "PROCESSORS" => order.serial |= parse::<u64>(value)? > 1,
        "COST" => order.priority = (parse::<f64>(value)? * 1000.0) as i64,
        _ if WITHOUT_EFFECT.contains(&name) => {}
        _ => return Err("is not supported".into()),
    }
    Ok(())
}

fn parse<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    serde_json::from_value(value).map_err(|error| format!("has an {error}"))
}

/// CTest orders a cleanup by making it depend on every user of its fixture. Taken as real
/// dependencies, those would make each run of one user a run of all.
fn drop_dependencies_of_cleanups(tests: &mut [Test]) {
    let mut users: HashMap<String, HashSet<String>> = HashMap::new();
    for test in &*tests {
        for fixture in &test.order.fixtures {
            users
                .entry(fixture.clone())
                .or_default()
                .insert(test.name.clone());
        }
    }
    for test in tests {
        for users in test.order.cleans_up.iter().filter_map(|it| users.get(it)) {
            test.order.after.retain(|name| !users.contains(name));
        }
    }
}

fn usual_timeout(build: &Path) -> Duration {
    let text = fs::read_to_string(build.join("DartConfiguration.tcl")).unwrap_or_default();
    let configured = text.lines().find_map(|line| line.strip_prefix("TimeOut:"));
    let seconds = configured.and_then(|seconds| seconds.trim().parse().ok());
    timeout_of(seconds.unwrap_or(USUAL_SECONDS))
}

fn refuse_custom_commands(build: &Path) -> Result<(), Error> {
    // CTest reads the first of these that is there.
    let read = |file| Some((file, fs::read_to_string(build.join(file)).ok()?));
    let files = ["CTestCustom.cmake", "CTestCustom.ctest"];
    let (file, text) = files.into_iter().find_map(read).unwrap_or_default();
    let code = text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    let code: String = code.collect();
    match ["CTEST_CUSTOM_PRE_TEST", "CTEST_CUSTOM_POST_TEST"]
        .iter()
        .find(|it| code.contains(**it))
    {
        None => Ok(()),
        Some(name) => Err(Error::Refused(format!(
            "{name} in {file} is not supported. Make its command a fixture, or run \
             ctest itself with `project = {{ build, test }}`"
        ))),
    }
}
