//! A text as it is and with some changes, and where each site is in both.

use itertools::Itertools;
use shiftlint_lowering::comparison::first_line_of;
use shiftlint_syntax::{Edit, LineIndex, Span, Text, apply};

use crate::change::{Change, edits_of};

pub(super) struct MarkedText {
    pub text: Vec<u8>,
    /// For each change, its loop or its rewrite.
    pub sites: Vec<Span>,
    /// They give each site lines of its own, and all else the lines that it has before the changes.
    /// So `__LINE__` is no difference between the versions.
    pub line_marks: Vec<(usize, u32)>,
}

/// The parts of `whole` outside `hole`.
fn around(whole: &Span, hole: Option<Span>) -> Vec<Span> {
    hole.map_or_else(
        || vec![whole.clone()],
        |hole| vec![whole.start..hole.start, hole.end..whole.end],
    )
}

/// The text before the changes, and after them.
pub(super) fn both(text: &[u8], changes: &[&Change]) -> [MarkedText; 2] {
    let lines = LineIndex::new(text);
    let line_at = |offset: usize| 1 + lines.line_of(offset) as u32;
    let edits = edits_of(changes);
    let mut growth = 0;
    let moved = |edit: &&Edit| {
        let start = edit.span.start.wrapping_add_signed(growth);
        growth += edit.text.len() as isize - edit.span.len() as isize;
        start..start + edit.text.len()
    };
    let new_spans = edits.iter().map(moved).collect_vec();

    let version = |text| MarkedText { text, sites: Vec::new(), line_marks: Vec::new() };
    let [mut before, mut after] = [text.to_vec(), apply(text, edits.iter().copied())].map(version);
    for (edit, span) in edits.iter().zip(&new_spans) {
        after.line_marks.push((span.end, line_at(edit.span.end)));
    }
    for (site, change) in changes.iter().enumerate() {
        let rewrite = &change.edits[change.rewrite];
        let first = edits.partition_point(|edit| edit.span.end < rewrite.span.end);
        let span = new_spans[first].clone();
        let kept_init = change.init.as_ref().zip(change.kept_init);
        let kept_init = kept_init.map(|(init, at)| span.start + at..span.start + at + init.len());
        let init_line = line_at(change.init.as_ref().map_or(0, |init| init.start));
        let sides = [
            (&mut before, &change.region, change.init.clone(), change.region.end),
            (&mut after, &span, kept_init, rewrite.span.end),
        ];
        for (version, whole, init, end) in sides {
            for part in around(whole, init).into_iter().filter(|part| !part.is_empty()) {
                let next_line = if part.end == whole.end { line_at(end) } else { init_line };
                version
                    .line_marks
                    .extend([(part.start, first_line_of(site)), (part.end, next_line)]);
            }
            version.sites.push(whole.clone());
        }
    }
    [before, after].map(|mut version| {
        // Of two marks at one offset, the start of a site wins.
        version.line_marks.sort_by_key(|&(offset, line)| (offset, std::cmp::Reverse(line)));
        version.line_marks.dedup_by_key(|mark| mark.0);
        version
    })
}

/// `source` with each `#if` around `offset` decided so that the code there is compiled. No byte moves.
pub(super) fn with_branches_taken(source: &[u8], text: &Text, offset: usize) -> Vec<u8> {
    let mut forced = source.to_vec();
    for taken in text.branches_around(offset) {
        let siblings = text.branches[taken.group..].iter().filter(|it| it.group == taken.group);
        for branch in siblings.take_while(|branch| branch.directive <= taken.directive) {
            let directive = &text.directives[branch.directive];
            let keyword = if directive.name().starts_with("if") { "#if" } else { "#elif" };
            let decided = format!("{keyword} {}", u8::from(branch.directive == taken.directive));
            let bytes = &mut forced[directive.span.clone()];
            if bytes.get(..decided.len()).is_some_and(|start| !start.contains(&b'\n')) {
                bytes.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
                bytes[..decided.len()].copy_from_slice(decided.as_bytes());
            }
        }
    }
    forced
}
