//! The cases of projects. Only a build can list their tests, so one case stands for each at first.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use trimaran_config::Suite;
use trimaran_files::paths;
use trimaran_model::BUILD_CASE;

use super::{Case, Finder};
use crate::Direct;

impl Finder<'_> {
    /// The projects at or below `wanted`, or else all.
    pub(super) fn projects(&self, wanted: &[PathBuf]) -> Vec<Case> {
        let suites = self.config.suites.iter().filter(|_| self.wants_projects);
        let cases = suites.filter_map(|suite| Case::for_build(&self.config.root, suite));
        let is_wanted = |case: &Case| wanted.iter().any(|path| case.source.starts_with(path));
        cases
            .filter(|case| wanted.is_empty() || is_wanted(case))
            .collect()
    }
}

impl Case {
    /// The case that stands for the build of a suite's project, if it has one.
    pub fn for_build(root: &Path, suite: &Suite) -> Option<Case> {
        let dir = paths::tidy(&root.join(&suite.project.as_ref()?.dir));
        Some(Case {
            suite: suite.name.clone(),
            name: BUILD_CASE.to_owned(),
            source: paths::relative(root, &dir),
            program: None,
            executable: None,
            parts: Vec::new(),
            settings_from: Vec::new(),
            reads_comments: false,
            producer: Arc::new(Direct),
            front_end: None,
            reference: None,
            layers: suite.layers_for(BUILD_CASE),
            expected: PathBuf::new(),
            has_expected: false,
            stdin: None,
            test: None,
            is_of_project: true,
        })
    }

    /// The case of this name in the same project, which is `suite`'s.
    pub fn of_project(&self, suite: &Suite, name: &str) -> Case {
        Case {
            name: name.to_owned(),
            layers: suite.layers_for(name),
            ..self.clone()
        }
    }

    /// Whether it stands for a project's build.
    pub fn is_build(&self) -> bool {
        self.is_of_project && self.name == BUILD_CASE
    }
}
