//! A program that holds a loop's probe and its fix's, with markers that feed and sink values.

use itertools::Itertools;

use super::inputs::ROWS;
use crate::Language;
use crate::languages::texts;
use crate::probe::NAME;

/// The two take turns this often, so that a busy moment hits both.
const PASSES: usize = 15;

/// Keeps the variables' declarations and all from the input markers on.
pub(super) fn without_leading_statements(language: Language, probe: &str) -> Option<String> {
    let is_marker = |line: &&str| line.contains(texts(language).input_marker);
    let declares = |line: &&str| line.contains(texts(language).declaration);
    let lines = probe.lines().collect_vec();
    let first_marker = lines.iter().position(is_marker)?;
    let slots = lines[first_marker..].iter().copied().take_while(is_marker).count();
    let head = lines[..first_marker].get(..lines.iter().position(declares)? + slots)?;
    Some([head, &lines[first_marker..]].concat().join("\n"))
}

pub(super) fn text(language: Language, probes: [&str; 2], constants: &[Option<u128>]) -> String {
    let texts = texts(language);
    let mut columns = 0;
    let start = |(slot, constant): (usize, &Option<u128>)| {
        let start = (texts.start)(slot, *constant, columns);
        columns += usize::from(constant.is_none());
        start
    };
    let starts = constants.iter().enumerate().map(start).join(" ");
    let named = ["shiftlint_loop", "shiftlint_fix"].iter().zip(probes);
    let probes = named.map(|(name, probe)| probe.replace(NAME, name)).join("\n");
    (texts.driver.concat())
        .replace("@ROWS@", &ROWS.to_string())
        .replace("@COLUMNS@", &columns.to_string())
        .replace("@PASSES@", &PASSES.to_string())
        .replace("@STARTS@", &starts)
        .replace("@PROBES@", &probes.replace("#[no_mangle]", "#[inline(always)]"))
}
