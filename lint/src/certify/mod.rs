//! Has the compiler build the real functions with the exact bytes of some fixes, and compare them.

mod c_family;
mod certification;
mod diagnostics;
mod rust;
#[cfg(test)]
mod tests;
mod verdicts;
mod versions;

pub use certification::{Certification, Refusal, Uncompiled};

use std::sync::Arc;

use itertools::Itertools;
use shiftlint_syntax::Source;

use crate::change::{Change, compatible};
use crate::error::Error;
use crate::open_file::BuildContext;
use crate::tools::Tools;
use certification::Trial;

impl Tools {
    /// `changes` must be compatible, and in source order.
    pub(crate) fn try_together(
        &self,
        source: &Source,
        context: &BuildContext,
        changes: &[&Change],
    ) -> Result<Trial, Error> {
        let mut trial = match context {
            BuildContext::C(build) => self.try_with_clang(source, build, changes),
            BuildContext::Rust(package) => self.try_with_rustc(source, package, changes),
        }?;
        // Such changes are still refused for a diagnostic, and beside one that must prove equal.
        for verdict in &mut trial.verdicts {
            if matches!(verdict, Certification::Refused { refusal: Refusal::Mismatch(_), suspects } if suspects.iter().all(|&it| changes[it].differs))
            {
                *verdict = Uncompiled::Differs.into();
            }
        }
        Ok(trial)
    }

    /// A verdict that is each change's own, with the trial that gave it. All are tried together,
    /// and those that fail together are tried again in halves.
    pub(crate) fn try_each(
        &self,
        source: &Source,
        context: &BuildContext,
        changes: &[&Change],
    ) -> Result<Vec<(Certification, Arc<Trial>)>, Error> {
        let mut results = vec![None; changes.len()];
        let mut pending = vec![(0..changes.len()).collect_vec()];
        while let Some(group) = pending.pop() {
            let fitting = compatible(group.iter().map(|&index| changes[index]));
            let together = fitting.iter().map(|&position| changes[group[position]]).collect_vec();
            let trial = Arc::new(self.try_together(source, context, &together)?);
            let mut again = [Vec::new(), Vec::new(), Vec::new()];
            for (position, &index) in group.iter().enumerate() {
                let Ok(own) = fitting.binary_search(&position) else {
                    again[2].push(index);
                    continue;
                };
                match trial.verdicts[own].half_of_suspects(own) {
                    Some(half) => again[half].push(index),
                    None => results[index] = Some((trial.verdicts[own].clone(), trial.clone())),
                }
            }
            pending.extend(again.into_iter().filter(|group| !group.is_empty()));
        }
        Ok(results.into_iter().map(|result| result.expect("each group shrinks")).collect())
    }
}
