//! A loop's fix in the spellings that the settings have not chosen.

use shiftlint_lint::{Depth, Finding, Linter, Source, Spelling};

/// Those whose fix is another text, and is no less safe. Each has been certified.
pub fn others(
    linter: &Linter,
    source: &Source,
    finding: &Finding,
) -> Vec<(Spelling, &'static str)> {
    let Ok(own) = &finding.fix else { return Vec::new() };
    let mut seen = vec![own.edits().to_vec()];
    let mut all = Spelling::ALL.to_vec();
    all.retain(|&(spelling, _)| {
        let fix =
            spelt(linter, source, finding.location.span.start, spelling).and_then(|it| it.fix.ok());
        let fix = fix.filter(|it| {
            it.assumed() == own.assumed() && !seen.iter().any(|edits| edits == it.edits())
        });
        fix.map(|it| seen.push(it.edits().to_vec())).is_some()
    });
    all
}

/// The finding that starts at `start`.
pub fn spelt(
    linter: &Linter,
    source: &Source,
    start: usize,
    spelling: Spelling,
) -> Option<Finding> {
    let report = linter.check_spelt(vec![source.clone()], Depth::Fixes, Some(spelling));
    report.files.into_iter().flat_map(|it| it.findings).find(|it| it.location.span.start == start)
}
