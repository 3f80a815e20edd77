//! The settings of one of a case's cells.

use trimaran_config::{Expected, Input, Layer, RunSettings, Values};
use trimaran_targets::{Profile, Target};

use super::Case;

impl Case {
    /// The layers that apply to one of its cells.
    pub fn layers_for(&self, target: &Target, profile: Profile) -> Vec<&Layer> {
        let layers = self.layers.iter().map(AsRef::as_ref);
        layers
            .filter(|layer| layer.applies(target, profile))
            .collect()
    }

    /// What a cell's `layers` say about its run. The files beside the source fill the gaps.
    pub fn run_settings(&self, layers: &[&Layer], values: Values) -> RunSettings {
        let mut run = RunSettings::resolve(layers, values);
        if self.has_expected {
            run.expected_file
                .get_or_insert_with(|| Expected::File(self.expected.clone()));
        }
        run.stdin = run.stdin.or(self.stdin.clone().map(Input::File));
        if layers.iter().all(|layer| layer.settings.args.is_none()) {
            run.args.extend(self.test.clone());
        }
        run
    }
}
