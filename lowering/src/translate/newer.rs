//! Reads the textual IR of an LLVM that is newer than ours, by leaving out the hints that ours lacks.
//!
//! Attributes and debug information never add to what a function does. Anything else that is
//! unknown, such as an instruction's flag, stays an error.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Each repair takes out one word everywhere, and a release brings a handful.
const MAX_REPAIRS: usize = 64;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// `error` is what `parse` has said of `text`.
pub(super) fn parse_without_the_unknown<T>(
    text: &str,
    error: String,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<T, String> {
    let mut text = with_older_floats(&without_function_attributes(text));
    for _ in 0..MAX_REPAIRS {
        match parse(&text) {
            Ok(module) => return Ok(module),
            Err(next) => text = repaired(&text, &next).ok_or(next)?,
        }
    }
    Err(error)
}

/// A group may not be empty, so each keeps one attribute that means nothing.
fn without_function_attributes(text: &str) -> String {
    static GROUP: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(attributes #\d+ = ).*$"));
    GROUP.replace_all(text, r#"$1{ "none" }"#).into_owned()
}

/// From LLVM 23 on, a `float` is printed as its shortest decimal or its own bits, and infinities
/// and NaNs have names. Older parsers take only the bits of an equal `double`.
fn with_older_floats(text: &str) -> String {
    static FLOAT: LazyLock<Regex> = LazyLock::new(|| {
        let number = r"f0x[0-9A-F]+|[+-](?:inf|qnan)\b|-?\d+\.\d+(?:e[+-]\d+)?";
        pattern(&format!(r#""[^"]*"|\b(float|double)\b|([ ])({number})"#))
    });
    let mut is_single = false;
    let convert = |found: &Captures| {
        if let Some(ty) = found.get(1) {
            is_single = ty.as_str() == "float";
        }
        let Some(number) = found.get(3).map(|it| it.as_str()) else { return found[0].to_owned() };
        let value = match (number.strip_prefix("f0x"), is_single) {
            (Some(bits), true) => {
                u32::from_str_radix(bits, 16).ok().map(|it| f32::from_bits(it).into())
            }
            (Some(bits), false) => u64::from_str_radix(bits, 16).ok().map(f64::from_bits),
            (None, true) => number.replace("qnan", "nan").parse::<f32>().ok().map(f64::from),
            (None, false) => number.replace("qnan", "nan").parse::<f64>().ok(),
        };
        value.map_or_else(|| found[0].to_owned(), |value| format!(" 0x{:016X}", value.to_bits()))
    };
    FLOAT.replace_all(text, convert).into_owned()
}

/// `text` without the word at which the parser has stopped, if that is only a hint.
fn repaired(text: &str, error: &str) -> Option<String> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^input:(\d+):(\d+): "));
    static SIGNATURE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:define|declare) |^\s+(?:\S+ = )?(?:\w+ )?(?:call|invoke) "));
    let place = PLACE.captures(error)?;
    let [line, column] = [1, 2].map(|group| place[group].parse::<usize>().ok()?.checked_sub(1));
    let line = text.lines().nth(line?)?;
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    // The parser may stop at a new argument of an attribute that it knows.
    let start = line.get(..column?)?.trim_end_matches('(').trim_end_matches(is_word).len();
    let word = line[start..].split(|c| !is_word(c)).next().filter(|word| !word.is_empty())?;
    let (unknown, replacement) = match line[start + word.len()..].starts_with(':') {
        true if line.starts_with('!') => {
            (format!(r#", {word}: (?:"[^"]*"|[^,)]*)|(\(){word}: [^,)]*(?:, )?"#), "$1")
        }
        _ if line.starts_with('!') && word.starts_with("DI") => (format!(r" \| {word}\b"), ""),
        _ if SIGNATURE.is_match(line) && line[..start].ends_with(' ') => {
            (format!(r" {word}(?:\((?:[^()]|\([^()]*\))*\))?([ ,)]|$)"), "$1")
        }
        _ => return None,
    };
    let unknown = pattern(&format!(r#"{unknown}|(?<quoted>"[^"]*")"#));
    let is_alike = |other: &str| match line.starts_with('!') {
        true => other.starts_with('!'),
        false => SIGNATURE.is_match(other),
    };
    let replacement = format!("{replacement}${{quoted}}");
    let repair = |other: &'_ str| match is_alike(other) {
        true => unknown.replace_all(other, &replacement).into_owned() + "\n",
        false => other.to_owned() + "\n",
    };
    Some(text.lines().map(repair).collect::<String>()).filter(|new| new.len() < text.len())
}

#[cfg(test)]
mod tests {
    use inkwell::context::Context;

    use crate::translate::parse;

    const FROM_LLVM_23: &str = include_str!("llvm-23.ll");

    fn reprinted(ir: &str) -> Result<String, crate::Error> {
        parse(ir.as_bytes(), &Context::create()).map(|it| it.print_to_string().to_string())
    }

    #[test]
    fn ir_of_llvm_23_is_read_with_its_values() {
        let text = reprinted(FROM_LLVM_23).unwrap();
        assert!(text.contains("store float 0x3FB99999A0000000"), "{text}");
        assert!(text.contains("store double 0x7FF0000000000000"), "{text}");
        assert!(text.contains("lshr i64 %2, 7") && text.contains(r#"name: "n""#), "{text}");
    }

    #[test]
    fn hints_of_a_later_llvm_are_left_out() {
        let later = FROM_LLVM_23
            .replace("ptr align 8 %gauge", "ptr unheard_of(1, 2) align 8 %gauge")
            .replace("scopeLine:", r#"novelty: "a, b", scopeLine:"#);
        assert!(later.contains("unheard_of") && later.contains("novelty"));
        assert_eq!(reprinted(&later).unwrap(), reprinted(FROM_LLVM_23).unwrap());
    }

    #[test]
    fn an_unknown_flag_of_an_instruction_is_an_error() {
        assert!(reprinted(&FROM_LLVM_23.replace("lshr i64", "lshr unheard_of i64")).is_err());
    }
}
