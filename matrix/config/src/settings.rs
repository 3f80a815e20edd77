//! The settings of a case. A suite, its overrides and the source's comments each give a layer.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use trimaran_files::paths;
use trimaran_model::Reason;
use trimaran_targets::{Profile, Target};

use super::template::OF_CASE;
use super::values::OneOrMany;
use super::{Declared, Input, Keys, Replacement, Table, TargetPatterns, Template, values};
use crate::{Codegen, Error, Placed, Values};

/// Settings, and the cells that they are for.
#[derive(Debug, Clone, Default)]
pub struct Layer {
    pub targets: Option<TargetPatterns>,
    pub profiles: Option<Vec<Profile>>,
    /// Its relative paths are first tried beside the source.
    pub is_comment: bool,
    pub settings: Settings,
}

/// A later layer replaces single values, and appends to lists other than `args`.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub expected: Option<Template>,
    pub ending: Option<Declared>,
    pub stderr: Vec<String>,
    pub compile_error: Vec<String>,
    pub merge_stderr: Option<bool>,
    pub args: Option<Vec<Template>>,
    pub env: Vec<(String, Template)>,
    pub stdin: Option<Input<Template>>,
    pub cwd: Option<Template>,
    pub stack: Option<u64>,
    pub timeout: Option<Duration>,
    pub build_timeout: Option<Duration>,
    pub skip: Option<String>,
    pub xfail: Option<String>,
    pub xfail_on: Option<Vec<Reason>>,
    pub normalize: Vec<Replacement>,
    pub build_only: Option<bool>,
    pub concurrent: Option<bool>,
    pub serial: Option<bool>,
    pub cflags: Vec<Template>,
    pub libs: Vec<Template>,
    pub sources: Vec<Template>,
    pub codegen: Option<Codegen>,
    pub pointer_widths: Option<Vec<u32>>,
}

impl Layer {
    pub fn applies(&self, target: &Target, profile: Profile) -> bool {
        self.targets.as_ref().is_none_or(|t| t.matches(target))
            && self.profiles.as_ref().is_none_or(|p| p.contains(&profile))
    }

    /// The path from the root that one of this layer's settings names.
    pub fn path(&self, template: &Template, values: Values) -> PathBuf {
        let (root, path) = (values.root, template.expand(values));
        let from_root = paths::relative(root, &root.join(&path));
        if !self.is_local(template) {
            return from_root;
        }
        let beside = paths::tidy(&paths::folder_of(values.file).join(&path));
        let exists = |path: &Path| root.join(path).exists();
        if exists(&beside) || !exists(&from_root) {
            beside
        } else {
            from_root
        }
    }

    /// Whether a path in this layer may be meant from the source's folder.
    pub fn is_local(&self, template: &Template) -> bool {
        let is_anchored = ["root", "dir", "file"]
            .iter()
            .any(|name| template.uses(name));
        self.is_comment && !is_anchored && !template.text.starts_with('/')
    }
}

