//! Gives a cell's layers the values that their lookups find.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use trimaran_model::text::clip;

use super::search::{Files, Found};
use super::value::{self, Misfit, Raw};
use super::{Lookup, Setting};
use crate::{Error, Expected, Input, Layer, Place, Settings, Template, Values};

/// How much of a JSON value an error shows.
const MOST_SHOWN: usize = 60;

/// Follows lookups. It reads and parses each file once, and a case's cells share each search.
#[derive(Default)]
pub struct LookupReader {
    files: Files,
    /// By the lookup's place, and by the file and the pointer that it names for a cell.
    searches: HashMap<(Place, PathBuf, Option<String>), Arc<Found>>,
}

/// The layers of one cell, with values in the place of the lookups that it needs.
#[derive(Default)]
pub struct LookedUp<'a> {
    layers: Vec<Cow<'a, Layer>>,
    /// The files that were searched, from the root, whether they are there or not.
    pub files: Vec<PathBuf>,
    /// An optional expected file that is not there.
    pub absent_expected: Option<PathBuf>,
    /// Why the cell fails: a lookup that must find something did not.
    pub unresolved: Option<String>,
}

impl<'a> LookedUp<'a> {
    /// The layers as they were written, for a cell whose lookups ended in `error`.
    pub fn failed(layers: &[&'a Layer], error: &Error) -> Self {
        LookedUp {
            unresolved: Some(error.to_string()),
            ..LookedUp::as_written(layers)
        }
    }

    fn as_written(layers: &[&'a Layer]) -> Self {
        LookedUp {
            layers: layers.iter().copied().map(Cow::Borrowed).collect(),
            ..LookedUp::default()
        }
    }

    /// The layers, in the order in which they apply.
    pub fn layers(&self) -> Vec<&Layer> {
        self.layers.iter().map(AsRef::as_ref).collect()
    }

    /// A cell that is skipped, or never runs, has no use for what a run would be given.
    fn needs(&self, setting: Setting) -> bool {
        let settings = || self.layers.iter().rev().map(|layer| &layer.settings);
        let is_skipped = settings().any(|s| s.skip.is_some());
        let never_runs = settings().any(|s| s.compile_error.is_some())
            || settings().find_map(|s| s.build_only) == Some(true);
        match setting {
            Setting::Skip | Setting::FrontendArgs => true,
            Setting::Xfail | Setting::CompileError => !is_skipped,
            _ => !is_skipped && !never_runs,
        }
    }
}

impl LookupReader {
    /// Follows the lookups in a cell's `layers`, but for those whose value a later layer replaces.
    pub fn follow<'a>(
        &mut self,
        layers: &[&'a Layer],
        values: Values,
    ) -> Result<LookedUp<'a>, Error> {
        let mut cell = LookedUp::as_written(layers);
        for setting in Setting::ALL {
            if !cell.needs(setting) {
                continue;
            }
            for (index, layer) in layers.iter().enumerate().rev() {
                let mut lookups = layer.settings.lookups.iter();
                if let Some(lookup) = lookups.find(|lookup| lookup.setting == setting) {
                    let file = lookup.file(layer, values);
                    let settings = &mut cell.layers[index].to_mut().settings;
                    if let Err(why) = self.fill(settings, lookup, &file, values)? {
                        if !lookup.optional {
                            let (key, place) = (setting.key(), &lookup.place);
                            cell.unresolved.get_or_insert(format!(
                                "the lookup of `{key}` at {}:{} finds nothing: {why}",
                                place.file, place.line
                            ));
                        } else if setting == Setting::Expected && lookup.is_whole_file() {
                            cell.absent_expected.get_or_insert(file.clone());
                        }
                    }
                    if !lookup.is_plain_expected_file() {
                        cell.files.push(file);
                    }
                }
                if setting.is_replaced_by(&cell.layers[index].settings) {
                    break;
                }
            }
        }
        Ok(cell)
    }

    /// Why the lookup finds nothing for a cell, unless it finds something. A file that cannot be
    /// read counts as something, since following the lookup says what is wrong with it.
    pub fn lack(&mut self, lookup: &Lookup, layer: &Layer, values: Values) -> Option<String> {
        let file = lookup.file(layer, values);
        let found = self.search(lookup, &file, values).ok()?;
        found.as_ref().as_ref().err().cloned()
    }

    /// Sets what the lookup finds, or its default. The inner error says what is missing.
    fn fill(
        &mut self,
        settings: &mut Settings,
        lookup: &Lookup,
        file: &Path,
        values: Values,
    ) -> Result<Result<(), String>, Error> {
        // A whole stream stays a file, so that its bytes are kept and `--bless` can write it.
        let is_stream = matches!(lookup.setting, Setting::Expected | Setting::Stdin);
        let path = values.root.join(file);
        if is_stream && lookup.is_whole_file() && (lookup.is_plain_expected_file() || path.exists())
        {
            let path = Template::literal(path.display().to_string(), lookup.place.clone());
            match lookup.setting {
                Setting::Expected => settings.expected_file = Some(Expected::File(path)),
                _ => settings.stdin = Some(Input::File(path)),
            }
            return Ok(Ok(()));
        }
        let found = self.search(lookup, file, values)?;
        let default = lookup.default.clone().map(Raw::Json);
        let raw = match (&*found, &default) {
            (Ok(raw), _) | (Err(_), Some(raw)) => raw,
            (Err(why), None) => return Ok(Err(why.clone())),
        };
        value::set(settings, lookup, raw)
            .map_err(|misfit| self.wrong_value(lookup, file, values, raw, &misfit))?;
        // Any stderr contains the empty text, so that would be a check which cannot fail.
        let is_empty = settings.stderr.as_ref().is_some_and(Vec::is_empty);
        if lookup.setting == Setting::Stderr && is_empty && default.is_none() {
            return Ok(Err(format!("the text in {} is empty", file.display())));
        }
        Ok(Ok(()))
    }

    fn search(
        &mut self,
        lookup: &Lookup,
        file: &Path,
        values: Values,
    ) -> Result<Arc<Found>, Error> {
        let key = (
            lookup.place.clone(),
            file.to_owned(),
            lookup.pointer(values),
        );
        if let Some(found) = self.searches.get(&key) {
            return Ok(found.clone());
        }
        let found = self
            .files
            .search(lookup, values.root, file, key.2.as_deref())?;
        Ok(self.searches.entry(key).or_insert(Arc::new(found)).clone())
    }

    fn wrong_value(
        &self,
        lookup: &Lookup,
        file: &Path,
        values: Values,
        raw: &Raw,
        misfit: &Misfit,
    ) -> Error {
        let message = format!("`{}` {}", lookup.setting.key(), misfit.wanted);
        let written = &lookup.place;
        if let Some(pointer) = lookup.pointer(values) {
            let value = match raw {
                Raw::Json(value) => clip(&value.to_string(), MOST_SHOWN),
                _ => "something else".to_owned(),
            };
            let file = file.display();
            return written.error(format!("{message}, but {file} has {value} at `{pointer}`"));
        }
        let place = self.files.place(file, misfit.line);
        let error = place.as_ref().unwrap_or(written).error(message);
        error.help(format!(
            "the lookup at {}:{} takes its value from here",
            written.file, written.line
        ))
    }
}
