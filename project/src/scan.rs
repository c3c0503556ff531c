//! What the text of a C or C++ file shows without a preprocessor or a parser.

use std::collections::HashSet;
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use memchr::memmem::Finder;
use shiftlint_syntax::{Directive, Language, Text, blank_span, without_bom};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Include {
    pub name: String,
    /// In quotes, not angle brackets.
    pub quoted: bool,
}

/// Every `#include` that names a file, whatever condition or block comment it is under.
pub fn includes(text: &[u8]) -> Vec<Include> {
    static KEYWORD: LazyLock<Finder> = LazyLock::new(|| Finder::new("include"));
    let text = without_bom(text);
    let include_at = |at: usize| {
        let before = trim_gap_end(trim_gap_end(&text[..at]).strip_suffix(b"#")?);
        if !matches!(before.last(), None | Some(b'\n' | b'\r')) {
            return None;
        }
        let rest = &text[at + KEYWORD.needle().len()..];
        header_name(rest.strip_prefix(b"_next").unwrap_or(rest))
    };
    KEYWORD.find_iter(text).filter_map(include_at).collect()
}

/// Takes off the blanks, block comments and line splices, which may stand anywhere in a directive.
fn trim_gap_end(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text {
            [rest @ .., b' ' | b'\t'] | [rest @ .., b'\\', b'\n'] => rest,
            [rest @ .., b'\\', b'\r', b'\n'] => rest,
            [rest @ .., b'*', b'/'] => &rest[..rest.rfind("/*").unwrap_or(0)],
            _ => return text,
        }
    }
}

fn header_name(text: &[u8]) -> Option<Include> {
    let (&open, rest) = text.trim_ascii_start().split_first()?;
    let close = match open {
        b'\\' => return header_name(rest),
        b'/' => return header_name(rest.strip_prefix(b"*")?.split_once_str("*/")?.1),
        b'"' => b'"',
        b'<' => b'>',
        _ => return None,
    };
    let end = memchr::memchr2(close, b'\n', rest).filter(|&end| end > 0 && rest[end] == close)?;
    Some(Include { name: rest[..end].to_str().ok()?.replace('\\', "/"), quoted: open == b'"' })
}

/// The file that a directive of `source` includes.
fn included_by(directive: &Directive, source: &[u8]) -> Option<Include> {
    let operand = directive.tokens().first().filter(|name| name.text == "include")?.span().end;
    header_name(&source[operand..])
}

/// Whether the source has syntax that C lacks, outside the branches that test `__cplusplus`.
pub fn is_only_cpp(source: &[u8]) -> bool {
    let mut text = Text::new(source, Language::Cpp);
    let mut tests_language = HashSet::new();
    for branch in &text.branches {
        if text.directives[branch.directive].code.contains("__cplusplus") {
            tests_language.insert(branch.group);
        }
        if tests_language.contains(&branch.group) {
            blank_span(&mut text.code, 0, &branch.span);
        }
    }
    // Only the C++ library has headers without an extension.
    let includes_library = |directive: &Directive| {
        included_by(directive, source).is_some_and(|it| !it.quoted && !it.name.contains('.'))
            && !(text.branches_around(directive.span.start))
                .any(|branch| tests_language.contains(&branch.group))
    };
    let tokens = text.tokens(&(0..source.len()));
    let words = itertools::chain!([""; 3], tokens.iter().map(|token| token.text), [""; 3]);
    text.directives.iter().any(includes_library) || words.tuple_windows().any(is_cpp_syntax)
}

fn is_cpp_syntax(words: (&str, &str, &str, &str)) -> bool {
    let is_name = |word: &str| word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    match words {
        ("struct" | "union" | "gnu" | "clang" | "msvc", ..) => false,
        (scope, "::", name, _) => is_name(scope) && is_name(name),
        (_, "namespace", "{", _) | (_, "template", "<", "class" | "typename" | ">") => true,
        (_, "namespace" | "class", name, "{" | ":" | ";") => is_name(name),
        (";" | "}" | "", "template", "<", _) | (_, "using", "namespace", _) => true,
        ("using", name, "=", _) | ("constexpr", _, name, "(") => is_name(name),
        ("public" | "private" | "protected", ":", ..) | (")", "noexcept", ..) => true,
        ("static_cast" | "reinterpret_cast" | "const_cast", "<", ..) => true,
        ("extern", linkage, ..) => linkage.starts_with('"'),
        _ => false,
    }
}

/// Whether `name` is included under no condition other than an include guard.
pub fn always_includes(source: &[u8], name: &str) -> bool {
    // This runs on whole trees, and few files get past here.
    if !source.contains_str(name) {
        return false;
    }
    let text = Text::new(source, Language::C);
    text.directives.iter().any(|directive| {
        included_by(directive, source).is_some_and(|include| include.name == name)
            && text.branches_around(directive.span.start).next().is_none()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_includes_in_any_layout() {
        let text = "\u{feff}#include <a.h>\r\n  #  include\"b\\c.h\" // d\r\n// #include <e.h>\n\
                    #include NAME\n#include <open\n#include_next <f.h>\n\
                    /* g */ # /* h */ include /* i */ \\\n <j.h>";
        let found = includes(text.as_bytes());
        let found: Vec<_> = found.iter().map(|found| (&*found.name, found.quoted)).collect();
        assert_eq!(found, [("a.h", false), ("b/c.h", true), ("f.h", false), ("j.h", false)]);
    }

    #[test]
    fn tells_cpp_from_c() {
        for cpp in [
            "namespace a {}",
            "template <int N> int f();",
            "class A : B {};",
            "int f(std::uint64_t v);",
            "#include <cstdint>\n",
            "using word = unsigned;",
            "constexpr int f(int v) { return v; }",
            "extern \"C\" int f();",
            "#ifdef __cplusplus\n#endif\nint a = static_cast<int>(b);",
        ] {
            assert!(is_only_cpp(cpp.as_bytes()), "{cpp}");
        }
        for c in [
            "/* std::string */ char *s = \"a::b\"; // namespace a {",
            "#ifdef __cplusplus\nextern \"C\" {\n#if A\nclass A;\n#endif\nclass B;\n#endif\n",
            "struct class c; struct namespace { int class; };",
            "[[gnu::const]] void f() { asm(\"\" ::: \"memory\"); }",
            "constexpr int size = 3;",
            "#ifdef __cplusplus\n#include <cstdint>\n#endif\n",
            "#define A 1 /* as in\n std::size */\n#define B \\\r\n a::b\n",
        ] {
            assert!(!is_only_cpp(c.as_bytes()), "{c}");
        }
    }

    #[test]
    fn an_include_guard_is_no_condition() {
        let always = |text: &str| always_includes(text.as_bytes(), "stdbit.h");
        assert!(always("#include <stdbit.h>"));
        assert!(always(
            "/* a */\n#ifndef A\n#define A\n#if B\n#endif\n#include <stdbit.h>\n#endif"
        ));
        assert!(!always("#ifndef NO_STDBIT\n#include <stdbit.h>\n#endif"));
        assert!(!always("#if __has_include(<stdbit.h>)\n#include <stdbit.h>\n#endif"));
        assert!(!always("/*\n#include <stdbit.h>\n*/"));
    }

    #[test]
    fn any_cut_of_a_text_is_scanned_to_its_end() {
        let text = b"#if a /* b\n*/ \\\r\n'\\'' \"c\\\" 1'0 /* d */ #include <e\n\xff";
        for end in 0..=text.len() {
            assert!(!is_only_cpp(&text[..end]));
        }
    }
}