impl Settings {
    /// The settings that shape a program.
    pub const BUILD_KEYS: Keys = &[
        ("cflags", r#"["-Iruntime"]"#),
        ("libs", r#"["pthread"]"#),
        ("sources", r#"["runtime/*.c"]"#),
        ("codegen", r#""driver""#),
        ("pointer-widths", "[32, 64]"),
        ("build-timeout", "900"),
    ];

    /// The settings that say how it runs and what must come of it.
    pub const RUN_KEYS: Keys = &[
        ("expected", r#""{dir}/expected.txt""#),
        ("exit", "3"),
        ("signal", r#""SIGABRT""#),
        ("stderr", r#""out of range""#),
        ("compile-error", r#""unknown name""#),
        ("merge-stderr", "true"),
        ("args", r#"["--fast", "{dir}/data.txt"]"#),
        ("env", r#"{ MODE = "fast" }"#),
        ("stdin", r#""{dir}/input.txt""#),
        ("cwd", r#""{dir}""#),
        ("stack", r#""64 MiB""#),
        ("timeout", "120"),
        ("skip", r#""needs a network""#),
        ("xfail", r#""the reason""#),
        ("xfail-on", r#"["timeout", "compile"]"#),
        (
            "normalize",
            r#"[{ pattern = "0x[0-9a-f]+", replace = "ADDRESS" }]"#,
        ),
        ("build-only", "true"),
        ("concurrent", "true"),
        ("serial", "true"),
    ];

    pub(crate) fn keys() -> impl Iterator<Item = &'static str> {
        Settings::RUN_KEYS
            .iter()
            .chain(Settings::BUILD_KEYS)
            .map(|(key, _)| *key)
    }

    pub(crate) fn example(key: &str) -> &'static str {
        let mut keys = Settings::RUN_KEYS.iter().chain(Settings::BUILD_KEYS);
        keys.find(|(known, _)| *known == key)
            .expect("a listed key")
            .1
    }

    /// Keys that the table may not have are simply absent.
    pub fn read(table: &Table) -> Result<Settings, Error> {
        let template = |key| {
            table
                .get(key)?
                .map(|t| Template::parse(t, OF_CASE))
                .transpose()
        };
        let templates = |key| {
            table
                .list(key)?
                .map(|l| Template::parse_all(l, OF_CASE))
                .transpose()
        };
        let texts = |key| match table.value::<OneOrMany<String>>(key)?.map(Vec::from) {
            Some(texts) if texts.is_empty() => Err(table.wrong(key, "is empty")),
            texts => Ok(texts.unwrap_or_default()),
        };
        let codegens = [("builtin", Codegen::BuiltIn), ("driver", Codegen::Driver)];
        let codegen = table.get("codegen")?;
        if texts("stderr")?.iter().any(String::is_empty) {
            return Err(table.wrong(
                "stderr",
                "is a text to look for, and an empty one is always found",
            ));
        }
        Ok(Settings {
            expected: template("expected")?,
            ending: values::ending(table)?,
            stderr: texts("stderr")?,
            compile_error: texts("compile-error")?,
            merge_stderr: table.value("merge-stderr")?,
            args: templates("args")?,
            env: environment(table)?,
            stdin: values::stdin(table)?,
            cwd: template("cwd")?,
            stack: values::stack(table)?,
            timeout: values::duration(table, "timeout")?,
            build_timeout: values::duration(table, "build-timeout")?,
            skip: table.value("skip")?,
            xfail: table.value("xfail")?,
            xfail_on: values::reasons(table)?,
            normalize: values::replacements(table)?,
            build_only: table.value("build-only")?,
            concurrent: table.value("concurrent")?,
            serial: table.value("serial")?,
            cflags: templates("cflags")?.unwrap_or_default(),
            libs: templates("libs")?.unwrap_or_default(),
            sources: templates("sources")?.unwrap_or_default(),
            codegen: codegen.map(|c| values::word(&c, &codegens)).transpose()?,
            pointer_widths: pointer_widths(table)?,
        })
    }

    /// Without what is about the program's `main`: for another entry point in the same sources.
    pub fn without_expectations(&self) -> Settings {
        Settings {
            expected: None,
            ending: None,
            stderr: Vec::new(),
            compile_error: Vec::new(),
            args: None,
            stdin: None,
            xfail: None,
            build_only: None,
            ..self.clone()
        }
    }
}

fn environment(table: &Table) -> Result<Vec<(String, Template)>, Error> {
    let Some(Placed { value, place }) = table.get::<BTreeMap<String, String>>("env")? else {
        return Ok(Vec::new());
    };
    let variable = |(name, value): (String, String)| {
        if name.is_empty() || name.contains(['=', '\0']) {
            return Err(place.error(format!("`{name}` cannot be a variable's name")));
        }
        let place = place.clone();
        Ok((name, Template::parse(Placed { value, place }, OF_CASE)?))
    };
    value.into_iter().map(variable).collect()
}

fn pointer_widths(table: &Table) -> Result<Option<Vec<u32>>, Error> {
    let key = "pointer-widths";
    match table.value::<Vec<u32>>(key)? {
        Some(widths) if widths.is_empty() || widths.iter().any(|w| ![32, 64].contains(w)) => {
            Err(table.wrong(key, "holds 32, 64 or both"))
        }
        widths => Ok(widths),
    }
}
