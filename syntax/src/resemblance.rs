//! Whether code that no compiler has read still looks like a count, and so is worth a mention.

use itertools::Itertools;

use crate::declaration::names_integer;
use crate::steps::{own_steps, shifts_by_counter, stepping_method};
use crate::tokens::{Token, Tokens};

/// One value is stepped, something counts the rounds, and nothing else is done. A step of one bit
/// counts only with `one_bit`.
pub fn resembles_counting_loop(tokens: &[Token], one_bit: bool) -> bool {
    let is_for = tokens.text(0) == "for" && tokens.text(1) == "(";
    let init = tokens.iter().position(|it| it.text == ";").filter(|_| is_for).unwrap_or(0);
    let rounds = &tokens[init..];
    let steps = own_steps(rounds);
    let is_stepped = match steps.iter().map(|step| step.0).dedup().collect_vec()[..] {
        [] => shifts_by_counter(tokens),
        [_] => {
            steps.iter().all(|(_, step)| step.is_plausible() && (one_bit || !step.is_by_one_bit()))
        }
        _ => false,
    };
    let counts = ["++", "--", "+=", "-=", "+", "wrapping_add", "..", "..=", "<<=", "*="];
    is_stepped
        && counts.iter().any(|it| rounds.has(it))
        && !(0..rounds.len()).any(|index| is_other_work(rounds, index))
}

/// A call, a fraction, a digit that is taken, or a store through a pointer that moves.
fn is_other_work(tokens: &[Token], index: usize) -> bool {
    let token = tokens[index];
    match token.text {
        "%" => true,
        "++" | "--" => tokens.text(index + 1) == "=",
        name if token.is_name() && tokens.text(index + 1) == "(" => {
            let is_plain = matches!(
                name,
                "if" | "while"
                    | "return"
                    | "sizeof"
                    | "likely"
                    | "unlikely"
                    | "Ok"
                    | "Some"
                    | "is_zero"
            ) || name.starts_with("wrapping_")
                || stepping_method(name.as_bytes()).is_some();
            name.contains(char::is_lowercase) && !is_plain && !names_integer(name)
        }
        _ => token.is_number() && token.integer().is_none(),
    }
}

/// At least three of its thresholds are shifts, or lie at a power of two or ten.
pub fn resembles_ladder(tokens: &[Token]) -> bool {
    let shifts = tokens.iter().filter(|it| matches!(it.text, "<<" | ">>")).count();
    let powers = tokens.iter().filter_map(Token::integer).filter_map(power_at).unique();
    shifts + powers.count() >= 3
}

/// The power of two or ten that a threshold is or ends before, unless it is as small as a count.
pub(crate) fn power_at(threshold: u128) -> Option<u128> {
    let is_power = |&it: &u128| it >= 10 && (it.is_power_of_two() || it == 10u128.pow(it.ilog10()));
    [threshold, threshold.saturating_add(1)].into_iter().find(is_power)
}
