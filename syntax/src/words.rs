//! The words that a probe knows without being told.

use std::sync::LazyLock;

use regex::Regex;

pub const C_WORDS: [&str; 27] = [
    "if",
    "else",
    "while",
    "do",
    "for",
    "break",
    "continue",
    "return",
    "sizeof",
    "static_cast",
    "true",
    "false",
    "const",
    "constexpr",
    "auto",
    "register",
    "decltype",
    "__typeof__",
    "typename",
    "and",
    "or",
    "not",
    "__builtin_expect",
    "likely",
    "unlikely",
    "maybe_unused",
    "__extension__",
];
pub const RUST_WORDS: [&str; 18] = [
    "if",
    "else",
    "while",
    "loop",
    "for",
    "in",
    "break",
    "continue",
    "return",
    "match",
    "let",
    "mut",
    "as",
    "true",
    "false",
    "_",
    "size_of",
    "size_of_val",
];

/// The names of `<stdint.h>`, `<stddef.h>` and `<limits.h>`, which every probe has.
pub fn is_standard(name: &str) -> bool {
    static STANDARD: LazyLock<Regex> = LazyLock::new(|| {
        let types = r"u?int(_least)?(8|16|32|64)_t|u?int(max|ptr)_t|s?size_t|ptrdiff_t|wchar_t";
        let macros = r"U?INT(8|16|32|64|MAX|PTR)_(C|MAX|MIN)|(U?(CHAR|SHRT|INT|LONG|LLONG)|SCHAR|SIZE)_(MAX|MIN)|CHAR_BIT";
        Regex::new(&format!("^({types}|{macros})$")).expect("a valid pattern")
    });
    STANDARD.is_match(name)
}

pub const PRIMITIVES: [&str; 15] = [
    "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize", "bool",
    "f32", "f64",
];
