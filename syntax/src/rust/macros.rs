//! Tells the Rust code that a macro may drop, repeat or rewrite.

use crate::tokens::{Token, Tokens};

/// Every build compiles their arguments as they stand.
const STANDARD_MACROS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq \
    debug_assert_ne eprint eprintln format format_args matches panic print println unreachable vec write writeln";

pub fn is_standard_macro(name: &str) -> bool {
    STANDARD_MACROS.split(' ').any(|standard| standard == name)
}

/// Whether a token stands in a macro's rules, or in a call of one that is not a standard one.
pub fn is_in_foreign_macro(tokens: &[Token], index: usize) -> bool {
    let mut brackets =
        std::iter::successors(tokens.enclosing(index), |&open| tokens.enclosing(open));
    brackets.any(|open| match &tokens[..open] {
        [.., keyword, _, _] if keyword.text == "macro_rules" => true,
        [.., name, bang] if bang.text == "!" && name.is_name() => {
            !matches!(name.text, "if" | "while" | "return" | "match")
                && !is_standard_macro(name.text)
        }
        _ => false,
    })
}
