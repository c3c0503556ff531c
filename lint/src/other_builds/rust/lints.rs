//! Whether a lint that the crate raises, and that is not run here, may object to a rewrite.

use std::sync::LazyLock;

use regex::Regex;

use crate::open_file::OpenFile;
use crate::other_builds::doubt::Doubt;

const ANY_CAST: &str = r"\bas ";
/// A count is a `u32`, and clippy takes a `usize` to hold that.
const OTHER_CAST: &str = r"\bas ([^u]|u[^s])";

/// Each lint or group, with what it may object to in the code that fixes write.
const OBJECTIONS: &[(&str, &str)] = &[
    ("trivial_numeric_casts", ANY_CAST),
    ("unused_qualifications", "core::"),
    ("clippy::pedantic", OTHER_CAST),
    ("clippy::cast_lossless", OTHER_CAST),
    ("clippy::cast_possible_truncation", OTHER_CAST),
    ("clippy::cast_possible_wrap", OTHER_CAST),
    ("clippy::cast_sign_loss", OTHER_CAST),
    ("clippy::pedantic", r"\d{6}|0x[0-9a-f]{6}"),
    ("clippy::unreadable_literal", r"\d{6}|0x[0-9a-f]{6}"),
    ("clippy::as_conversions", ANY_CAST),
    ("clippy::integer_division", " / "),
    ("clippy::integer_division_remainder_used", " / "),
    ("clippy::arithmetic_side_effects", " [-+*/] "),
    ("clippy::let_underscore_untyped", "let _ ="),
    ("clippy::absolute_paths", "core::"),
    ("clippy::default_numeric_fallback", r"\d"),
    ("clippy::precedence_bits", "<<|>>"),
    ("clippy::shadow_reuse", "let [a-z]"),
    ("clippy::shadow_unrelated", "let [a-z]"),
    // It counts calls that the copy lacks.
    ("clippy::single_call_fn", ""),
    ("clippy::restriction", ""),
];

/// Fixes are spelt to pass these. `cargo` reads only the manifest.
const KNOWN_GROUPS: [&str; 7] =
    ["all", "correctness", "style", "complexity", "perf", "suspicious", "cargo"];

/// rustc's own lints have run if the function `is_compiled`.
pub(super) fn doubt(file: &OpenFile, written: &str, is_compiled: bool) -> Option<Doubt> {
    static PATTERNS: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
        let compile = |pattern| Regex::new(pattern).expect("a valid pattern");
        OBJECTIONS.iter().map(|&(lint, pattern)| (lint, compile(pattern))).collect()
    });
    let raised = file.raised_lints();
    let mut unrun = PATTERNS.iter().filter(|it| !is_compiled || it.0.starts_with("clippy::"));
    let listed = unrun.find(|it| raised.contains(it.0) && it.1.is_match(written)).map(|it| it.0);
    // Clippy has read a compiled function where it is installed, and can read no other.
    let is_unknown = |lint: &&str| {
        !is_compiled && lint.strip_prefix("clippy::").is_some_and(|it| !KNOWN_GROUPS.contains(&it))
    };
    let lint = listed.or_else(|| raised.iter().map(String::as_str).find(is_unknown))?;
    Some(Doubt::Lint(lint.to_owned()))
}
