//! The edits of one fix, and how those of several fit together.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;
use shiftlint_syntax::{Edit, Span};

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
    /// Where that clause starts in the text of the rewrite, if the rewrite keeps it.
    pub kept_init: Option<usize>,
    /// The index of the edit that replaces the region.
    pub rewrite: usize,
    /// Only a header's includers show whether a new `#include` lands in a namespace.
    pub adds_include: bool,
    /// The function's name, if other files may instantiate it.
    pub template: Option<String>,
    /// The files that hold one of these have the bodies of the functions that it calls.
    pub body_words: Vec<String>,
    /// It mends a count or drops a library's call, so its function is not to stay equal.
    pub differs: bool,
}

/// The removal of a Rust `mut` that this fix no longer needs, but other loops still do.
#[derive(Clone, Debug, Serialize)]
pub struct JointEdit {
    pub edit: Edit,
    /// Where the variable is changed outside this fix's loop.
    pub stores: Vec<usize>,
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
