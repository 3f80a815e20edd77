//! Settings, and the cells that they are for.

use trimaran_targets::{Profile, Target};

use crate::{Settings, TargetPatterns};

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
    /// Whether it is for the cell with this target and profile.
    pub fn applies(&self, target: &Target, profile: Profile) -> bool {
        self.targets.as_ref().is_none_or(|t| t.matches(target))
            && self.profiles.as_ref().is_none_or(|p| p.contains(&profile))
    }
}
