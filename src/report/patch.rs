//! The fixes as a patch that `git apply` and `patch -p1` take.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use shiftlint_lint::Rewrite;
use similar::TextDiff;

use crate::paths;

pub fn render(rewrites: &[Rewrite]) -> Vec<u8> {
    let file = |(real, rewrite): (PathBuf, &Rewrite)| {
        let path = paths::in_repository(&real);
        let mut patch = Vec::new();
        // With this line, git in a subfolder reads the path from the top. A file outside that
        // subfolder goes without it, or git would skip the file and report success.
        if real.starts_with(paths::working_folder()) && path != paths::relative(&real) {
            let [old, new] = ["a", "b"].map(|side| label(side, &path));
            patch.extend(format!("diff --git {} {}\n", old.trim_end(), new.trim_end()).bytes());
        }
        patch.extend(of_file(&path, &rewrite.before.source.text, &rewrite.after.source.text));
        patch
    };
    changed(rewrites).sorted_by(|a, b| a.0.cmp(&b.0)).flat_map(file).collect()
}

/// git changes nothing outside its working folder, so this says where to run it.
pub fn advice(rewrites: &[Rewrite]) -> String {
    let mut outside = changed(rewrites).filter(|it| !it.0.starts_with(paths::working_folder()));
    let top = outside.find_map(|(real, _)| paths::shared_top(&real)).map(paths::relative);
    let advice = |top: PathBuf| {
        format!("Apply the patch at the top of the repository: git -C {} apply\n", top.display())
    };
    top.map(advice).unwrap_or_default()
}

/// git follows no symlink, so a patch names the file itself.
fn changed(rewrites: &[Rewrite]) -> impl Iterator<Item = (PathBuf, &Rewrite)> {
    let changed = rewrites.iter().filter(|rewrite| rewrite.applied > 0);
    changed.map(|rewrite| (paths::resolved(&rewrite.before.source.path), rewrite))
}

pub fn of_file(path: &Path, old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut patch = format!("--- {}\n+++ {}\n", label("a", path), label("b", path)).into_bytes();
    // A lone carriage return ends no line for git, though it does for `TextDiff::from_lines`.
    let [old, new] = [old, new].map(|text| text.split_inclusive(|&it| it == b'\n').collect_vec());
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
