//! The edits that `--fix` writes, against the text that the editor has.

use shiftlint_lint::reasons::NoFix;
use shiftlint_lint::{Applicability, Edit, Error, FileReport, Finding, Fixer, Linter, Source};

/// The edits of these findings' fixes, and the reason if the first of them has no fix.
/// Fixes that overlap take a round each, and then come as one edit.
pub fn edits(
    linter: &Linter,
    source: &Source,
    findings: Vec<Finding>,
    allowed: Applicability,
) -> Result<(Vec<Edit>, Option<NoFix>), Error> {
    let fixer = Fixer { linter, allowed, narrow: &|_| Ok(()) };
    let report = FileReport { findings, ..FileReport::empty(source.clone()) };
    let mut errors = Vec::new();
    let rewrite = fixer.rewrite(vec![report], &|_| (), &mut errors).remove(0);
    let edits = match rewrite.rounds.len() {
        0 | 1 => rewrite.rounds.concat(),
        _ => vec![changed_lines(&source.text, &rewrite.after.source.text)],
    };
    let refusal = rewrite.before.findings.into_iter().next().and_then(|it| it.fix.err());
    errors.pop().map_or(Ok((edits, refusal)), Err)
}

pub fn has_safe_fix(finding: &Finding) -> bool {
    finding.fix_up_to(Applicability::Safe).is_some()
}

/// Whole lines, so that the edit splits no character and no CRLF.
fn changed_lines(old: &[u8], new: &[u8]) -> Edit {
    fn lines(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
        text.split_inclusive(|&byte| byte == b'\n')
    }
    let same = |(old, new): (&[u8], &[u8])| (old == new).then_some(old.len());
    let head: usize = lines(old).zip(lines(new)).map_while(same).sum();
    let tail: usize =
        lines(&old[head..]).rev().zip(lines(&new[head..]).rev()).map_while(same).sum();
    Edit::new(head..old.len() - tail, &new[head..new.len() - tail])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_spans_the_lines_that_differ() {
        assert_eq!(changed_lines(b"a\r\nb\r\nc\r\nd", b"a\r\nx\r\nd"), Edit::new(3..9, "x\r\n"));
        assert_eq!(changed_lines(b"a\na\n", b"a\n"), Edit::new(2..4, ""));
    }
}
