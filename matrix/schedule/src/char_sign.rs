//! Finds out whether plain `char` is to blame for a failure.
//!
//! On the default targets, the cells where `char` is unsigned are also the emulated ones and the
//! ones that are not x86. So where a failure follows the sign, one failing cell is built again with
//! the other sign, and run.

use trimaran_files::extension_of;
use trimaran_judge::first_fault;
use trimaran_model::{Oracle, Status};
use trimaran_producers::{Code, Unit};

use crate::Run;
use crate::case::JudgedCell;

impl Run<'_> {
    /// Whether a cell that is unlike the others becomes like them with their sign of `char`.
    pub(crate) fn char_sign_matters(&self, cells: &[JudgedCell]) -> bool {
        let is_evidence =
            |cell: &&JudgedCell| matches!(cell.verdict.status, Status::Passed | Status::Failed);
        let cells: Vec<&JudgedCell> = cells.iter().filter(is_evidence).collect();
        let Some(odd) = cells.iter().find(|c| c.verdict.status == Status::Failed) else {
            return false;
        };
        let is_unsigned = |cell: &JudgedCell| cell.observed.planned().target().has_unsigned_char();
        // Cells that diverge all fail, and only their outputs tell them apart.
        let is_like_odd = |cell: &JudgedCell| {
            cell.verdict.status == Status::Failed
                && cell.verdict.output_digest == odd.verdict.output_digest
        };
        let profile = odd.observed.planned().profile;
        let peers = cells
            .iter()
            .filter(|c| c.observed.planned().profile == profile);
        let follows_sign = |c: &&JudgedCell| is_like_odd(c) == (is_unsigned(c) == is_unsigned(odd));
        let other = peers.clone().find(|cell| !is_like_odd(cell));
        let (Some(other), Some(unit)) = (other, &odd.observed.built.unit) else {
            return false;
        };
        let mut planned = odd.observed.planned().clone();
        let mut sources = planned.setup.ingredients.sources.iter().chain(&unit.parts);
        let is_c = |unit: &Unit| matches!(unit.code, Code::Text(_) | Code::ForDriver);
        let has_c =
            unit.with_pieces().any(is_c) || sources.any(|source| extension_of(source) == "c");
        if !has_c || !peers.clone().all(follows_sign) {
            return false;
        }

        let flag = if is_unsigned(odd) {
            "-fsigned-char"
        } else {
            "-funsigned-char"
        };
        planned.setup.ingredients.cflags.push(flag.to_owned());
        planned.setup.ingredients.cxxflags.push(flag.to_owned());
        let mut built = self.engine.build_from(&planned, Ok(unit.clone()));
        let oracles = self.engine.oracles(std::slice::from_ref(&built));
        let observation = self.engine.observe(&mut built);
        let agrees = match (observation.run(), other.observed.observation.run()) {
            (Ok(one), Ok(other)) if planned.oracle() == Oracle::Nothing => {
                one.output() == other.output()
            }
            _ => true,
        };
        agrees && first_fault(&observation, &planned.expectations(&oracles[0]).checks).is_none()
    }
}
