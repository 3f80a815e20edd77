//! A lookup that finds nothing in any case of its suite is a slip, even if it is optional.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::Arc;

use trimaran_config::{Error, Layer, Lookup, LookupReader, Suite, Values};
use trimaran_targets::{Profile, Target};

use super::reads::known_targets;
use crate::cases::{Case, Finder};

/// A lookup of a suite or an override, and the layer that holds it.
type Written = (Arc<Layer>, Arc<Lookup>);

impl Finder<'_> {
    /// All of a suite's cases count, and not only the `chosen` ones. Most lookups find something in
    /// the first case, which ends their search.
    pub(super) fn check_lookups(
        &mut self,
        chosen: &[Case],
        reader: &mut LookupReader,
    ) -> Result<(), Error> {
        let config = self.config;
        for suite in config.suites.iter().filter(|suite| may_have_lookups(suite)) {
            if !suite.prepare.is_empty() && chosen.iter().all(|case| case.suite != suite.name) {
                continue;
            }
            let targets = known_targets(config);
            // For each lookup, why it found nothing in its first case, until it finds something.
            let mut lacks = HashMap::new();
            let mut in_order = Vec::new();
            for source in self.sources_of(suite)? {
                for written in lookups_for(suite, &source) {
                    let mut search = || lack(reader, &written, &config.root, &source, &targets);
                    match lacks.entry(Arc::as_ptr(&written.1)) {
                        Entry::Vacant(first) => {
                            first.insert(search());
                            in_order.push(written.1);
                        }
                        Entry::Occupied(mut later) => {
                            if later.get().is_some() && search().is_none() {
                                later.insert(None);
                            }
                        }
                    }
                }
            }
            for lookup in in_order {
                if let Some(why) = &lacks[&Arc::as_ptr(&lookup)] {
                    return Err(lookup.finds_nothing(&suite.name, why));
                }
            }
        }
        Ok(())
    }
}

fn may_have_lookups(suite: &Suite) -> bool {
    let has_lookups = |layer: &Arc<Layer>| !layer.settings.lookups.is_empty();
    !suite.cases.is_empty() && suite.layers().any(has_lookups)
}

fn lookups_for(suite: &Suite, source: &Path) -> Vec<Written> {
    let mut lookups = Vec::new();
    for layer in suite.layers_for(&source.to_string_lossy()) {
        for lookup in &layer.settings.lookups {
            // The `prepare` of each target has not run yet, and may make the file.
            let may_be_made = lookup.varies_by_cell() && !suite.prepare.is_empty();
            if !lookup.is_plain_expected_file() && !may_be_made {
                lookups.push((layer.clone(), lookup.clone()));
            }
        }
    }
    lookups
}

/// Why the lookup finds nothing for the case at `source`, on whatever target.
fn lack(
    reader: &mut LookupReader,
    (layer, lookup): &Written,
    root: &Path,
    source: &Path,
    targets: &[Target],
) -> Option<String> {
    let values = Values::new(root, source);
    if !lookup.varies_by_cell() {
        return reader.lack(lookup, layer, values);
    }
    let mut first = None;
    for target in targets {
        for profile in [Profile::Release, Profile::Debug] {
            first.get_or_insert(reader.lack(lookup, layer, values.on(target, profile))?);
        }
    }
    first
}
