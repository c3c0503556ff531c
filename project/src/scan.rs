//! What the text of a C or C++ file shows without a preprocessor or a parser.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use memchr::memmem::Finder;
use shiftlint_syntax::without_bom;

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
        let before = trim_blanks(trim_blanks(&text[..at]).strip_suffix(b"#")?);
        if !matches!(before.last(), None | Some(b'\n' | b'\r')) {
            return None;
        }
        let rest = &text[at + KEYWORD.needle().len()..];
        header_name(rest.strip_prefix(b"_next").unwrap_or(rest))
    };
    KEYWORD.find_iter(text).filter_map(include_at).collect()
}

fn trim_blanks(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|byte| !b" \t".contains(byte)).map_or(0, |last| last + 1)]
}

fn header_name(text: &[u8]) -> Option<Include> {
    let (&open, rest) = text.trim_ascii_start().split_first()?;
    let close = match open {
        b'"' => b'"',
        b'<' => b'>',
        _ => return None,
    };
    let end = memchr::memchr2(close, b'\n', rest).filter(|&end| end > 0 && rest[end] == close)?;
    Some(Include { name: rest[..end].to_str().ok()?.replace('\\', "/"), quoted: open == b'"' })
}

/// Splits text into words, literals, whole directives and single punctuation marks.
pub fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 128..);
    let mut rest = without_bom(text);
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let length = match rest {
            [] => return None,
            [b'/', b'*', comment @ ..] => comment.find("*/").map_or(rest.len(), |end| end + 4),
            [b'/', b'/', ..] | [b'#', ..] => length_through(rest, b'\n'),
            [quote @ (b'"' | b'\''), ..] => length_through(rest, *quote),
            [first, ..] if is_word(first) => {
                let in_number = |byte: &u8| first.is_ascii_digit() && *byte == b'\'';
                rest.iter().take_while(|byte| is_word(byte) || in_number(byte)).count()
            }
            _ => 1,
        };
        rest.split_off(..length)
    })
    .filter(|token| !token.starts_with(b"//") && !token.starts_with(b"/*"))
}

/// The length up to and including the next unescaped `close` or line end.
fn length_through(text: &[u8], close: u8) -> usize {
    let mut at = 1;
    while at < text.len() {
        match &text[at..] {
            [b'\\', b'\r', b'\n', ..] => at += 3,
            [b'\\', ..] => at += 2,
            [b'/', b'*', rest @ ..] if text[0] == b'#' => {
                at += rest.find("*/").map_or(2, |n| n + 4)
            }
            [byte, ..] if *byte == close || *byte == b'\n' => return at + 1,
            _ => at += 1,
        }
    }
    text.len()
}

/// The keyword of a directive token, and what follows it.
fn directive(token: &[u8]) -> Option<(&[u8], &[u8])> {
    let line = token.strip_prefix(b"#")?.trim_ascii_start();
    Some(line.split_at(line.iter().take_while(|byte| byte.is_ascii_lowercase()).count()))
}

/// Whether the text has syntax that C lacks, outside the branches that test `__cplusplus`.
pub fn is_only_cpp(text: &[u8]) -> bool {
    let mut tests_language = Vec::new();
    let unconditional = tokens(text).filter(|token| {
        match directive(token) {
            Some((b"if" | b"ifdef" | b"ifndef", condition)) => {
                tests_language.push(condition.contains_str("__cplusplus"));
            }
            Some((b"elif", condition)) if condition.contains_str("__cplusplus") => {
                tests_language.pop();
                tests_language.push(true);
            }
            Some((b"endif", _)) => _ = tests_language.pop(),
            _ => {}
        }
        !tests_language.contains(&true)
    });
    let padding: [&[u8]; 3] = [b""; 3];
    itertools::chain!(padding, unconditional, padding).tuple_windows().any(is_cpp_syntax)
}

fn is_cpp_syntax(tokens: (&[u8], &[u8], &[u8], &[u8])) -> bool {
    let is_name =
        |token: &[u8]| token.first().is_some_and(|c| c.is_ascii_alphabetic() || *c == b'_');
    match tokens {
        (b"struct" | b"union" | b"gnu" | b"clang" | b"msvc", ..) => false,
        (scope, b":", b":", name) => is_name(scope) && is_name(name),
        (_, b"namespace", b"{", _) | (_, b"template", b"<", b"class" | b"typename" | b">") => true,
        (_, b"namespace" | b"class", name, b"{" | b":" | b";") => is_name(name),
        (b";" | b"}" | b"", b"template", b"<", _) | (_, b"using", b"namespace", _) => true,
        (b"using", name, b"=", _) | (b"constexpr", _, name, b"(") => is_name(name),
        (b"public" | b"private" | b"protected", b":", ..) | (b")", b"noexcept", ..) => true,
        (b"static_cast" | b"reinterpret_cast" | b"const_cast", b"<", ..) => true,
        (b"extern", linkage, ..) => linkage.starts_with(b"\""),
        // Only the C++ library has headers without an extension.
        (token, ..) if token.starts_with(b"#") => {
            includes(token).iter().any(|include| !include.quoted && !include.name.contains('.'))
        }
        _ => false,
    }
}

/// Whether `name` is included under no condition other than an include guard.
pub fn always_includes(text: &[u8], name: &str) -> bool {
    let is_wanted = |operand| header_name(operand).is_some_and(|include| include.name == name);
    let mut depth = 0;
    for (index, (token, next)) in tokens(text).chain([&b""[..]]).tuple_windows().enumerate() {
        match directive(token) {
            Some((b"ifndef", _)) if index == 0 && is_definition(next) => {}
            Some((b"if" | b"ifdef" | b"ifndef", _)) => depth += 1,
            Some((b"endif", _)) => depth = 0.max(depth - 1),
            Some((b"include", rest)) if depth == 0 && is_wanted(rest) => return true,
            _ => {}
        }
    }
    false
}

fn is_definition(token: &[u8]) -> bool {
    directive(token).is_some_and(|(keyword, _)| keyword == b"define")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_includes_in_any_layout() {
        let text = "\u{feff}#include <a.h>\r\n  #  include\"b\\c.h\" // d\r\n// #include <e.h>\n\
                    #include NAME\n#include <open\n#include_next <f.h>";
        let found = includes(text.as_bytes());
        let found: Vec<_> = found.iter().map(|found| (&*found.name, found.quoted)).collect();
        assert_eq!(found, [("a.h", false), ("b/c.h", true), ("f.h", false)]);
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
            assert!(tokens(&text[..end]).all(|token| !token.is_empty()));
            assert!(!is_only_cpp(&text[..end]));
        }
    }
}
