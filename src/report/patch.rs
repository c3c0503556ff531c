//! The fixes as a patch that `git apply` and `patch -p1` take.

use std::path::Path;

use itertools::Itertools;
use shiftlint_lint::Rewrite;
use similar::TextDiff;

use crate::paths;

pub fn render(rewrites: &[Rewrite]) -> Vec<u8> {
    // git follows no symlink, so the patch names the file itself.
    let named = |it: &Rewrite| paths::relative(&paths::resolved(&it.before.source.path));
    let changed = rewrites.iter().filter(|rewrite| rewrite.applied > 0);
    let mut patch = Vec::new();
    for (path, rewrite) in changed.map(|it| (named(it), it)).sorted_by(|a, b| a.0.cmp(&b.0)) {
        patch.extend(format!("--- {}\n+++ {}\n", label("a", &path), label("b", &path)).bytes());
        // A lone carriage return ends no line for git, though it does for `TextDiff::from_lines`.
        let [old, new] = [&rewrite.before, &rewrite.after]
            .map(|file| file.source.text.split_inclusive(|&byte| byte == b'\n').collect_vec());
        let diff = TextDiff::configure().newline_terminated(true).diff_slices(&old, &new);
        for hunk in diff.unified_diff().iter_hunks() {
            patch.extend(format!("{}\n", hunk.header()).bytes());
            for change in hunk.iter_changes() {
                patch.extend(change.tag().to_string().bytes());
                patch.extend(change.value());
                if !change.value().ends_with(b"\n") {
                    patch.extend(b"\n\\ No newline at end of file\n");
                }
            }
        }
    }
    patch
}

/// Quoted as git does it.
fn label(side: &str, path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes();
    let escape = |&byte: &u8| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    let name: String = bytes.iter().map(escape).collect();
    match (name.len() == bytes.len(), name.contains(' ')) {
        (false, _) => format!("\"{side}/{name}\""),
        (true, true) => format!("{side}/{name}\t"),
        (true, false) => format!("{side}/{name}"),
    }
}
