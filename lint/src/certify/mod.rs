//! Has the compiler build the real functions with the exact bytes of some fixes, and compare them.

mod c_family;
mod diagnostics;
mod rust;
#[cfg(test)]
mod tests;
mod verdicts;
mod versions;

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use shiftlint_lowering::report::Report;
use shiftlint_recurrence::Excluded;
use shiftlint_recurrence::certificate::Mismatch;
use shiftlint_syntax::{Edit, Source, Span};

use crate::error::Error;
use crate::linter::Linter;
use crate::pipeline::BuildContext;

/// The edits of one fix, and which of their bytes are the loop and its rewrite.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Change {
    /// In source order; they do not overlap.
    pub edits: Vec<Edit>,
    /// Further edits, for when other fixes are applied with this one.
    pub joint_edits: Vec<JointEdit>,
    /// The loop, or the ladder.
    pub region: Span,
    /// The first clause of a `for`, which runs before the loop and may do anything.
    pub init: Option<Span>,
    /// The index of the edit that replaces the region.
    pub rewrite: usize,
    /// Only a header's includers show whether a new `#include` lands in a namespace.
    pub adds_include: bool,
    /// The function's name, if other files may instantiate it.
    pub template: Option<String>,
    /// It calls the project's helper, whose body may be in any header.
    pub calls_helper: bool,
}

/// The removal of a Rust `mut` that this fix no longer needs, but other loops still do.
#[derive(Clone, Debug, Serialize)]
pub struct JointEdit {
    pub edit: Edit,
    /// Where the variable is changed outside this fix's loop.
    pub stores: Vec<usize>,
}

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

/// All that these changes write, in source order and each once. A joint edit is among them if each
/// of its stores lies in a loop whose fix asks for it too.
pub fn edits_of<'a>(changes: &[&'a Change]) -> Vec<&'a Edit> {
    let asked = changes.iter().flat_map(|change| {
        change.joint_edits.iter().map(|joint| (&joint.edit, (&change.region, &joint.stores)))
    });
    let agreed = asked.into_group_map().into_iter().filter(|(_, askers)| {
        askers[0].1.iter().all(|store| askers.iter().any(|(region, _)| region.contains(store)))
    });
    let edits = changes.iter().flat_map(|change| &change.edits).chain(agreed.map(|it| it.0));
    edits.sorted_by_key(|edit| (edit.span.start, edit.span.end, &edit.text)).dedup().collect()
}

/// The indices of the changes that overlap no earlier one. Equal edits do not conflict.
pub fn compatible<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Vec<usize> {
    let mut taken: BTreeMap<usize, &Edit> = BTreeMap::new();
    let fits = |change: &'a Change| {
        let conflicts = |edit: &Edit| {
            let last = taken.range(..edit.span.end).next_back();
            last.is_some_and(|(_, other)| other.overlaps(edit) && *other != edit)
        };
        let fits = !change.edits.iter().any(conflicts);
        let edits = change.edits.iter().filter(|edit| fits && !edit.span.is_empty());
        taken.extend(edits.map(|edit| (edit.span.start, edit)));
        fits
    };
    changes.into_iter().positions(fits).collect()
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

impl Linter {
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
