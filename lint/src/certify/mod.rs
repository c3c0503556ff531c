//! Has the compiler build the real functions with the exact bytes of some fixes, and compare them.

mod c_family;
mod diagnostics;
mod rust;
#[cfg(test)]
mod tests;
mod verdicts;
mod versions;

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use shiftlint_lowering::report::Report;
use shiftlint_recurrence::Excluded;
use shiftlint_recurrence::certificate::Mismatch;
use shiftlint_syntax::Source;

use crate::change::{Change, compatible};
use crate::error::Error;
use crate::open_file::BuildContext;
use crate::tools::Tools;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Certification {
    Certified(Certificate),
    /// There is no IR of the loop, for this reason. The fix adds no diagnostic.
    NotCompiled(String),
    /// `suspects` are the changes that share the blame, this one among them.
    Refused {
        refusal: Refusal,
        suspects: Vec<usize>,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Certificate {
    /// How many functions of the IR were compared: one for each instance and translation unit.
    pub functions: usize,
    pub excluded: Vec<Excluded>,
    pub adds_access: bool,
    /// Indices into [`Trial::readings`]: the units in which the function was compiled.
    pub readings: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    #[error("the compiler would then say: {0}")]
    Diagnostic(String),
    #[error("its rewrite would change the type of {name} from `{before}` to `{after}`")]
    Type { name: String, before: String, after: String },
    #[error("its rewrite is not proved in the real function: {0}")]
    Mismatch(Mismatch),
    #[error("its function could not be certified: {0}")]
    ToolFailed(String),
}

/// What came of applying some changes together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trial {
    /// One for each change.
    pub verdicts: Vec<Certification>,
    /// What clang has read of the source as it is.
    pub readings: Vec<Report>,
}

impl Certification {
    /// If it is refused together with others: 0 in the first half of those, and 1 in the second.
    pub fn half_of_suspects(&self, own: usize) -> Option<usize> {
        match self {
            Self::Refused { suspects, .. } if suspects.len() > 1 => {
                Some(usize::from(own >= suspects[suspects.len() / 2]))
            }
            _ => None,
        }
    }
}

impl Tools {
    /// `changes` must be compatible, and in source order.
    pub(crate) fn try_together(
        &self,
        source: &Source,
        context: &BuildContext,
        changes: &[&Change],
    ) -> Result<Trial, Error> {
        match context {
            BuildContext::C(build) => self.try_with_clang(source, build, changes),
            BuildContext::Rust(package) => self.try_with_rustc(source, package, changes),
        }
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
