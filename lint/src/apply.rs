//! Applies a file's fixes to its text, once the compiler has accepted them in context.

use std::collections::BTreeMap;

use itertools::Itertools;
use shiftlint_fixes::{Edit, apply};

use crate::finding::JointEdit;
use crate::source::FileKind;
use crate::{Applicability, Depth, Error, FileReport, Finding, Fix, Linter};

/// A file after its fixes.
#[derive(Debug)]
pub struct Fixed {
    pub text: Vec<u8>,
    /// In source order, each once.
    pub edits: Vec<Edit>,
    /// Indices into the findings that were given.
    pub applied: Vec<usize>,
    /// Those whose fix failed the check in context, with the reason.
    pub refused: Vec<(usize, String)>,
}

type Chosen<'a> = (usize, &'a Fix);

fn edits_of<'a>(fixes: &'a [Chosen]) -> impl Iterator<Item = &'a Edit> {
    fixes.iter().flat_map(|(_, fix)| &fix.edits)
}

/// Leaves out each fix that overlaps an earlier one. Equal edits do not conflict.
fn compatible<'a>(fixes: impl Iterator<Item = Chosen<'a>>) -> Vec<Chosen<'a>> {
    let mut taken: BTreeMap<usize, &Edit> = BTreeMap::new();
    let fits = |&(_, fix): &Chosen<'a>| {
        let conflicts = |edit: &Edit| {
            taken
                .range(..edit.span.end)
                .next_back()
                .is_some_and(|(_, other)| other.overlaps(edit) && *other != edit)
        };
        let fits = !fix.edits.iter().any(conflicts);
        taken.extend(
            fix.edits
                .iter()
                .filter(|edit| fits && !edit.span.is_empty())
                .map(|edit| (edit.span.start, edit)),
        );
        fits
    };
    fixes.filter(fits).collect()
}

/// The joint edits for which every other change lies in a loop whose fix asks for them too.
fn joint_edits<'a>(fixes: &[Chosen<'a>], findings: &[Finding]) -> Vec<&'a Edit> {
    let asked = fixes.iter().flat_map(|(index, fix)| {
        fix.joint_edits.iter().map(move |joint| (&joint.edit, (index, joint)))
    });
    let is_agreed = |askers: &[(&usize, &JointEdit)]| {
        let is_removed = |change: &usize| {
            askers.iter().any(|(index, _)| findings[**index].location.span.contains(change))
        };
        askers[0].1.changes.iter().all(is_removed)
    };
    asked
        .into_group_map()
        .into_iter()
        .filter(|(_, askers)| is_agreed(askers))
        .map(|(edit, _)| edit)
        .collect()
}

impl Linter {
    /// Applies the fixes up to `allowed` of some of a report's findings. At `Depth::InContext` it
    /// first checks that the file still compiles. It writes nothing.
    pub fn fix(
        &self,
        report: &FileReport,
        findings: &[Finding],
        allowed: Applicability,
        depth: Depth,
    ) -> Result<Fixed, Error> {
        let source = &report.source;
        let fixes = findings
            .iter()
            .enumerate()
            .filter_map(|(index, finding)| Some((index, finding.fix.as_ref().ok()?)));
        let mut fixes = compatible(fixes.filter(|(_, fix)| fix.applicability() <= allowed));
        let mut refused = Vec::new();
        if depth == Depth::InContext
            && !fixes.is_empty()
            && FileKind::of(&source.path) != Some(FileKind::Rust)
        {
            let build = self.projects.build(source, &*self.settings.for_file(&source.path)?)?;
            let mut suspects = vec![&fixes[..]];
            while let Some(group) = suspects.pop() {
                match (
                    self.projects.new_diagnostic(
                        &self.compilers,
                        source,
                        &build,
                        &apply(&source.text, edits_of(group)),
                    )?,
                    group,
                ) {
                    (None, _) => {}
                    (Some(diagnostic), [(index, _)]) => {
                        refused.push((*index, format!("clang would then say: {diagnostic}")))
                    }
                    (Some(_), _) => suspects.extend(group.chunks(group.len().div_ceil(2)).rev()),
                }
            }
            fixes.retain(|(index, _)| {
                refused.binary_search_by_key(index, |refusal| refusal.0).is_err()
            });
        }
        let edits = edits_of(&fixes)
            .chain(joint_edits(&fixes, findings))
            .sorted_by_key(|edit| (edit.span.start, edit.span.end, &edit.text))
            .dedup()
            .cloned()
            .collect_vec();
        Ok(Fixed {
            text: apply(&source.text, &edits),
            edits,
            applied: fixes.iter().map(|fix| fix.0).collect(),
            refused,
        })
    }
}
