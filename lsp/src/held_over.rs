//! Keeps the findings of unchanged loops from flickering while other code is half typed.

use std::collections::HashSet;

use memchr::memmem::find_iter;
use shiftlint_lint::reasons::NoFix;
use shiftlint_lint::{FileReport, Finding, Span};
use shiftlint_syntax::LineIndex;

/// How many more braces, parentheses and comments a text opens than it closes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Balance([isize; 3]);

impl Balance {
    pub fn of(text: &[u8]) -> Self {
        let count = |mark: &str| find_iter(text, mark).count() as isize;
        Self([("{", "}"), ("(", ")"), ("/*", "*/")].map(|(open, close)| count(open) - count(close)))
    }

    /// Strings and comments are counted too, so a finished file's balance need not be zero.
    fn is_half_typed(self, saved: Self) -> bool {
        self != saved && self != Self::default()
    }
}

/// The earlier findings, without their fixes, whose loop is still there but is now unconfirmed, or
/// is hidden by something that is not closed yet. `saved` is the balance of the text as last saved.
pub fn findings(report: &FileReport, earlier: &FileReport, saved: Balance) -> Vec<Finding> {
    let text = &report.source.text;
    let is_half_typed = Balance::of(text).is_half_typed(saved);
    if report.unconfirmed.is_empty() && !is_half_typed {
        return Vec::new();
    }
    let findings = report.findings.iter().map(|it| &it.location);
    // Half-typed code can also make a loop look like something else, but not like the idiom.
    let idioms = report.skipped.iter().filter(|it| it.staircase.is_some());
    let judged = findings.chain(idioms.map(|it| &it.location));
    let judged: HashSet<&Span> = judged.map(|location| &location.span).collect();
    let lines = LineIndex::new(text);
    let hold = |finding: &Finding| {
        let span = moved(&finding.location.span, &earlier.source.text, text)?;
        let reason = match report.unconfirmed.iter().find(|it| it.location.span == span) {
            Some(unconfirmed) => NoFix::NoLongerConfirmed(unconfirmed.cause.clone()),
            None if is_half_typed && !judged.contains(&span) => NoFix::HalfTyped,
            None => return None,
        };
        Some(Finding { location: lines.locate(text, span), fix: Err(reason), ..finding.clone() })
    };
    earlier.findings.iter().filter_map(hold).collect()
}

/// Where `new` has what `old` has at `span`. Copies are told apart by their order.
fn moved(span: &Span, old: &[u8], new: &[u8]) -> Option<Span> {
    let copies = |text| find_iter(text, &old[span.clone()]).collect::<Vec<_>>();
    let (before, now) = (copies(old), copies(new));
    let index = before.iter().position(|&start| start == span.start)?;
    (before.len() == now.len()).then(|| now[index]..now[index] + span.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_is_followed_unless_it_changed_or_was_copied() {
        let follow = |new: &str| moved(&(5..9), b"loop loop", new.as_bytes());
        assert_eq!(follow("// loop; loop"), Some(9..13));
        assert_eq!(follow("loop lool"), None);
        assert_eq!(follow("loop loop loop"), None);
    }
}
