//! The code before a finding, which may limit the values that reach it.

use itertools::Itertools;
use shiftlint_lint::{Finding, Fix, Staircase};
use shiftlint_syntax::{find_word, line_start, next_line};
use similar::ChangeTag;

use crate::report::excerpt;

/// A lead-up of at most this many lines is shown whole.
const MOST_LINES: usize = 12;
/// How many lines are shown on each side of a mention of the value.
const AROUND: usize = 1;

/// The values that reach it, as a sentence, unless they are all that the type has.
pub fn guard(Staircase { value, recurrence, .. }: &Staircase) -> Option<String> {
    let ranges = recurrence.start.intervals(recurrence.input_type.signed);
    (ranges != [recurrence.input_type.values()]).then(|| {
        let ranges = ranges.iter().join(" or ");
        format!(
            "The code before it ensures that `{value}` is {ranges}, and the fix may rely on that."
        )
    })
}

/// The fix's diff, with the function's lines up to the rewrite.
pub fn diff(text: &[u8], finding: &Finding, fix: &Fix) -> Vec<(ChangeTag, String)> {
    let mut diff = Vec::new();
    let function = line_start(text, finding.function_start);
    // The start of the first line that is not shown yet.
    let mut next = 0;
    for run in excerpt::runs(text, fix.edits()) {
        let start = line_start(text, run[0].span.start);
        let shown = if start <= finding.location.span.start {
            function.clamp(next.min(start), start)
        } else {
            start
        };
        let gap = (next > 0 && shown > next).then(|| "⋮".to_owned());
        let lines = gap.into_iter().chain(lead_up(&text[shown..start], finding));
        diff.extend(lines.map(|line| (ChangeTag::Equal, line)));
        diff.extend(excerpt::rewrite(text, run).concat());
        next = next_line(text, run[run.len() - 1].span.end);
    }
    diff
}

/// Of many lines, it keeps the first and those around a mention of the value.
fn lead_up(code: &[u8], finding: &Finding) -> Vec<String> {
    let code = excerpt::shown(code);
    let lines = code.lines().collect_vec();
    let value = finding.staircase.as_ref().map(|it| &it.value);
    let mentions =
        |line: &&str| value.is_some_and(|it| find_word(line.as_bytes(), it).next().is_some());
    let line = |at: usize| {
        let mut near = lines[at.saturating_sub(AROUND)..].iter().take(2 * AROUND + 1);
        (lines.len() <= MOST_LINES || at == 0 || near.any(mentions)).then_some(lines[at])
    };
    let kept = (0..lines.len()).map(line).dedup_by(|a, b| a.or(*b).is_none());
    kept.map(|line| line.unwrap_or("⋮").to_owned()).collect()
}
