//! `--explain`: the steps of all cells, grouped by why they ran or were spared.

use indexmap::{IndexMap, IndexSet};
use trimaran_model::text::one_line;
use trimaran_model::wording::{count, list};
use trimaran_model::{Cell, Phase, Results, Timings};

use super::page::{FAINT, GREEN, PLAIN, Page, STRONG, WARNING};

const PHASES: [Phase; 4] = [Phase::FrontEnd, Phase::Codegen, Phase::Link, Phase::Run];
const MOST_REASONS: usize = 20;
const MOST_CASES: usize = 3;

/// Writes nothing for a run that was not asked to explain itself.
pub fn write(page: &mut Page, results: &Results, verbose: bool) {
    if results.stages.is_empty() {
        return;
    }
    page.gap();
    for phase in PHASES {
        let mut groups: IndexMap<(bool, &str), Vec<&Cell>> = IndexMap::new();
        for cell in &results.cells {
            for step in cell.detail.steps.iter().filter(|step| step.phase == phase) {
                groups
                    .entry((step.cached, &step.why))
                    .or_default()
                    .push(cell);
            }
        }
        if groups.is_empty() {
            continue;
        }
        groups.sort_by(|a, _, b, _| b.0.cmp(&a.0));
        let all = results.cells.iter();
        let total: f64 = all.map(|cell| seconds(&cell.detail.timings, phase)).sum();
        page.line(
            0,
            &[
                (STRONG, &format!("{phase}:")),
                (PLAIN, &format!("{total:.3} s")),
            ],
        );
        let most = if verbose { usize::MAX } else { MOST_REASONS };
        for (&(cached, why), cells) in groups.iter().take(most) {
            let size = format!("{:>11}", count(cells.len(), "cell"));
            let why = one_line(why);
            if cached {
                page.line(0, &[(PLAIN, &size), (GREEN, "cached:"), (PLAIN, &why)]);
                continue;
            }
            let cases: IndexSet<String> = cells.iter().map(|it| one_line(&it.case)).collect();
            let cases = format!("({})", list(cases, if verbose { most } else { MOST_CASES }));
            page.line(
                0,
                &[
                    (PLAIN, &size),
                    (WARNING, "ran:"),
                    (PLAIN, &why),
                    (FAINT, &cases),
                ],
            );
        }
        if groups.len() > most {
            let rest = count(groups.len() - most, "more reason");
            page.line(2, &[(FAINT, &format!("and {rest}, which --verbose shows"))]);
        }
    }
    let stages = results.stages.iter();
    let stages = stages.map(|stage| format!("{} {:.3} s", one_line(&stage.name), stage.seconds));
    page.line(
        0,
        &[(STRONG, "wall time:"), (PLAIN, &list(stages, usize::MAX))],
    );
}

fn seconds(timings: &Timings, phase: Phase) -> f64 {
    match phase {
        Phase::FrontEnd => timings.front_end,
        Phase::Codegen => timings.codegen,
        Phase::Link => timings.link,
        Phase::Run | Phase::Compare => timings.run,
    }
}
