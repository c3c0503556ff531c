//! Spellings that only a compiler reads.

use std::sync::LazyLock;

use regex::bytes::Regex;
use shiftlint_project::IndexedFile;

/// Whether a digraph, a trigraph or a line splice within a word hides something from our reading.
pub(super) fn has_odd_spelling(file: &IndexedFile) -> bool {
    static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)%:|<%|\?\?[=/<]|[\w#]\\\r?\n\w").expect("a valid pattern")
    });
    // Comments and strings are blank in the code of a text and of its directives.
    let is_code = |offset: usize| {
        let text = file.text();
        let (code, start) =
            text.directive_at(offset).map_or((&text.code, 0), |it| (&it.code, it.span.start));
        code.as_bytes().get(offset - start) == Some(&file.source.text[offset])
    };
    SIGNS.find_iter(&file.source.text).any(|found| is_code(found.start()))
}
