//! The cells of a run, with their settings.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use trimaran_config::Error;
use trimaran_engine::{Engine, PlannedCell, Purpose, Resolver, TargetTools};
use trimaran_producers::Case;
use trimaran_targets::Profile;

/// A target and a profile: a column of the grid.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Column {
    /// The target's full name.
    pub target: String,
    /// The profile.
    pub profile: Profile,
}

/// What a run is to do.
pub struct Plan<'a> {
    /// The cells of each case, in the order of the targets and then of the profiles.
    pub cases: Vec<Vec<PlannedCell<'a>>>,
    /// The fixtures and dependencies that run only because those cases need them.
    pub needed: Vec<Vec<PlannedCell<'a>>>,
}

impl Column {
    /// Each target in each profile.
    pub fn product(targets: &[String], profiles: &[Profile]) -> Vec<Column> {
        let mut columns = Vec::new();
        for target in targets {
            for &profile in profiles {
                let target = target.clone();
                columns.push(Column { target, profile });
            }
        }
        columns
    }

    pub(crate) fn of(cell: &PlannedCell) -> Column {
        Column {
            target: cell.target().to_string(),
            profile: cell.profile,
        }
    }
}

impl<'a> Plan<'a> {
    /// Resolves the settings of each case in its columns. A `timeout` beats those in settings.
    pub fn new(
        engine: &Engine,
        cases: impl IntoIterator<Item = (Case, Vec<Column>)>,
        tools: &'a [TargetTools],
        timeout: Option<Duration>,
    ) -> Result<Plan<'a>, Error> {
        let mut resolver = Resolver::new(engine.root(), timeout);
        let names: Vec<String> = tools.iter().map(|t| t.target().to_string()).collect();
        let cases: Vec<(Case, Vec<Column>)> = cases.into_iter().collect();
        for suite in engine
            .config
            .suites
            .iter()
            .filter(|s| !s.prepare.is_empty())
        {
            let of_suite = cases.iter().filter(|(case, _)| case.suite == suite.name);
            let columns: BTreeSet<&Column> = of_suite.flat_map(|(_, columns)| columns).collect();
            let choice = |column: &Column| {
                let at = names.iter().position(|name| *name == column.target)?;
                Some((tools[at].target().into(), column.profile))
            };
            if !columns.is_empty() {
                engine.prepare_suite(
                    suite,
                    &Vec::from_iter(columns.into_iter().filter_map(choice)),
                )?;
            }
        }
        let mut planned = Vec::new();
        for (case, columns) in cases {
            let (case, mut cells) = (Arc::new(case), Vec::new());
            for (tools, name) in tools.iter().zip(&names) {
                for &Column { profile, .. } in columns.iter().filter(|c| c.target == *name) {
                    let mut cell = resolver.plan(&case, tools, profile, Purpose::Cell)?;
                    engine.complete_from_project(&mut cell, timeout.is_some());
                    if !case.is_build() || !matches!(engine.project_build(&cell), Some(Ok(_))) {
                        cells.push(cell);
                    }
                }
            }
            planned.push(cells);
        }
        Ok(Plan {
            cases: planned,
            needed: Vec::new(),
        })
    }

    /// The cells of all cases.
    pub fn cells(&self) -> impl Iterator<Item = &PlannedCell<'a>> {
        self.cases.iter().flatten()
    }
}
