//! A program that holds a loop's probe and its fix's, with markers that feed and sink values.

use std::path::Path;

use itertools::Itertools;

use super::inputs::ROWS;
use crate::Language;
use crate::probe::{NAME, prelude};

/// The two take turns this often, so that a busy moment hits both.
const PASSES: usize = 15;

/// Keeps the variables' declarations and all from the input markers on.
pub(super) fn without_leading_statements(probe: &str) -> Option<String> {
    let is_marker = |line: &&str| line.contains("SHIFTLINT_IN(") || line.contains(".enter(");
    let declares = |line: &&str| line.contains(" = SHIFTLINT_ANY(") || line.ends_with(">::any();");
    let lines = probe.lines().collect_vec();
    let first_marker = lines.iter().position(is_marker)?;
    let slots = lines[first_marker..].iter().copied().take_while(is_marker).count();
    let head = lines[..first_marker].get(..lines.iter().position(declares)? + slots)?;
    Some([head, &lines[first_marker..]].concat().join("\n"))
}

pub(super) fn text(language: Language, probes: [&str; 2], constants: &[Option<u128>]) -> String {
    let is_rust = language == Language::Rust;
    let mut columns = 0..;
    let start = |(slot, constant): (usize, &Option<u128>)| {
        let value = match constant {
            Some(bits) if is_rust => bits.to_string(),
            Some(bits) => format!("((shiftlint_word){}u << 64 | {}u)", bits >> 64, *bits as u64),
            None => format!("shiftlint_column({})", columns.next().unwrap_or_default()),
        };
        if is_rust { format!("{slot} => {value},") } else { format!("slot == {slot} ? {value} :") }
    };
    let starts = constants.iter().enumerate().map(start).join(" ");
    let named = ["shiftlint_loop", "shiftlint_fix"].iter().zip(probes);
    let probes = named.map(|(name, probe)| probe.replace(NAME, name)).join("\n");
    let driver = match language {
        Language::Rust => include_str!("driver.rs.in").to_owned(),
        Language::C | Language::Cpp => [prelude(language), include_str!("driver.h")].concat(),
    };
    driver
        .replace("@ROWS@", &ROWS.to_string())
        .replace("@COLUMNS@", &columns.start.to_string())
        .replace("@PASSES@", &PASSES.to_string())
        .replace("@STARTS@", &starts)
        .replace("@PROBES@", &probes.replace("#[no_mangle]", "#[inline(always)]"))
}

/// Functions start on a cache line, so that their speed does not depend on their neighbours.
pub(super) fn arguments(language: Language, output: &Path) -> Vec<String> {
    let own = match language {
        Language::Rust => {
            "--crate-name=timing --edition=2021 -Copt-level=2 -Cpanic=abort --cap-lints=allow \
             --error-format=short -Cllvm-args=-align-all-functions=6"
        }
        Language::C => "-x c -std=gnu17",
        Language::Cpp => "-x c++ -std=gnu++20 -fno-exceptions -Wno-register",
    };
    let clang =
        if language == Language::Rust { "" } else { "-O2 -w -fsigned-char -falign-functions=64" };
    let words = [own, clang, "- -o"].into_iter().flat_map(str::split_whitespace);
    words.map(String::from).chain([output.to_string_lossy().into_owned()]).collect()
}
