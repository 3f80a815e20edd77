//! The files that a case's settings resolve to, on whatever target and in whatever profile.

use std::path::{Path, PathBuf};

use trimaran_config::{
    Compared, Config, Expected, Input, Layer, LookupReader, TargetChoice, Values,
};
use trimaran_files::paths;
use trimaran_targets::{Profile, Target};

use super::names::Stream;
use crate::Case;

/// What all the cells that a case can have read between them.
#[derive(Default)]
pub struct Reads {
    pub expected: Vec<PathBuf>,
    pub stdin: Vec<PathBuf>,
    /// The files that lookups search.
    searched: Vec<PathBuf>,
    /// Some cell runs with nothing to judge its stdout by.
    lacks_expected: bool,
    /// Some cell runs with no stdin.
    lacks_stdin: bool,
}

/// Every target that a run may name, so that `--target` never changes what counts as read.
pub fn known_targets(config: &Config) -> Vec<Target> {
    let tables = config.table.entries.iter().map(|(choice, _)| choice);
    let configured = tables.chain(config.targets.iter().flatten());
    Target::all()
        .chain(configured.flat_map(TargetChoice::candidates))
        .collect()
}

impl Reads {
    pub fn of(case: &Case, root: &Path, targets: &[Target], reader: &mut LookupReader) -> Reads {
        let layers = case.layers.iter().map(AsRef::as_ref);
        let layers: Vec<&Layer> = layers.filter(|layer| bears_on_files(layer)).collect();
        let mut reads = Reads::default();
        if !layers.iter().any(|layer| varies_by_cell(layer)) {
            reads.add_cell(case, &layers, Values::new(root, &case.source), reader);
            return reads;
        }
        let patterns = layers.iter().flat_map(|layer| &layer.targets);
        let named: Vec<Target> = patterns.flat_map(|patterns| patterns.named()).collect();
        let by_profile = layers.iter().any(|layer| {
            layer.profiles.is_some()
                || layer
                    .settings
                    .lookups.iter().any(|lookup| lookup.varies_by_cell())
                || matches!(&layer.settings.expected_file, Some(Expected::File(file)) if file.uses("profile"))
        });
        let profiles = &[Profile::Release, Profile::Debug][..if by_profile { 2 } else { 1 }];
        for target in targets.iter().chain(&named) {
            for &profile in profiles {
                let mut layers = layers.clone();
                layers.retain(|layer| layer.applies(target, profile));
                reads.add_cell(
                    case,
                    &layers,
                    Values::new(root, &case.source).on(target, profile),
                    reader,
                );
            }
        }
        reads
    }

    pub fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.expected
            .iter()
            .chain(&self.stdin)
            .chain(&self.searched)
    }

    pub fn files(&self, stream: Stream) -> &[PathBuf] {
        match stream {
            Stream::Stdout => &self.expected,
            Stream::Stdin => &self.stdin,
        }
    }

    /// Whether some cell runs with no file for this stream.
    pub fn lacks(&self, stream: Stream) -> bool {
        match stream {
            Stream::Stdout => self.lacks_expected,
            Stream::Stdin => self.lacks_stdin,
        }
    }

    fn add_cell(
        &mut self,
        case: &Case,
        layers: &[&Layer],
        values: Values,
        reader: &mut LookupReader,
    ) {
        for layer in layers {
            let lookups = layer.settings.lookups.iter();
            let searches = lookups.filter(|lookup| !lookup.is_plain_expected_file());
            self.searched
                .extend(searches.map(|lookup| lookup.file(layer, values)));
        }
        self.searched.dedup();
        // A lookup that goes wrong is reported when its cell is planned.
        let Ok(looked_up) = reader.follow(layers, values) else {
            self.expected.push(case.expected.clone());
            self.stdin.extend(case.stdin.clone());
            return;
        };
        let cell = case.run_settings(&looked_up.layers(), values);
        // A cell that is skipped or only built reads nothing either, but every report says so.
        if !cell.compile_error.is_empty() {
            return;
        }
        let is_judged = cell.expected_file.is_some()
            || cell.check.is_some()
            || cell.results.is_some()
            || looked_up.unresolved.is_some();
        self.lacks_expected |= cell.runs() && !is_judged;
        self.lacks_stdin |= cell.runs() && cell.stdin.is_none();
        if let Some(Expected::File(file)) = cell.expected_file {
            self.expected.push(file);
        }
        if let Some(Input::File(file)) = cell.stdin {
            self.stdin.push(file);
        }
        self.expected.dedup();
        self.stdin.dedup();
    }
}

fn bears_on_files(layer: &Layer) -> bool {
    let settings = &layer.settings;
    settings.expected_file.is_some()
        || settings.stdin.is_some()
        || !settings.lookups.is_empty()
        || settings.check.is_some()
        || settings.results.is_some()
        || settings.skip.is_some()
        || settings.build_only.is_some()
        || settings.compile_error.is_some()
}

fn varies_by_cell(layer: &Layer) -> bool {
    let settings = &layer.settings;
    layer.targets.is_some()
        || layer.profiles.is_some()
        || settings
            .lookups
            .iter()
            .any(|lookup| lookup.varies_by_cell())
        || matches!(&settings.expected_file, Some(Expected::File(file)) if file.varies_by_cell())
        || matches!(&settings.stdin, Some(Input::File(file)) if file.varies_by_cell())
}

/// Whether a reference says what the case must print.
pub fn has_reference_output(case: &Case) -> bool {
    let reference = case.reference.as_ref();
    reference.is_some_and(|reference| reference.compare.contains(&Compared::Stdout))
}

/// The paths that a case hands to its program, front end or reference, which may read them.
pub fn handed_over(case: &Case, root: &Path) -> Vec<PathBuf> {
    let settings = case.layers.iter().map(|layer| &layer.settings);
    let words = settings
        .flat_map(|s| {
            s.args
                .iter()
                .flatten()
                .chain(s.env.iter().flatten().map(|(_, value)| value))
        })
        .chain(
            case.layers
                .iter()
                .flat_map(|l| l.settings.frontend_args.iter().flatten()),
        )
        .chain(case.front_end.iter().flat_map(|f| &f.command))
        .chain(case.reference.iter().flat_map(|r| &r.command));
    let mut files = Vec::new();
    for word in words.filter(|word| !word.uses("out")) {
        let word = word.expand(Values::new(root, &case.source));
        let path = word.split_once('=').map_or(&*word, |(_, value)| value);
        for folder in [Path::new(""), paths::folder_of(&case.source)] {
            files.push(paths::relative(root, &root.join(folder).join(path)));
        }
    }
    files
}
