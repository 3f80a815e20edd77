//! Turns what a layer writes into the value for one cell, by filling in placeholders.

use std::path::PathBuf;

use trimaran_files::paths;

use super::{Expected, Input, Layer};
use crate::{Template, Values};

/// One glob of `sources` or `files`, for one cell.
#[derive(Debug, Clone)]
pub struct SourceGlob {
    /// The glob as it was written.
    pub template: Template,
    /// What it may mean, from the root. The first that matches a file counts.
    pub globs: Vec<String>,
    /// A suite's `{dir}/native/*.c` is only for those of its cases that have such files.
    pub may_match_nothing: bool,
}

pub fn as_is<T: Clone>(value: &T, _: &Layer, _: Values) -> T {
    value.clone()
}

/// For a tool that starts in the root.
pub fn flags(flags: &[Template], _: &Layer, values: Values) -> Vec<String> {
    flags.iter().map(|flag| flag.expand(values)).collect()
}

/// For the program, which starts in a folder of its own.
pub fn arguments(words: &[Template], _: &Layer, values: Values) -> Vec<String> {
    words
        .iter()
        .map(|word| word.expand_absolute(values))
        .collect()
}

pub fn variables(list: &[(String, Template)], _: &Layer, values: Values) -> Vec<(String, String)> {
    let list = list.iter();
    list.map(|(name, value)| (name.clone(), value.expand_absolute(values)))
        .collect()
}

/// From the root. In a comment, a relative path is tried beside the source first.
pub fn path(template: &Template, layer: &Layer, values: Values) -> PathBuf {
    let (root, path) = (values.root, template.expand(values));
    let from_root = paths::relative(root, &root.join(&path));
    let beside = paths::tidy(&paths::folder_of(values.file).join(&path));
    let exists = |path| root.join(path).exists();
    if is_local(template, layer) && (exists(&beside) || !exists(&from_root)) {
        beside
    } else {
        from_root
    }
}

pub fn input(input: &Input<Template>, layer: &Layer, values: Values) -> Input<PathBuf> {
    match input {
        Input::File(file) => Input::File(path(file, layer, values)),
        Input::Text(text) => Input::Text(text.clone()),
    }
}

pub fn expected(expected: &Expected<Template>, layer: &Layer, values: Values) -> Expected<PathBuf> {
    match expected {
        Expected::File(file) => Expected::File(path(file, layer, values)),
        Expected::Text(text) => Expected::Text(text.clone()),
        Expected::Ignored => Expected::Ignored,
    }
}

pub fn globs(templates: &[Template], layer: &Layer, values: Values) -> Vec<SourceGlob> {
    let expand = |template: &Template| {
        let mut globs = vec![template.expand_glob(values)];
        if is_local(template, layer) {
            let beside = values.root.join(paths::folder_of(values.file));
            let beside = globset::escape(&beside.to_string_lossy());
            globs.insert(0, format!("{beside}/{}", globs[0]));
        }
        SourceGlob {
            template: template.clone(),
            globs,
            may_match_nothing: !layer.is_comment && template.varies_by_case(),
        }
    };
    templates.iter().map(expand).collect()
}

/// Whether a path may be meant from the source's folder.
fn is_local(template: &Template, layer: &Layer) -> bool {
    let is_anchored = ["root", "dir", "file"]
        .iter()
        .any(|name| template.uses(name));
    layer.is_comment && !is_anchored && !template.text.starts_with('/')
}
