//! `--add-allow`: a suppression comment for each present finding, so that only new ones fail.

use itertools::Itertools;
use shiftlint_lint::{Error, FileReport, suppression};
use shiftlint_project::FileError;

use crate::scope::Scope;
use crate::write::{self, Refusal};

/// Returns the number of comments written. Findings that fail no run need none.
pub fn add_comments(file: &FileReport, scope: &Scope) -> Result<usize, Error> {
    let standing = scope.of(&file.source.path);
    let findings = file.findings.iter().filter(|it| standing.aside(it.is_in_test).is_none());
    let edits = findings.map(|finding| suppression::edit_to_allow(&file.source, finding));
    let edits = edits.unique().sorted_by_key(|edit| edit.span.start).collect_vec();
    if !edits.is_empty() {
        let text = shiftlint_syntax::apply(&file.source.text, &edits);
        write::replace(&file.source, &text).map_err(|refusal| left_alone(file, &refusal))?;
    }
    Ok(edits.len())
}

pub fn left_alone(file: &FileReport, refusal: &Refusal) -> Error {
    let message = format!("left alone: {refusal}");
    Error::File(FileError { path: file.source.path.clone(), message })
}
