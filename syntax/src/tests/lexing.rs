use itertools::Itertools;

use crate::language::Language::{self, *};
use crate::lines::LineIndex;
use crate::prefilter::hits;
use crate::text::Text;

fn words(language: Language, code: &str) -> String {
    let text = Text::new(code.as_bytes(), language);
    text.tokens(&(0..code.len())).iter().map(|token| token.text.replace(' ', "")).join(" ")
}

#[test]
fn comments_literals_and_directives_are_masked() {
    assert_eq!(words(Cpp, "a // b \\\n c\n#if d\nR\"x(\")x\" 1'000 ++e"), "a \"\" 1'000 ++ e");
    assert_eq!(
        words(Rust, "/* /* a */ b */ 'c: r#\"\"\"# 0..1 t.0.1"),
        "'c : \"\" 0 .. 1 t . 0 . 1"
    );
    assert_eq!(words(C, "\u{feff}#if 0\na\n#else\nb\n#endif\n"), "b");
}

#[test]
fn a_column_counts_characters_after_the_byte_order_mark() {
    let text = "\u{feff}é x\r\ny\rz".as_bytes();
    let place = |letter| {
        let at = text.iter().position(|&byte| byte == letter).unwrap();
        let location = LineIndex::new(text).locate(text, at..at);
        (location.line, location.column, LineIndex::with_lone_cr(text).line_of(at))
    };
    assert_eq!([b'x', b'y', b'z'].map(place), [(1, 3, 0), (2, 1, 1), (2, 3, 2)]);
}

#[test]
fn the_prefilter_keeps_only_loops_that_step_what_they_test() {
    let is_hit = |language, code: &str| !hits(code.as_bytes(), language, |_| false).is_empty();
    assert!(is_hit(C, "while (v) { v >>= 7; n++; }"));
    assert!(is_hit(Rust, "while v > 0 { v = v.wrapping_div(10); n += 1; }"));
    for (language, other) in [
        (C, "while (v) { put(v); v >>= 7; }"),
        (C, "while (v) { out[n++] = v; v >>= 7; }"),
        (C, "while (v) { v >>= 1; n++; }"),
        (Cpp, "for (auto v : all) { v /= 10; }"),
        (Rust, "while v > 0 { v /= 10; n += step()?; }"),
    ] {
        assert!(!is_hit(language, other), "{other}");
    }
}
