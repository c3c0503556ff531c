//! Has the compiler say what each candidate counts.
//!
//! For each thing that it might count, the file gets a function that counts that with the builtin.
//! A call of the candidate is then certified in place of the builtin, as any fix is.

use std::io::Write;

use itertools::Itertools;
use shiftlint_fixes::{Counts, Helper};
use shiftlint_project::Build;
use shiftlint_syntax::{Edit, Language, Source};

use crate::certify::Certification;
use crate::change::Change;
use crate::error::Error;
use crate::open_file::OpenFile;
use crate::reach::{HelperOrigin, ProjectHelper};
use crate::tools::Tools;

const ALL: [Counts; 4] =
    [Counts::DecimalDigits, Counts::FloorLog2, Counts::BitWidth, Counts::LeadingZeros];

/// What the helper must compute of `x`.
fn reference(helper: &Helper) -> String {
    match helper.counts {
        Counts::FloorLog2 => "63 - __builtin_clzll(x)".to_owned(),
        Counts::BitWidth => "64 - __builtin_clzll(x)".to_owned(),
        Counts::LeadingZeros => format!("__builtin_clzll(x) - {}", 64 - helper.width),
        Counts::DecimalDigits => {
            let powers = (1..=(u64::MAX >> (64 - helper.width)).ilog10()).map(|it| 10u64.pow(it));
            format!("1{}", powers.map(|power| format!(" + (x >= {power}u)")).join(""))
        }
    }
}

/// The candidates that count something, and the headers that the compiler has not found.
pub(super) fn proved(
    tools: &Tools,
    file: &OpenFile,
    build: &Build,
    candidates: &[ProjectHelper],
) -> Result<(Vec<ProjectHelper>, Vec<String>), Error> {
    let guesses = candidates.iter().cartesian_product(ALL).map(|(it, counts)| ProjectHelper {
        helper: Helper { counts, ..it.helper.clone() },
        ..it.clone()
    });
    let guesses = guesses.collect_vec();
    if guesses.is_empty() {
        return Ok(Default::default());
    }
    let mut text = file.source().text.to_vec();
    text.extend(b"\n\n#ifndef SHIFTLINT_HELPERS\n#define SHIFTLINT_HELPERS\n");
    for candidate in candidates {
        if let HelperOrigin::Chosen(header) = &candidate.origin {
            _ = writeln!(text, "#include {header}");
        }
    }
    let changes = guesses
        .iter()
        .enumerate()
        .map(|(number, it)| append(&mut text, number, it, build.language));
    let changes = changes.collect_vec();
    text.extend(b"#endif\n");
    let source = Source::new(file.source().path.clone(), text);
    let verdicts = tools.try_each(&source, &file.context, &changes.iter().collect_vec())?;
    let readings = verdicts[0].1.readings.iter();
    let missing = readings.flat_map(|it| it.missing_headers.clone()).collect();
    let is_proved = |verdict: &Certification| matches!(verdict, Certification::Certified(it) if it.excluded.is_empty() && it.functions > 0);
    let proved = guesses.into_iter().zip(&verdicts).filter(|it| is_proved(&it.1.0));
    Ok((proved.map(|it| it.0).collect(), missing))
}

/// Adds the function for one guess, and gives the change that makes it call the helper.
fn append(text: &mut Vec<u8>, number: usize, guess: &ProjectHelper, language: Language) -> Change {
    let Helper { name, parameter, counts, .. } = &guess.helper;
    // Both versions have the cast, and so any warning about it.
    let cast = if language == Language::C { "(int)" } else { "static_cast<int>" };
    let result = |value: String| format!("return {cast}({value});");
    let guard = if *counts == Counts::DecimalDigits { "" } else { "if (x == 0) return 0;" };
    _ = writeln!(text, "int shiftlint_helper{number}({parameter} x) {{ {guard}");
    let start = text.len();
    // The sum keeps the two versions apart: the same code would get no proof.
    text.extend(result(reference(&guess.helper) + " + 0").bytes());
    let region = start..text.len();
    text.extend(b"\n}\n");
    let edits = vec![Edit::new(region.clone(), result(format!("{name}(x)")))];
    Change { edits, region, body_words: guess.body_words(), ..Change::default() }
}
