//! `smoke`.

use std::sync::Arc;

use crate::{Error, Keys, Layer, Placed, Settings, Table};

const SMOKE: Keys = &[
    ("program", r#""hello-admin""#),
    ("source", r#""examples/use.c""#),
    ("args", r#"["--version"]"#),
    ("env", r#"{ MODE = "fast" }"#),
    ("stdin", r#"{ text = "1 2" }"#),
    ("stdout", r#""{name} {version}\n""#),
    ("expected", r#""tests/help.txt""#),
    ("stderr", r#""usage:""#),
    ("exit", "3"),
    ("timeout", "120"),
];

/// The tests that a released binary must pass.
#[derive(Debug, Clone, Default)]
pub enum Smoke {
    /// The program runs as it would in a matrix.
    #[default]
    AsCase,
    /// The program does not run.
    Off,
    /// The program runs as `smoke` says.
    Configured(Vec<SmokeTest>),
}

/// One run of a released program.
#[derive(Debug, Clone)]
pub struct SmokeTest {
    /// The program that runs, if not the main one.
    pub program: Option<Placed<String>>,
    /// A source that is built against the released library, and runs in a program's place.
    pub source: Option<Placed<String>>,
    /// Its arguments, input and expectations.
    pub layer: Arc<Layer>,
    /// The text that it must print.
    pub stdout: Option<String>,
}

impl Smoke {
    /// The tests that the config spells out.
    pub fn tests(&self) -> &[SmokeTest] {
        match self {
            Smoke::Configured(tests) => tests,
            Smoke::AsCase | Smoke::Off => &[],
        }
    }

    pub(super) fn read(owner: &Table) -> Result<Smoke, Error> {
        if let Ok(Some(false)) = owner.value("smoke") {
            return Ok(Smoke::Off);
        }
        let tables = match owner.filled_list::<serde::de::IgnoredAny>("smoke") {
            Ok(None) => return Ok(Smoke::AsCase),
            Ok(Some(_)) => owner.tables("smoke", &[SMOKE])?,
            Err(_) => Vec::from_iter(owner.table("smoke", &[SMOKE])?),
        };
        let tests = tables.iter().map(SmokeTest::read);
        tests.collect::<Result<_, _>>().map(Smoke::Configured)
    }
}

impl SmokeTest {
    fn read(table: &Table) -> Result<SmokeTest, Error> {
        let (settings, stdout) = (Settings::read(table)?, table.value("stdout")?);
        if settings.expected_file.is_some() && stdout.is_some() {
            return Err(table.wrong("stdout", "and `expected` rule each other out"));
        }
        Ok(SmokeTest {
            program: table.get("program")?,
            source: table.get("source")?,
            layer: Arc::new(Layer {
                settings,
                ..Layer::default()
            }),
            stdout,
        })
    }
}
