//! Settings, and the cells that they are for.

use trimaran_targets::{Profile, Target};

use crate::{Input, Settings, TargetPatterns, Template};

/// The settings of a suite, an override or a comment.
#[derive(Debug, Clone, Default)]
pub struct Layer {
    /// The targets that it is for, if not all.
    pub targets: Option<TargetPatterns>,
    /// The profiles that it is for, if not both.
    pub profiles: Option<Vec<Profile>>,
    /// Its relative paths are first tried beside the source.
    pub is_comment: bool,
    /// What it sets.
    pub settings: Settings,
}

impl Layer {
    /// Whether it lets a suite's one `program` know which case it runs for.
    pub fn hands_over_the_case(&self) -> bool {
        let settings = &self.settings;
        let variables = settings.env.iter().flatten().map(|(_, value)| value);
        let lists = settings.args.iter().chain(&settings.files).flatten();
        let mut words = lists.chain(variables).chain(&settings.cwd);
        words.any(Template::names_the_case)
            || settings
                .lookups
                .iter()
                .any(|lookup| lookup.hands_over_the_case())
            || matches!(&settings.stdin, Some(Input::File(file)) if file.names_the_case())
    }

    /// Whether it is for the cell with this target and profile.
    pub fn applies(&self, target: &Target, profile: Profile) -> bool {
        self.targets.as_ref().is_none_or(|t| t.matches(target))
            && self.profiles.as_ref().is_none_or(|p| p.contains(&profile))
    }
}
