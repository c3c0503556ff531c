//! `primaryLocationLineHash`, the one fingerprint that GitHub's code scanning reads.
//!
//! Its upload action computes the same value where there is none, and warns of any other.

use std::collections::HashMap;

use bstr::ByteSlice;

/// How many UTF-16 units are hashed, from the start of a line.
const WINDOW: usize = 100;
const BASE: u64 = 37;
const END_OF_FILE: u16 = u16::MAX;

/// For each line: its hash, and its rank among the lines with that hash.
pub fn line_hashes(text: &[u8]) -> Vec<String> {
    let text = text.to_str_lossy().replace("\r\n", "\n").replace('\r', "\n");
    let units: Vec<_> = text.replace([' ', '\t'], "").encode_utf16().chain([END_OF_FILE]).collect();
    let starts = (0..units.len()).filter(|&at| at == 0 || units[at - 1] == u16::from(b'\n'));
    let mut ranks = HashMap::<u64, usize>::new();
    let hash = |start| {
        let window = (start..start + WINDOW).map(|at| units.get(at).copied().unwrap_or(0));
        let hash = window.fold(0u64, |sum, unit| sum.wrapping_mul(BASE).wrapping_add(unit.into()));
        format!("{hash:x}:{}", ranks.entry(hash).and_modify(|rank| *rank += 1).or_insert(1))
    };
    starts.map(hash).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hashes_are_those_of_githubs_upload_action() {
        assert_eq!(line_hashes(b""), ["c129715d7a2bc9a3:1"]);
        let expected =
            ["271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"];
        assert_eq!(line_hashes(b" a\nb\n  \t\tc\n d"), expected);
        assert_eq!(line_hashes(b"a\r\nb\rc\r\nd"), expected);
    }
}
