//! What a Rust fix assumes beyond its certificate: of lints that are not run here, of panics that
//! are caught, and of a scope that no compiler has read.

mod expectations;
mod uncompiled;
mod unwinding;

use std::sync::LazyLock;

use regex::Regex;
use shiftlint_syntax::{Body, Language, function_around};

use crate::open_file::OpenFile;
use crate::repair::Attempt;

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
    ("clippy::restriction", ""),
];

/// The first assumption that the fix needs. If the function `is_compiled`, rustc has read the rewrite.
pub fn doubt_about_lints(file: &OpenFile, attempt: &Attempt, is_compiled: bool) -> Option<String> {
    if file.language() != Language::Rust {
        return None;
    }
    let (text, change) = (file.symbols.own.text(), &attempt.change);
    let written = &change.edits[change.rewrite].text;
    let Some(function) = function_around(text, change.region.start) else {
        return Some("its function means what it seems to".to_owned());
    };
    let span = function.header.start..function.body.end;
    let body = Body::new(text, &file.source().text, Language::Rust, function);
    doubt_about_raised_lints(file, &String::from_utf8_lossy(written), is_compiled)
        .or_else(|| expectations::doubt(file, &span))
        .or_else(|| unwinding::doubt(&body, &change.region))
        .or_else(|| (!is_compiled).then(|| uncompiled::doubt(text, &change.region, written))?)
}

fn doubt_about_raised_lints(file: &OpenFile, written: &str, is_compiled: bool) -> Option<String> {
    static PATTERNS: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
        let compile = |pattern| Regex::new(pattern).expect("a valid pattern");
        OBJECTIONS.iter().map(|&(lint, pattern)| (lint, compile(pattern))).collect()
    });
    let raised = file.raised_lints();
    let mut unrun = PATTERNS.iter().filter(|it| !is_compiled || it.0.starts_with("clippy::"));
    let (lint, _) = unrun.find(|it| raised.contains(it.0) && it.1.is_match(written))?;
    Some(format!("`{lint}`, which the crate turns on, lets it pass"))
}
