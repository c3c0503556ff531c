//! The edits that `--fix` writes, against the text that the editor has.

use shiftlint_lint::{Applicability, Depth, Edit, Error, FileReport, Finding, Linter, Source};

/// As many as the command line takes.
const MAX_ROUNDS: usize = 10;

/// For the finding that starts at `start`. The inner error says why `--fix` would refuse.
pub fn one(
    linter: &Linter,
    report: &FileReport,
    start: usize,
) -> Result<Result<Vec<Edit>, String>, Error> {
    let Some(finding) = report.findings.iter().find(|it| it.location.span.start == start) else {
        return Ok(Err("the loop is no longer a finding".into()));
    };
    let mut fixed = linter.fix(report, std::slice::from_ref(finding), Applicability::Unsafe)?;
    let refusal = fixed.refused.pop().map(|(_, reason)| reason).or(finding.fix.clone().err());
    Ok(refusal.map_or(Ok(fixed.edits), Err))
}

/// Fixes that overlap take a round each, and then come as one edit.
pub fn all_safe(linter: &Linter, report: &FileReport) -> Result<Vec<Edit>, Error> {
    let fix = |report: &FileReport| {
        let fixed = linter.fix(report, &report.findings, Applicability::Safe)?;
        let offered = report.findings.iter().filter(|it| has_safe_fix(it)).count();
        Ok::<_, Error>((fixed.applied.len() + fixed.refused.len() == offered, fixed))
    };
    let (is_done, mut fixed) = fix(report)?;
    if is_done {
        return Ok(fixed.edits);
    }
    for _ in 1..MAX_ROUNDS {
        let source = Source::new(report.source.path.clone(), fixed.text.clone());
        let Some(next) = linter.check_sources(vec![source], Depth::Fixes).files.pop() else {
            break;
        };
        let is_done;
        (is_done, fixed) = fix(&next)?;
        if is_done {
            break;
        }
    }
    Ok(vec![changed_lines(&report.source.text, &fixed.text)])
}

pub fn has_safe_fix(finding: &Finding) -> bool {
    finding.fix.as_ref().is_ok_and(|fix| fix.applicability() == Applicability::Safe)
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
